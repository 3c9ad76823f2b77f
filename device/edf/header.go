package edf

import (
	"bytes"
	"cmp"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// A Format is a sample width, in bytes.
type Format int

// The formats. Both are written in their "plus" form.
const (
	EDF Format = 2
	BDF Format = 3
)

func (f Format) String() string {
	if f == BDF {
		return "BDF"
	}
	return "EDF"
}

func (f Format) maxCount() int32 { return 1<<(8*f-1) - 1 }
func (f Format) minCount() int32 { return -f.maxCount() - 1 }

const (
	edfVersion = "0       "
	bdfVersion = "\xffBIOSEMI"

	blockSize   = 256 // of the general header, and of each signal's share
	countOffset = 236
	countWidth  = 8
	maxRecords  = 99_999_999

	// equipment marks the files whose private fields may be believed.
	equipment = "Spindle"
	// A label holds 16 ASCII bytes. Any other name follows this in the transducer field.
	fullNameKey = "name="
	// A rate that no record duration gives exactly follows this in a signal's reserved field.
	rateKey = "rate="
)

// The fields that each signal has, in the order of the header.
const (
	labelField = iota
	transducerField
	unitField
	minField
	maxField
	minCountField
	maxCountField
	prefilterField
	perRecordField
	reservedField
	signalFields
)

// statedKinds go in the reserved field of a signal whose label does not show them.
var statedKinds = []dataset.Kind{dataset.EOG, dataset.EMG, dataset.ECG, dataset.Other}

var fieldWidths = [signalFields]int{16, 80, 8, 8, 8, 8, 8, 80, 8, 32}

// Is reports whether a file that begins with head is EDF or BDF. It looks at
// the first 256 bytes.
func Is(head []byte) bool {
	if bytes.HasPrefix(head, []byte(bdfVersion)) {
		return true
	}
	// Some recorders put a date or their name in place of the version.
	if len(head) >= blockSize {
		size, _ := integer(text(head[184:192]))
		if signals, ok := integer(text(head[252:256])); ok && signals > 0 && size == (signals+1)*blockSize {
			return true
		}
	}
	// A table may begin with a padded 0 too, but it soon ends a line.
	return bytes.HasPrefix(head, []byte(edfVersion)) && bytes.IndexByte(head[:min(len(head), blockSize)], '\n') < 0
}

// A Header describes a file.
type Header struct {
	Format Format
	// Discontinuous is set if there may be holes between records.
	Discontinuous bool
	// Patient is the patient field: code, sex, birth date and name.
	Patient string
	// Start is the time of the first sample, or zero if unknown. It is local
	// time, unless the file states a zone.
	Start time.Time
	// Records is the number of records, each RecordDuration seconds long.
	Records        int64
	RecordDuration float64
	// Signals leaves out the signals that hold annotations.
	Signals []Signal
	// Run is the same in all files of a recording that was split, and is empty
	// in any other file. First is the run's index for this file's frame 0.
	Run   string
	First int64

	own bool // Spindle wrote it
}

// A Signal is one channel of a file.
type Signal struct {
	// Name is the label. Equal labels get -0, -1 and so on, as in MNE.
	Name string
	// Kind is what the label says that it measures.
	Kind dataset.Kind
	// Unit is "uV" for every voltage, and otherwise as the file states it.
	Unit string
	// Scale maps counts to Unit.
	Scale device.Scale
	// Rate is in samples a second, and PerRecord in samples a record.
	Rate      float64
	PerRecord int
	// Trigger is set if the signal carries event codes.
	Trigger               bool
	Transducer, Prefilter string
	// Clipped is set, in a header that was just written, if a few wild values
	// were held at the scale's limits so that the rest could be kept.
	Clipped bool
}

const microvolts = "uV"

// Voltage reports whether the signal is a waveform in microvolts.
func (s Signal) Voltage() bool { return s.Unit == microvolts && !s.Trigger }

// Channel describes the signal as one of a source's.
func (s Signal) Channel() device.Channel {
	c := device.Channel{Name: s.Name, Kind: s.Kind, Scale: s.Scale}
	if s.Unit != microvolts {
		c.Unit = cmp.Or(s.Unit, device.NoUnit)
	}
	return c
}

func signalUnit(c device.Channel) string {
	if c.Unit == device.NoUnit {
		return ""
	}
	return cmp.Or(c.Unit, microvolts)
}

// clockRate is the rate that the header's own numbers give to a signal. Times
// inside a file follow it, even where Signal.Rate is more exact.
func (h *Header) clockRate(s Signal) float64 { return float64(s.PerRecord) / h.RecordDuration }
