package edf_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
	"pgregory.net/rapid"
)

// A script is a source of one channel with no counts.
type script struct {
	rate    float64
	indexes []int64
	values  []float32
	end     int64
}

func (s script) open() (device.Source, error) { return &s, nil }
func (s *script) Close() error                { return nil }

func (s *script) Info() device.Info {
	return device.Info{Name: "script", Rate: s.rate, Channels: []device.Channel{{Name: "Cz"}}, Start: time.Date(2026, 3, 2, 1, 2, 3, 5e8, time.UTC)}
}

func (s *script) Read(_ context.Context, b *device.Block) error {
	if len(s.indexes) == 0 {
		return io.EOF
	}
	b.Reset(s.indexes[0])
	samples, _ := b.Grow(1)
	samples[0], b.Lost = s.values[0], b.Index-s.end
	s.indexes, s.values, s.end = s.indexes[1:], s.values[1:], b.End()
	return nil
}

func TestWriteNeverClipsOrLoses(t *testing.T) {
	edftest.Property(t, func(t *rapid.T) {
		s := script{rate: rapid.SampledFrom([]float64{0.1, 12.8, 173.61, 256, 499.5}).Draw(t, "rate")}
		size := math.Pow10(rapid.IntRange(-1, 9).Draw(t, "size"))
		offset := size * rapid.SampledFrom([]float64{0, -3, 100}).Draw(t, "offset")
		var index int64
		for range rapid.IntRange(1, 300).Draw(t, "frames") {
			index += rapid.SampledFrom([]int64{0, 0, 0, 0, 0, 1, 300, 1 << 20}).Draw(t, "lost")
			s.indexes, index = append(s.indexes, index), index+1
			s.values = append(s.values, float32(offset+size*rapid.Float64Range(-1, 1).Draw(t, "value")))
		}
		var annotations []dataset.Event
		for i := range rapid.IntRange(0, 200).Draw(t, "annotations") {
			annotations = append(annotations, dataset.Event{Onset: float64(i) / 8, Duration: float64(i % 3), Text: fmt.Sprint("é ", i*i*i)})
		}
		var out bytes.Buffer
		h, err := edf.Write(t.Context(), &out, s.open, annotations, rapid.SampledFrom([]edf.Format{edf.EDF, edf.BDF}).Draw(t, "format"))
		if err != nil {
			t.Fatal(err)
		}
		f, scale := read(t, out.Bytes()), h.Signals[0].Scale
		got, step := frames(t, f, 0), (scale.Max-scale.Min)/float64(scale.MaxCount-scale.MinCount)
		if len(got) != len(s.values) || f.Signals[0].Rate != s.rate || scale.Max-scale.Min > max(3*size, 0.2*math.Abs(offset), 4) {
			t.Fatalf("%d frames of %+v", len(got), f.Signals[0])
		}
		for i, frame := range got {
			if want := float64(s.values[i]); frame.Index != s.indexes[i] || math.Abs(float64(frame.Samples[0])-want) > 0.501*step+2e-7*math.Abs(want) {
				t.Fatalf("%+v should be %v at %d", frame, want, s.indexes[i])
			}
		}
		if kept := slices.DeleteFunc(f.Annotations, edf.IsMark); !slices.Equal(kept, annotations) {
			t.Fatalf("the annotations are %v", kept)
		}
	})
}

func TestOtherReadersOpenWhatIsWritten(t *testing.T) {
	testenv.Python(t, "mne", "pyedflib", "edfio")
	var paths []string
	for i, rate := range []float64{256, 173.61, 256, 487.5} {
		s := script{rate: rate}
		for frame := range int64(1000) {
			s.indexes, s.values = append(s.indexes, frame+frame/400*33), append(s.values, float32(math.Pow10(3*i-1)*math.Sin(float64(frame))))
		}
		format := []edf.Format{edf.EDF, edf.BDF}[i%2]
		var out bytes.Buffer
		if _, err := edf.Write(t.Context(), &out, s.open, []dataset.Event{{Onset: 0.25, Duration: 1, Text: "left\nhand"}}, format); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, filepath.Join(t.TempDir(), "written."+format.String()))
		if err := os.WriteFile(paths[i], out.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edftest.Agree(t, []string{"mne", "pyedflib", "edfio"}, paths...)
}

func TestExportKeepsHolesRatesAndEvents(t *testing.T) {
	status := sketchSignal{label: "Status", perRecord: 2, counts: []int32{1 << 20, 1<<20 | 65000, 0, 3}}
	wide := sketchSignal{label: "A", unit: "mV", minCount: "-8388608", maxCount: "8388607", perRecord: 3, counts: []int32{-8e6, 0, 1, 5, 1e5, 8e6}}
	from := read(t, sketch{bdf: true, reserved: "BDF+D", records: 2, signals: []sketchSignal{wide, status, notes("+0||;+3.5|x|;", "+3||;")}}.bytes())
	for _, format := range []edf.Format{edf.EDF, edf.BDF} {
		var out bytes.Buffer
		if _, err := from.Export(t.Context(), &out, allSignals(from), format); err != nil {
			t.Fatal(err)
		}
		to := read(t, out.Bytes())
		sameContent(t, to, from)
		expect(t, "events", to.Triggers, "[{0.5 0 65000} {3.5 0 3}]")
	}
}

func TestExportKeepsTheEventsOfATriggerLeftOut(t *testing.T) {
	trigger := sketchSignal{label: "Trigger", perRecord: 4, counts: []int32{0, 0, 7, 0}}
	from := read(t, sketch{signals: []sketchSignal{eeg("Cz", 4), trigger}, records: 1}.bytes())
	for _, signals := range [][]int{{0}, {0, 1}} {
		var out bytes.Buffer
		if _, err := from.Export(t.Context(), &out, signals, edf.EDF); err != nil {
			t.Fatal(err)
		}
		to := read(t, out.Bytes())
		if events := append(to.Annotations, to.Triggers...); len(events) != 1 || events[0] != (dataset.Event{Onset: 0.5, Text: "7"}) {
			t.Errorf("signals %v have the events %v", signals, events)
		}
	}
}
