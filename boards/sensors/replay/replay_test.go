package replay

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

var table = sensors.Table{Sim(), File()}

func open(t *testing.T, c sensors.Config, o sensors.Options) *sensors.Source {
	t.Helper()
	source, err := table.Open(t.Context(), c, o)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func list(values ...string) []string { return values }

// wave is a 10 Hz sine of 50 µV.
func wave(frame int, rate float64) float64 { return 50 * math.Sin(2*math.Pi*10*float64(frame)/rate) }

// waveFile writes 4 s of the wave and of its negative. The file states no rate.
func waveFile(t *testing.T, rate float64) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("O1,O2\n")
	for i := range int(4 * rate) {
		fmt.Fprintf(&text, "%.4f,%.4f\n", wave(i, rate), -wave(i, rate))
	}
	path := filepath.Join(t.TempDir(), "wave.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesConform(t *testing.T) {
	path := waveFile(t, 160)
	for name, c := range map[string]sensors.Config{"replayed": {Source: path, Speed: 1e6}, "played": {Source: "sim", SimPlay: path}} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Run(t, func(t *testing.T) device.Source { return open(t, c, sensors.Options{Rate: 160}) }, sourcetest.Options{Repeatable: true})
		})
	}
}

func TestPacingChangesOnlyTheTime(t *testing.T) {
	path := waveFile(t, 250)
	synctest.Test(t, func(t *testing.T) {
		for _, name := range []string{"sim", path} {
			var first []float32
			for _, speed := range []float64{0, 0.5, 1, 8} {
				source, began := open(t, sensors.Config{Source: name, Speed: speed}, sensors.Options{Rate: 250}), time.Now()
				got := sourcetest.Collect(t, source, 1000, 100).Samples
				if speed == 0 {
					first = got
				}
				took := time.Since(began).Seconds()
				if !slices.Equal(got, first) || source.Paced != (speed > 0) || speed == 0 && took > 0 || speed > 0 && math.Abs(took*speed-4) > 0.05 {
					t.Errorf("%s at speed %v took %v s, or gave other samples", name, speed, took)
				}
				if err := source.Close(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestPlayedFileComesThroughTheChip(t *testing.T) {
	for fileRate, chipRate := range map[float64]float64{160: 250, 250: 250, 512: 250, 1000: 1000} {
		source := open(t, sensors.Config{Source: "sim", SimPlay: waveFile(t, fileRate), SensorNames: list("O2"), SensorGain: 24}, sensors.Options{Rate: fileRate})
		got := sourcetest.Collect(t, source, 0, 64).Samples
		if source.Info().Rate != chipRate || math.Abs(float64(len(got))-4*chipRate) > 1 {
			t.Fatalf("%v Hz gives %d samples at %v Hz", fileRate, len(got), source.Info().Rate)
		}
		for i := 100; i < len(got)-100; i++ {
			if want := -wave(i, chipRate); math.Abs(float64(got[i])-want) > 0.1 {
				t.Fatalf("%v Hz: sample %d is %v, want %v", fileRate, i, got[i], want)
			}
		}
		if err := source.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestPlayingRealEEG(t *testing.T) {
	c := sensors.Config{Source: "sim", SimPlay: testenv.Data(t, "eegmmidb", "S001", "S001R02.edf")}
	if _, err := table.Open(t.Context(), c, sensors.Options{}); err == nil || !strings.Contains(err.Error(), "64 channels") {
		t.Errorf("got %v", err)
	}
	source := open(t, c, sensors.Options{Prefer: list("O1", "O2")})
	defer source.Close()
	if got := sourcetest.Collect(t, source, 0, 64); len(got.Gaps) > 0 || len(got.Samples) < 2*60*250 {
		t.Errorf("got %d samples and the gaps %v", len(got.Samples), got.Gaps)
	}
}

func TestMarkersTravelWithTheirFrames(t *testing.T) {
	path := waveFile(t, 250)
	sidecar := "onset\tduration\ttrial_type\n0\t0\tfirst\n1.5\t0.5\tsecond\n3.996\t0\tlast\n"
	if err := os.WriteFile(strings.TrimSuffix(path, ".csv")+"_events.tsv", []byte(sidecar), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []dataset.Event{{Text: "first"}, {Onset: 1.5, Duration: 0.5, Text: "second"}, {Onset: 3.996, Text: "last"}}
	for _, c := range []sensors.Config{{Source: path}, {Source: path, Speed: 100}, {Source: "sim", SimPlay: path}} {
		source := open(t, c, sensors.Options{Rate: 250})
		var got []dataset.Event
		err := device.Play(t.Context(), source, func(b *device.Block) error {
			for _, marker := range b.Events {
				if frame := int64(math.Round(marker.Onset * 250)); frame < b.Index || frame >= b.End() {
					t.Errorf("%v came with frames %d to %d", marker, b.Index, b.End())
				}
				marker.Onset = math.Round(marker.Onset*250) / 250
				got = append(got, marker)
			}
			return nil
		})
		if err := errors.Join(err, source.Close()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v gives %v, %v", c, got, err)
		}
	}
}

func Example() {
	table := sensors.Table{sensors.Sim(), File()}
	_, err := table.Find("pieeg")
	fmt.Println(err)
	// Output: pieeg is neither a file nor one of the sources: sim
}
