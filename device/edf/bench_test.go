package edf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

// BenchmarkRead opens a file of about 50 MB and streams every sample.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		bdf            bool
		channels, rate int
	}{{false, 1, 256}, {false, 2, 100}, {false, 8, 250}, {false, 23, 256}, {false, 64, 160}, {true, 8, 250}, {true, 64, 2048}} {
		b.Run(fmt.Sprintf("bdf=%t/%dx%dHz", c.bdf, c.channels, c.rate), func(b *testing.B) {
			records := 25_000_000 / (c.channels * c.rate)
			data := sketch{bdf: c.bdf, records: records, signals: slices.Repeat([]sketchSignal{eeg("A", c.rate)}, c.channels)}.bytes()
			path := filepath.Join(b.TempDir(), "large")
			if err := os.WriteFile(path, data, 0o600); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				stream(b, path)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(records*c.channels*c.rate), "ns/sample")
		})
	}
}

func stream(b *testing.B, path string) {
	f, err := edf.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	source, err := f.Source(f.Main())
	if err != nil {
		b.Fatal(err)
	}
	block := device.NewBlock(len(f.Main()), max(64, 4096/len(f.Main())))
	for source.Read(b.Context(), block) == nil {
		if block.Lost > 0 {
			b.Fatal("a gap")
		}
	}
}
