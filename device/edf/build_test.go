package edf_test

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

// A sketch builds a file field by field, without the package's writer. Blank
// fields get plausible values.
type sketch struct {
	bdf                                       bool
	recording, start, reserved, count, length string
	signals                                   []sketchSignal
	records                                   int
}

type sketchSignal struct {
	label, unit, min, max, minCount, maxCount string
	perRecord                                 int
	counts                                    []int32  // 0, 1, 2 and so on by default
	notes                                     []string // by record; "|" stands for 0x14, "~" for 0x15 and ";" for 0
}

func eeg(label string, perRecord int) sketchSignal {
	return sketchSignal{label: label, unit: "uV", perRecord: perRecord}
}

func notes(records ...string) sketchSignal {
	return sketchSignal{label: "EDF Annotations", perRecord: 40, notes: records}
}

func (s sketch) bytes() []byte {
	var b bytes.Buffer
	field := func(width int, value string) { b.WriteString((value + strings.Repeat(" ", width))[:width]) }
	version, width := "0", 2
	if s.bdf {
		version, width = "\xffBIOSEMI", 3
	}
	field(88, version)
	field(80, s.recording)
	field(16, cmp.Or(s.start, "02.03.2610.20.30"))
	field(8, fmt.Sprint(256*(len(s.signals)+1)))
	field(44, s.reserved)
	field(8, cmp.Or(s.count, fmt.Sprint(s.records)))
	field(8, cmp.Or(s.length, "1"))
	field(4, fmt.Sprint(len(s.signals)))
	for k, width := range []int{16, 80, 8, 8, 8, 8, 8, 80, 8, 32} {
		for _, g := range s.signals {
			field(width, []string{
				g.label, "", g.unit, cmp.Or(g.min, "-1000"), cmp.Or(g.max, "1000"),
				cmp.Or(g.minCount, "-1000"), cmp.Or(g.maxCount, "1000"), "", fmt.Sprint(g.perRecord), "",
			}[k])
		}
	}
	for r := range s.records {
		for _, g := range s.signals {
			b.Write(g.record(r, width))
		}
	}
	return b.Bytes()
}

func (g sketchSignal) record(r, width int) []byte {
	data := make([]byte, g.perRecord*width)
	if g.notes != nil {
		copy(data, strings.NewReplacer("|", "\x14", "~", "\x15", ";", "\x00").Replace(g.notes[r]))
		return data
	}
	for i := range data {
		count := int32(r*g.perRecord + i/width)
		if g.counts != nil {
			count = g.counts[count]
		}
		data[i] = byte(count >> (8 * (i % width)))
	}
	return data
}

func parse(data []byte) (*edf.File, error) {
	return edf.NewFile(bytes.NewReader(data), int64(len(data)), "test.edf")
}

func read(t interface{ Fatal(...any) }, data []byte) *edf.File {
	f, err := parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func frames(t interface{ Fatal(...any) }, f *edf.File, signals ...int) []edftest.Frame {
	source, err := f.Source(signals)
	if err != nil {
		t.Fatal(err)
	}
	return edftest.Frames(t, source)
}

// outline writes each frame of the first signal as index:value.
func outline(t *testing.T, f *edf.File) string {
	var items []string
	for _, frame := range frames(t, f, 0) {
		items = append(items, fmt.Sprintf("%d:%g", frame.Index, frame.Samples[0]))
	}
	return strings.Join(items, " ")
}

func allSignals(f *edf.File) (all []int) {
	for i := range f.Signals {
		all = append(all, i)
	}
	return all
}
