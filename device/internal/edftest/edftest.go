// Package edftest compares what package edf reads with what other readers do.
package edftest

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the oracle
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

//go:embed testdata/oracle.py
var oracle string

// A Reading is what another reader found in a file.
type Reading struct {
	Signals []struct {
		Name   string
		Rate   float64
		Length int
		Values []float64
	}
	Annotations []dataset.Event
}

// Read reads files with "mne", "edfio" or "pyedflib".
func Read(t testing.TB, reader string, paths ...string) []Reading {
	t.Helper()
	out := testenv.Run(t, testenv.Python(t, reader), append([]string{"-c", oracle, reader}, paths...)...)
	readings := make([]Reading, len(paths))
	for i := range readings {
		var line []byte
		line, out, _ = bytes.Cut(out, []byte("\n"))
		if err := json.Unmarshal(line, &readings[i]); err != nil {
			t.Fatalf("%s on %s: %v", reader, paths[i], err)
		}
		for k := range readings[i].Signals {
			s := &readings[i].Signals[k]
			for range s.Length {
				s.Values, out = append(s.Values, math.Float64frombits(binary.LittleEndian.Uint64(out))), out[8:]
			}
		}
	}
	return readings
}

// Agree checks that each reader opens the files, and finds the samples and
// annotations that package edf does.
func Agree(t *testing.T, readers []string, paths ...string) {
	t.Helper()
	for _, reader := range readers {
		for i, want := range Read(t, reader, paths...) {
			f, err := edf.Open(paths[i])
			if err != nil {
				t.Fatal(err)
			}
			SameSamples(t, f, want)
			SameAnnotations(t, reader+" on "+f.Name, f.Annotations, want.Annotations)
			f.Close()
		}
	}
}

// SameSamples checks every sample but filler and BioSemi's Status, to float32's precision.
func SameSamples(t testing.TB, f *edf.File, want Reading) {
	t.Helper()
	if len(f.Signals) != len(want.Signals) {
		t.Fatalf("%s: %d signals, want %d", f.Name, len(f.Signals), len(want.Signals))
	}
	for i, s := range f.Signals {
		other := want.Signals[i]
		if math.Abs(s.Rate/other.Rate-1) > 1e-6 || f.Records*int64(s.PerRecord) != int64(other.Length) {
			t.Fatalf("%s: %s has %d records of %d at %g Hz, want %d samples at %g Hz",
				f.Name, s.Name, f.Records, s.PerRecord, s.Rate, other.Length, other.Rate)
		}
		if s.Name == "Status" {
			continue
		}
		source, err := f.Source([]int{i})
		if err != nil {
			t.Fatal(err)
		}
		for n, frame := range Frames(t, source) {
			if !f.Discontinuous {
				n = int(frame.Index)
			}
			got, v := float64(frame.Samples[0]), other.Values[n]
			if math.Abs(got-v) > 1e-7*math.Abs(v)+1e-12*math.Abs(s.Scale.Max-s.Scale.Min) {
				t.Fatalf("%s: %s[%d] = %v, want %v", f.Name, s.Name, n, got, v)
			}
		}
	}
}

// SameAnnotations checks annotations in any order, to the microseconds that MNE keeps.
func SameAnnotations(t testing.TB, name string, got, want []dataset.Event) {
	t.Helper()
	byText := func(a, b dataset.Event) int {
		return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Onset, b.Onset))
	}
	got, want = slices.SortedFunc(slices.Values(got), byText), slices.SortedFunc(slices.Values(want), byText)
	if !slices.EqualFunc(got, want, func(a, b dataset.Event) bool {
		return a.Text == b.Text && math.Abs(a.Onset-b.Onset) < 2e-6 && math.Abs(a.Duration-b.Duration) < 2e-6
	}) {
		t.Errorf("%s: annotations are\n%v, want\n%v", name, got, want)
	}
}

// A Frame is one instant of a source, with all that its block said of it.
type Frame struct {
	Index   int64
	Samples []float32
	Counts  []int32
	LeadOff uint64
	// Lost and Cause describe the gap just before the frame.
	Lost  int64
	Cause string
}

// Frames reads a source to its end.
func Frames(t interface{ Fatal(...any) }, source device.Source) []Frame {
	var frames []Frame
	b := device.NewBlock(len(source.Info().Channels), 97)
	for {
		if err := source.Read(context.Background(), b); errors.Is(err, io.EOF) {
			return frames
		} else if err != nil {
			t.Fatal(err)
		}
		frames = AppendFrames(frames, b)
	}
}

// AppendFrames appends copies of a block's frames.
func AppendFrames(frames []Frame, b *device.Block) []Frame {
	samples, counts, n := slices.Clone(b.Samples), slices.Clone(b.Counts), len(b.Samples)/b.Frames
	for i := range b.Frames {
		f := Frame{Index: b.Index + int64(i), Samples: samples[i*n:][:n], Counts: counts[i*n:][:n], LeadOff: b.LeadOff}
		if i == 0 && b.Lost > 0 {
			f.Lost, f.Cause = b.Lost, b.Cause
		}
		frames = append(frames, f)
	}
	return frames
}
