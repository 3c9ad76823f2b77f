package edf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// Limits on what a header may state.
const (
	maxSignals        = 4096
	maxAnnotationRoom = 16 << 20 // bytes of one record
	maxRate           = 1e7
	maxSeconds        = 1e10
)

var errNotEDF = errors.New("not an EDF or BDF file")

// An extent is the place of one signal within a record, in bytes.
type extent struct{ offset, size int64 }

// readHeader fills in the header and the layout of a record.
func (f *File) readHeader(size int64) error {
	head := make([]byte, min(size, blockSize))
	if err := f.readAt(head, 0); err != nil {
		return err
	}
	if !Is(head) {
		return errNotEDF
	}
	if len(head) < blockSize {
		return errors.New("the file ends inside its header")
	}
	signals, ok := integer(text(head[252:256]))
	if !ok || signals < 1 || signals > maxSignals {
		return fmt.Errorf("the header states %q signals; 1 to %d are allowed", text(head[252:256]), maxSignals)
	}
	f.headerSize = (signals + 1) * blockSize
	if f.headerSize > size {
		return fmt.Errorf("the header states %d signals, but the file ends inside their descriptions", signals)
	}
	head = append(head, make([]byte, f.headerSize-blockSize)...)
	if err := f.readAt(head[blockSize:], blockSize); err != nil {
		return err
	}
	if err := f.parseGeneral(head); err != nil {
		return err
	}
	if err := f.parseSignals(head[blockSize:], int(signals)); err != nil {
		return err
	}
	if err := f.findRecords(head, size); err != nil {
		return err
	}
	return f.countRecords(head, size-f.headerSize)
}

// findRecords settles where the records begin if the header misstates its own
// size: at whichever place leaves room for just the records that it states.
func (f *File) findRecords(head []byte, size int64) error {
	stated, ok := integer(text(head[184:192]))
	if !ok || stated == f.headerSize {
		return nil
	}
	records, _ := integer(text(head[countOffset:][:countWidth]))
	fits := func(start int64) bool { return (size-start)%f.recordSize == 0 && (size-start)/f.recordSize == records }
	switch {
	case fits(f.headerSize):
	case stated > f.headerSize && stated <= size && fits(stated):
		f.headerSize = stated
	default:
		return fmt.Errorf("the header states that it has %d bytes, but %d signals need %d", stated, f.headerSize/blockSize-1, f.headerSize)
	}
	return nil
}

func (f *File) parseGeneral(head []byte) error {
	f.Format = EDF
	wide := string(head[192:197]) == "24BIT" || string(head[192:196]) == "BDF+"
	if head[0] == bdfVersion[0] || string(head[1:8]) == bdfVersion[1:] || wide && text(head[:8]) != "0" {
		f.Format = BDF
	}
	f.Discontinuous = string(head[193:197]) == "DF+D"
	f.Patient = text(head[8:88])
	var ok bool
	if f.RecordDuration, ok = number(text(head[244:252]), 0); !ok || f.RecordDuration < 0 || f.RecordDuration > maxSeconds {
		return fmt.Errorf("the header states a record duration of %q", text(head[244:252]))
	}
	recording := strings.Fields(text(head[88:168]))
	zone := time.Local
	if f.own = len(recording) > 4 && recording[4] == equipment; f.own {
		zone = f.parseOwnFields(recording[5:])
	}
	if f.Start, ok = parseStart(text(head[168:176]), text(head[176:184]), recording, zone); !ok {
		f.warn("the start %q is not a date and time, so it is taken as unknown", text(head[168:176])+" "+text(head[176:184]))
	}
	return nil
}

// parseOwnFields reads what Spindle adds to the recording field, and returns the time zone.
func (f *File) parseOwnFields(fields []string) *time.Location {
	zone := time.Local
	for _, field := range fields {
		if part, ok := strings.CutPrefix(field, "run="); ok {
			run, frame, _ := strings.Cut(part, "+")
			if first, err := strconv.ParseUint(frame, 10, 56); err == nil {
				f.Run, f.First = run, int64(first)
			}
		} else if t, err := time.Parse(zoneLayout, field); err == nil {
			zone = t.Location()
		}
	}
	return zone
}

// parseStart returns the zero time for a start that is withheld or invalid.
func parseStart(date, clock string, recording []string, zone *time.Location) (_ time.Time, valid bool) {
	dotted := strings.NewReplacer(":", ".", "/", ".", "-", ".", " ", "").Replace
	day, err := time.Parse("2.1.06", dotted(date))
	if err == nil && day.Year() < firstYear {
		day = day.AddDate(100, 0, 0)
	}
	if len(recording) > 1 && recording[0] == "Startdate" {
		if full, fullErr := time.Parse(dateLayout, recording[1]); fullErr == nil {
			day, err = full, nil
		} else if date == unknownDate {
			return time.Time{}, true
		}
	}
	at, clockErr := time.Parse("15.4.5", dotted(clock))
	if err != nil || clockErr != nil {
		return time.Time{}, false
	}
	return time.Date(day.Year(), day.Month(), day.Day(), at.Hour(), at.Minute(), at.Second(), 0, zone), true
}

func (f *File) parseSignals(descriptions []byte, n int) error {
	var room int64
	for i := range n {
		var fields [signalFields]string
		rest := descriptions
		for k, width := range fieldWidths {
			fields[k], rest = text(rest[i*width:][:width]), rest[n*width:]
		}
		label := fields[labelField]
		perRecord, ok := integer(fields[perRecordField])
		if !ok || perRecord < 0 {
			return fmt.Errorf("signal %q states %q samples a record", label, fields[perRecordField])
		}
		place := extent{f.recordSize, perRecord * int64(f.Format)}
		f.recordSize += place.size
		switch {
		case perRecord == 0:
			f.warn("signal %q has no samples, and is left out", label)
		case isAnnotationLabel(label):
			f.notes = append(f.notes, place)
			room += place.size
		default:
			s, err := f.parseSignal(fields, int(perRecord))
			if err != nil {
				return fmt.Errorf("signal %q %w", label, err)
			}
			f.Signals, f.places = append(f.Signals, s), append(f.places, place)
		}
	}
	if room > maxAnnotationRoom {
		return fmt.Errorf("a record has %d bytes of annotations; the limit is %d", room, maxAnnotationRoom)
	}
	if f.recordSize == 0 {
		return errors.New("no signal has any samples")
	}
	numberDuplicates(f.Signals)
	return nil
}

func (f *File) parseSignal(fields [signalFields]string, perRecord int) (Signal, error) {
	s := Signal{
		Name: fields[labelField], Unit: fields[unitField], PerRecord: perRecord,
		Transducer: fields[transducerField], Prefilter: fields[prefilterField],
	}
	if f.RecordDuration == 0 {
		f.warn("the header states that a record lasts 0 s, which is taken as 1 s, so the rate may be wrong")
		f.RecordDuration = 1
	}
	if s.Rate = f.clockRate(s); s.Rate > maxRate {
		return s, fmt.Errorf("has %d samples in a record of %g s", perRecord, f.RecordDuration)
	}
	if f.own {
		s.parseOwnFields(fields)
	}
	if s.Kind = cmp.Or(s.Kind, device.KindOf(s.Name)); device.IsOtherUnit(s.Unit) && (s.Kind == "" || s.Kind == dataset.EEG) {
		s.Kind = dataset.Other // O2 in per cent, or T1 in degrees
	}
	s.Trigger = s.Kind == dataset.Trigger && f.Run == "" // a run replays with every channel that it had
	if f.Format.isStatus(s) && !f.own {
		s.Unit, s.Scale = "", unscaled(f.Format)
		return s, nil
	}
	exponent, voltage := device.VoltExponent(s.Unit)
	if voltage {
		s.Unit = microvolts
	}
	var limits [4]float64
	for k, shift := range [4]int{exponent, exponent, 0, 0} {
		var ok bool
		if limits[k], ok = number(fields[minField+k], shift); !ok || k >= 2 && math.Abs(limits[k]) > math.MaxInt32 {
			f.warn("signal %q states %q as a limit of its range, so its values are counts with no unit", s.Name, fields[minField+k])
			s.Unit, s.Scale = "", unscaled(f.Format)
			return s, nil
		}
	}
	s.Scale = device.Scale{Min: limits[0], Max: limits[1], MinCount: int32(limits[2]), MaxCount: int32(limits[3])}
	if c := s.Scale; c.MinCount > c.MaxCount {
		s.Scale = device.Scale{Min: c.Max, Max: c.Min, MinCount: c.MaxCount, MaxCount: c.MinCount}
	}
	if !s.Scale.Known() || s.Scale.Min == s.Scale.Max {
		f.warn("signal %q has an empty range, so its values are counts with no unit", s.Name)
		s.Unit, s.Scale = "", unscaled(f.Format)
	}
	return s, nil
}

func (s *Signal) parseOwnFields(fields [signalFields]string) {
	if quoted, ok := strings.CutPrefix(s.Transducer, fullNameKey); ok {
		if name, err := strconv.Unquote(quoted); err == nil {
			s.Name, s.Transducer = name, ""
		}
	}
	for word := range strings.FieldsSeq(fields[reservedField]) {
		if stated, ok := strings.CutPrefix(word, rateKey); ok {
			if rate, ok := number(stated, 0); ok && math.Abs(rate/s.Rate-1) < 1e-4 {
				s.Rate = rate
			}
		} else if slices.Contains(statedKinds, dataset.Kind(word)) {
			s.Kind = dataset.Kind(word)
		}
	}
}

func unscaled(f Format) device.Scale {
	return device.Scale{MinCount: f.minCount(), MaxCount: f.maxCount(), Min: float64(f.minCount()), Max: float64(f.maxCount())}
}

func numberDuplicates(signals []Signal) {
	uses := map[string]int{}
	for _, s := range signals {
		uses[s.Name]++
	}
	next := map[string]int{}
	for i, s := range signals {
		for s.Name != "" && uses[signals[i].Name] > 0 && uses[s.Name] > 1 {
			signals[i].Name = s.Name + "-" + strconv.Itoa(next[s.Name])
			next[s.Name]++
		}
	}
}

// countRecords settles how many records to believe, given the bytes that follow the header.
func (f *File) countRecords(head []byte, bytes int64) error {
	field := text(head[countOffset:][:countWidth])
	stated, valid := integer(cmp.Or(field, "-1"))
	whole, cut := bytes/f.recordSize, bytes%f.recordSize > 0
	if f.Run != "" {
		f.Ending = endingOf(head)
	}
	if settled, ok := settledCount(head); ok && f.own {
		if stated, valid = min(settled, whole), true; settled > whole {
			f.warn("the disk lost %d records that it had reported as stored", settled-whole)
		}
	}
	switch {
	case !valid || stated < -1:
		return fmt.Errorf("the header states %q records", field)
	case stated == -1, stated == 0 && !f.own:
		f.Records = whole
		if cut {
			f.warn("the last record is cut short, and is left out")
		}
	case stated > whole && whole == 0:
		return fmt.Errorf("the header states %d records, but the file holds none: it is damaged or was not copied whole", stated)
	case stated > whole:
		f.Records = whole
		f.warn("the header states %d records, but the file is cut short, so only its %d whole ones are read", stated, whole)
		if f.Run != "" && !f.Ending.Cut() {
			f.Ending = NotFinal
		}
	default:
		f.Records = stated
		if stated < whole && !f.own {
			f.warn("the file has room for %d records, but only the %d that its header states are read", whole, stated)
		}
	}
	if float64(f.Records)*f.RecordDuration > maxSeconds {
		return fmt.Errorf("the header states %d records of %g s, which is centuries", f.Records, f.RecordDuration)
	}
	return nil
}

// decode reads EDF+'s UTF-8, and the Windows-1252 that older recorders put in its place.
func decode(raw []byte) string {
	if !utf8.Valid(raw) {
		raw, _ = charmap.Windows1252.NewDecoder().Bytes(raw) // no byte is refused
	}
	return string(raw)
}

func text(field []byte) string {
	field = bytes.TrimLeft(field, "\x00")
	if end := slices.Index(field, 0); end >= 0 {
		field = field[:end]
	}
	return strings.TrimSpace(decode(field))
}

// number parses field × 10^exponent with a single rounding. It refuses values
// so large that a sample could overflow float32.
func number(field string, exponent int) (float64, bool) {
	mantissa, power, found := strings.Cut(strings.ToLower(strings.Replace(field, ",", ".", 1)), "e")
	if found {
		stated, err := strconv.Atoi(power)
		if err != nil {
			return 0, false
		}
		exponent += stated
	}
	v, err := strconv.ParseFloat(mantissa+"e"+strconv.Itoa(exponent), 64)
	return v, err == nil && math.Abs(v) < 1e27
}

// integer parses a field that holds a whole number, perhaps written as "256.0".
func integer(field string) (int64, bool) {
	v, ok := number(field, 0)
	if !ok || v != math.Trunc(v) || math.Abs(v) > maxRecords {
		return 0, false
	}
	return int64(v), true
}

func isAnnotationLabel(label string) bool {
	return strings.EqualFold(label, "EDF Annotations") || strings.EqualFold(label, "BDF Annotations")
}
