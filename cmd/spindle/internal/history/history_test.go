package history

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

const rate = 64

// tones is one channel of 10 µV on a large offset: 8 Hz, and then 20 Hz from
// half way. Its 21st second is lost.
type tones struct{ next, seconds int64 }

func (*tones) Info() device.Info { return device.Info{Rate: rate, Channels: []device.Channel{{}}} }

func (*tones) Close() error { return nil }

func (s *tones) Read(_ context.Context, b *device.Block) error {
	if s.next == s.seconds*rate {
		return io.EOF
	}
	b.Reset(s.next)
	if s.next == 20*rate {
		b.Index, b.Lost, b.Cause = 21*rate, rate, "unplugged"
	}
	samples, _ := b.Grow(rate / 4)
	for i := range samples {
		hz := float64(8 + 12*(2*b.Index/rate/s.seconds))
		samples[i] = float32(5000 + 10*math.Sin(2*math.Pi*hz*float64(b.Index+int64(i))/rate))
	}
	s.next = b.End()
	return nil
}

func read(t *testing.T, seconds int64, log string) *Run {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.bdf")
	if err := os.WriteFile(logOf(path), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	signal := &device.Signal{Info: (&tones{}).Info(), Open: func() (device.Source, error) { return &tones{seconds: seconds}, nil }}
	r, err := Read(t.Context(), &files.File{Signal: signal, Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	if err := Page("", []*Run{r}).Write(io.Discard); err != nil {
		t.Fatal(err)
	}
	return r
}

func lines(state string, from, to, hop float64) string {
	var log strings.Builder
	for start := from; start < to; start += hop {
		fmt.Fprintf(&log, `{"start":%g,"state":%q,"health":"ok","entropy":[%g]}`+"\n", start, state, start)
	}
	return log.String()
}

func describe(tallies Tallies) (text string) {
	for _, t := range tallies {
		text += fmt.Sprintf("%s: %d from %g for %g; ", t.Name, t.Times, t.First, t.Seconds)
	}
	return text
}

func TestSpectrogramPlacesEachTone(t *testing.T) {
	for _, seconds := range []int64{60, 7200} {
		r := read(t, seconds, "")
		for place, want := range map[float64]float64{0.25: 8, 0.45: 8, 0.55: 20, 0.9: 20} {
			column := r.spectrogram.chart().Heat.Columns[int(place*float64(r.grid.used()))]
			edges, power := r.spectrogram.edges, 0.0
			for _, decibels := range column {
				power += math.Pow(10, decibels/10) * (edges[1] - edges[0])
			}
			// A sine's power is half its amplitude squared.
			if hz := edges[slices.Index(column, slices.Max(column))]; math.Abs(hz-want) > 0.6 || math.Abs(power-50) > 5 {
				t.Errorf("at %g of %d s the peak is at %.1f Hz and the power %.1f, want %g and 50", place, seconds, hz, power, want)
			}
		}
		if got := describe(r.Gaps); got != "unplugged: 1 from 20 for 1; " {
			t.Errorf("the gaps are %s", got)
		}
	}
}

func TestDecisionsLastAHop(t *testing.T) {
	// Two decisions lie between two holes, and then a new model has a longer hop.
	r := read(t, 60, lines("a", 0, 19, 1)+lines("b", 21, 30, 1)+lines("a", 34, 36, 1)+lines("b", 40, 50, 2))
	if got := describe(r.States); got != "a: 2 from 0 for 21; b: 2 from 21 for 19; " {
		t.Errorf("the states are %s", got)
	}
	for seconds, want := range map[float64]float64{10.5: 10, 20: math.NaN(), 47: 46} {
		if mean, _ := r.entropy[0].at(int(seconds / r.grid.width)); fmt.Sprint(mean) != fmt.Sprint(want) {
			t.Errorf("the entropy at %g s is %g, want %g", seconds, mean, want)
		}
	}
}

func TestADamagedLogLosesOnlyItsBadLines(t *testing.T) {
	log := "\ufeff" + strings.ReplaceAll(lines("a", 0, 10, 1), "\n", "\r\n\r\n") + strings.Repeat("\x00", 3*longestLine) + "\n" +
		lines("a", 1e9, 1e9+1, 1) + lines("a", 5, 6, 1) + lines("a", 10, 15, 1) + `{"start":15,"sta`
	r := read(t, 60, log)
	if got := describe(r.States); got != "a: 1 from 0 for 15; " || len(r.Notes) != 1 || !strings.HasSuffix(r.Notes[0], ": 3.") {
		t.Errorf("the states are %s and the notes %q", got, r.Notes)
	}
}

func TestMemoryDoesNotGrowWithTheRun(t *testing.T) {
	tracks := func(seconds int) int {
		var log strings.Builder
		for start := range seconds {
			log.WriteString(lines(fmt.Sprint("state ", start), float64(start), float64(start+1), 1))
		}
		return len(read(t, int64(seconds), log.String()).grid.tracks)
	}
	if short, long := tracks(60), tracks(6000); short != long {
		t.Errorf("a minute takes %d tracks, and a hundred take %d", short, long)
	}
}
