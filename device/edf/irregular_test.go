package edf_test

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

func TestHarmlessIrregularitiesAreReadAround(t *testing.T) {
	const signal = 256
	clean := sketch{records: 2, signals: []sketchSignal{eeg("A", 2)}}.bytes()
	for name, c := range map[string]struct {
		offset int
		value  string
	}{
		"a date for the version":     {0, "20160817"},
		"zeros after the version":    {1, "\x00\x00\x00\x00\x00\x00\x00"},
		"a line break in a field":    {8, "Ann\r\nLee"},
		"a misstated size":           {184, "256     "},
		"no size":                    {184, "        "},
		"no count of records":        {236, "        "},
		"a count with a point":       {236, "2.000000"},
		"zeros before a count":       {236, "\x00\x00\x00\x00\x00\x00\x002"},
		"a record of no length":      {244, "0"},
		"a padded count of signals":  {252, "0001"},
		"samples with a point":       {signal + 216, "2.0"},
		"a limit that is no number":  {signal + 104, "inf  "},
		"limits with decimal commas": {signal + 104, "-1000,0"},
	} {
		data := slices.Clone(clean)
		copy(data[c.offset:], c.value)
		f := read(t, data)
		expect(t, name, fmt.Sprint(f.Signals[0].Rate, " ", outline(t, f)), "2 0:0 1:1 2:2 3:3")
	}
	padded := slices.Concat(clean[:512], make([]byte, 6), clean[512:])
	copy(padded[184:], "518")
	expect(t, "padding after the header", outline(t, read(t, padded)), "0:0 1:1 2:2 3:3")
	copy(padded[184:], "9999")
	_, err := parse(padded)
	expect(t, "a size that fits nothing", err, "test.edf: the header states that it has 9999 bytes, but 1 signals need 512")
	if edf.Is([]byte(strings.Repeat("512,1\n", 100))) || edf.Is(append([]byte("1"), make([]byte, 300)...)) {
		t.Error("a table or a blank was taken for EDF")
	}
}

func TestAWildValueDoesNotFlattenItsChannel(t *testing.T) {
	for _, c := range []struct {
		format   edf.Format
		wild     float32
		clipped  bool
		accuracy float64
	}{{edf.BDF, 2e9, true, 0.01}, {edf.BDF, -1e30, true, 0.01}, {edf.EDF, 2e6, true, 0.3}, {edf.BDF, 2e5, false, 0.01}, {edf.EDF, 2e4, false, 0.2}} {
		values := make([]float32, 1000)
		for i := range values {
			values[i] = 4200 + float32(i*i%41)
		}
		values[7] = c.wild
		var content bytes.Buffer
		header, err := edf.Write(t.Context(), &content, func() (device.Source, error) { return &oneBlock{values: values}, nil }, nil, c.format)
		if err != nil || header.Signals[0].Clipped != c.clipped {
			t.Fatalf("%+v: %v, %+v", c, err, header.Signals)
		}
		for i, frame := range frames(t, read(t, content.Bytes()), 0) {
			if math.Abs(float64(frame.Samples[0]-values[i])) > c.accuracy && (i != 7 || !c.clipped) {
				t.Fatalf("%+v: sample %d is %g, want %g", c, i, frame.Samples[0], values[i])
			}
		}
	}
}

// oneBlock is a source of one channel that has no counts.
type oneBlock struct {
	values []float32
	wearer string
}

func (s *oneBlock) Info() device.Info {
	return device.Info{Rate: 100, Wearer: s.wearer, Channels: []device.Channel{{Name: "O1"}}}
}
func (s *oneBlock) Close() error { return nil }

func (s *oneBlock) Read(_ context.Context, b *device.Block) error {
	if b.Reset(0); s.values == nil {
		return io.EOF
	}
	samples, _ := b.Grow(len(s.values))
	copy(samples, s.values)
	s.values = nil
	return nil
}

func TestLevelsAreTheNumbersThatWereMeant(t *testing.T) {
	// In steps of 100/65535, neither 0, 37.5 nor 98 is stored exactly.
	depth := sketchSignal{label: "BIS", min: "0", max: "100", minCount: "-32768", maxCount: "32767", perRecord: 4, counts: []int32{-32768, -8192, -8192, 31456}}
	levels, err := read(t, sketch{records: 1, signals: []sketchSignal{depth}}.bytes()).Levels(0)
	expect(t, "levels", fmt.Sprint(levels, err), "[{0 0.25 0} {0.25 0.5 37.5} {0.75 0.25 98}] <nil>")
}

func TestWearersStayApartInTheHeader(t *testing.T) {
	long := strings.Repeat("я", 20)
	for patient, want := range map[string]string{
		"张三": "张三", "Müller 7": "Müller_7", "100%41": "100%41", "P7 F 02-may-1951 Ann": "P7", "": "",
		long + "1": long[:18] + fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(long+"1"))),
	} {
		var content bytes.Buffer
		open := func() (device.Source, error) { return &oneBlock{values: []float32{1, 2}, wearer: patient}, nil }
		if _, err := edf.Write(t.Context(), &content, open, nil, edf.BDF); err != nil {
			t.Fatal(err)
		}
		expect(t, patient, []string{read(t, content.Bytes()).Wearer(), edf.WearerOf(patient), edf.WearerOf(want)}, fmt.Sprint([]string{want, want, want}))
	}
	for patient, want := range map[string]string{"Subject 07": "Subject_07", "Ann Lee": "", "Ann 19510502": ""} {
		expect(t, patient, (&edf.Header{Patient: patient}).Wearer(), want)
	}
}
