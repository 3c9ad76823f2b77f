package edf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

// timeMNE prints the best of three loads, without Python's start-up.
const timeMNE = `import mne, sys, timeit
print(min(timeit.repeat(lambda: mne.io.read_raw(sys.argv[1], preload=True, verbose="error"), number=1, repeat=3)), end="")`

// BenchmarkRead opens a file of 25 million samples and reads them all, beside MNE.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		bdf            bool
		channels, rate int
	}{{false, 1, 256}, {false, 2, 100}, {false, 8, 250}, {false, 23, 256}, {false, 64, 160}, {true, 8, 250}, {true, 64, 2048}} {
		b.Run(fmt.Sprintf("bdf=%t/%dx%dHz", c.bdf, c.channels, c.rate), func(b *testing.B) {
			records := 25_000_000 / (c.channels * c.rate)
			data := sketch{bdf: c.bdf, records: records, signals: slices.Repeat([]sketchSignal{eeg("A", c.rate)}, c.channels)}.bytes()
			path := filepath.Join(b.TempDir(), map[bool]string{false: "large.edf", true: "large.bdf"}[c.bdf])
			if err := os.WriteFile(path, data, 0o600); err != nil {
				b.Fatal(err)
			}
			samples := float64(records * c.channels * c.rate)
			b.Run("spindle", func(b *testing.B) {
				for b.Loop() {
					stream(b, path)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/samples, "ns/sample")
			})
			b.Run("mne", func(b *testing.B) {
				seconds, err := strconv.ParseFloat(string(testenv.Run(b, testenv.Python(b, "mne"), "-c", timeMNE, path)), 64)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds*1e9/samples, "ns/sample")
			})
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
