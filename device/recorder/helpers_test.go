package recorder

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

var converter = device.Scale{MinCount: -8388607, MaxCount: 8388607, Min: -187500, Max: 187500}

func sensor(channels int, rate float64) device.Info {
	info := device.Info{Name: "test", Rate: rate, Start: time.Date(2026, 3, 2, 23, 59, 58, 123_456_700, time.FixedZone("", 3600))}
	for c := range channels {
		info.Channels = append(info.Channels, device.Channel{Name: fmt.Sprint("E", c+1), Scale: converter})
	}
	return info
}

// blockAt makes frames whose counts depend on their index alone, and use all 24 bits.
func blockAt(info device.Info, index int64, frames int) *device.Block {
	b := device.NewBlock(len(info.Channels), frames)
	b.Reset(index)
	samples, counts := b.Grow(frames)
	for i := range counts {
		counts[i] = int32(uint32(index*int64(len(info.Channels))+int64(i))*2654435761) >> 8
		samples[i] = converter.Line().Microvolts(counts[i])
	}
	return b
}

func startOn(t tester, d disk, info device.Info, opts Options) *Recorder {
	t.Helper()
	r, err := start(d, info, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustClose(t tester, r *Recorder) {
	t.Helper()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
}

// contents returns the files that have a suffix, in order of name.
func (d *fakeDisk) contents(suffix string) (files [][]byte) {
	names, _ := d.List()
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			files = append(files, d.names[name].data)
		}
	}
	return files
}

// replay joins a disk's recordings, and reads them.
func replay(t tester, d *fakeDisk) (*edf.Recording, []edftest.Frame) {
	t.Helper()
	var files []*edf.File
	for i, data := range d.contents(recordingSuffix) {
		f, err := edf.NewFile(bytes.NewReader(data), int64(len(data)), fmt.Sprint("file ", i+1))
		if err != nil {
			t.Fatal(err)
		}
		if f.Warnings != nil {
			t.Fatalf("%s: %q", f.Name, f.Warnings)
		}
		files = append(files, f)
	}
	return replayFiles(t, files)
}

func replayFiles(t tester, files []*edf.File) (*edf.Recording, []edftest.Frame) {
	t.Helper()
	if files == nil {
		return &edf.Recording{}, nil
	}
	recording, err := edf.Join(files)
	if err != nil {
		t.Fatal(err)
	}
	source, err := recording.Source(recording.Main())
	if err != nil {
		t.Fatal(err)
	}
	return recording, edftest.Frames(t, source)
}

func sameFrames(t tester, got, want []edftest.Frame) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("frame %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d frames, want %d", len(got), len(want))
	}
}

func labels(annotations []dataset.Event) (kept []dataset.Event) {
	for _, a := range annotations {
		if a.IsLabel() {
			kept = append(kept, a)
		}
	}
	return kept
}

// short returns the second value under -short.
func short[T any](full, brief T) T {
	if testing.Short() {
		return brief
	}
	return full
}
