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
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
)

const rate = 64

// tones is one channel of 10 µV on a large offset: 8 Hz, and then 20 Hz from
// half way. Its 21st second is lost.
type tones struct{ next, seconds int64 }

func (*tones) Info() device.Info {
	return device.Info{Rate: rate, Channels: []device.Channel{{}}, Start: time.Date(2026, 3, 2, 23, 59, 30, 0, time.UTC)}
}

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

func toneFile(t *testing.T, seconds int64, annotations []dataset.Event) *files.File {
	signal := &device.Signal{Info: (&tones{}).Info(), Events: annotations, Open: func() (device.Source, error) { return &tones{seconds: seconds}, nil }}
	file := &files.File{Paths: []string{filepath.Join(t.TempDir(), "run.bdf")}}
	file.Signal = signal
	return file
}

func readTones(t *testing.T, seconds int64, log string, annotations ...dataset.Event) *Run {
	t.Helper()
	file := toneFile(t, seconds, annotations)
	if err := os.WriteFile(logOf(file.Paths[0]), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := read(t.Context(), file, nil)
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

func describe(tallies []Tally) (text string) {
	for _, t := range tallies {
		text += fmt.Sprintf("%s: %d from %g for %g; ", t.Name, t.Times, t.First, t.Seconds)
	}
	return text
}

func TestSpectrogramPlacesEachTone(t *testing.T) {
	for _, seconds := range []int64{60, 7200} {
		r := readTones(t, seconds, "")
		for place, want := range map[float64]float64{0.25: 8, 0.45: 8, 0.55: 20, 0.9: 20} {
			heat, column := r.spectrogram.chart().Heat, make([]float64, bands)
			for band := range column {
				column[band] = heat.At(int(place*float64(heat.Columns)), band)
			}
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
	r := readTones(t, 60, lines("a", 0, 19, 1)+lines("b", 21, 30, 1)+lines("a", 34, 36, 1)+lines("b", 40, 50, 2))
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
	r := readTones(t, 60, log)
	if got := describe(r.States); got != "a: 1 from 0 for 15; " || len(r.Notes) != 1 || !strings.HasSuffix(r.Notes[0], ": 3.") {
		t.Errorf("the states are %s and the notes %q", got, r.Notes)
	}
}

func TestTracksDoNotGrowWithTheRun(t *testing.T) {
	tracks := func(seconds int) int {
		var log strings.Builder
		for start := range seconds {
			log.WriteString(lines(fmt.Sprint("state ", start), float64(start), float64(start+1), 1))
		}
		return len(readTones(t, int64(seconds), log.String()).grid.tracks)
	}
	if short, long := tracks(60), tracks(6000); short != long {
		t.Errorf("a minute takes %d tracks, and a hundred take %d", short, long)
	}
}

func listed(events []Event) (text string) {
	for _, e := range events {
		text += fmt.Sprintf("%s %s %g+%g %q; ", e.Time.Format(time.TimeOnly), e.Kind, e.Start, e.Seconds, e.Text)
	}
	return text
}

func TestEveryMarkerIsListed(t *testing.T) {
	markers := []dataset.Event{{Onset: 1, Text: "bad_mood"}, {Onset: 2, Duration: 3, Text: "bad_blink"}, {Onset: 40, Text: "bad_mood"}}
	for i := range 100 {
		markers = append(markers, dataset.Event{Onset: 50 + float64(i)/10, Text: fmt.Sprint("note ", i)})
	}
	r := readTones(t, 60, "", markers...)
	const want = `23:59:31 marker 1+0 "bad_mood"; 23:59:32 marker 2+3 "bad_blink"; 23:59:50 gap 20+1 "unplugged"; 00:00:10 marker 40+0 "bad_mood"; `
	if got := listed(r.Events[:4]); got != want || len(r.Events) != 104 || len(r.Markers) != 102 {
		t.Errorf("%d events of %d texts begin %s", len(r.Events), len(r.Markers), got)
	}
}

func TestAShareIsOfTheTimeThatWasRecorded(t *testing.T) {
	r := readTones(t, 60, "", dataset.Event{Onset: 45, Duration: 600, Text: "asleep"})
	if row := r.table("", r.Markers).Rows[0]; row[2].Text != "600.00" || row[3].Text != "25.0" {
		t.Error(row)
	}
}

func TestTheClockIsTheOneThatWasSet(t *testing.T) {
	r := readTones(t, 1000, "", dataset.Event{Onset: 1, Text: "spindle:rate 64.64"},
		dataset.Event{Onset: 101, Text: "spindle:clock 2027-05-06T08:00:00.000+02:00"}, dataset.Event{Onset: 707, Text: "up"})
	// The sensor is 1 % fast, so 606 s of its samples took ten minutes.
	if start, last := r.Start.Format(time.RFC3339), r.Events[2].Time.Format(time.TimeOnly); start != "2027-05-06T07:58:20+02:00" || last != "08:10:00" {
		t.Errorf("the run began at %s, and its marker came at %s", start, last)
	}
}

func TestAnOutageIsAGapThatEndsTheRun(t *testing.T) {
	r := readTones(t, 15, lines("a", 0, 15, 1), dataset.Event{Onset: 15, Duration: 45, Text: "spindle:ended in an outage: no data"})
	health := r.healthTable().Rows
	if gaps := describe(r.Gaps); r.Ended != outage || gaps != "no data: 1 from 15 for 45; " || health[0][3].Text != "25.0" || health[1][3].Text != "75.0" {
		t.Errorf("it ended as %s, with gaps %s and health %v", r.Ended, gaps, health)
	}
	r = readTones(t, 15, "", dataset.Event{Onset: 15, Text: "spindle:ended in an outage: no data"})
	if summary := r.Summary(); !strings.Contains(summary, "Gaps: 1") || !strings.Contains(summary, "unknown length") {
		t.Error(summary)
	}
}

func TestStatesComeFromTheRecordingIfThereIsNoLog(t *testing.T) {
	r := readTones(t, 30, "", dataset.Event{Onset: 2, Text: "spindle:state a"}, dataset.Event{Onset: 9, Text: "spindle:state b"})
	if got := describe(r.States); got != "a: 1 from 2 for 7; b: 2 from 9 for 20; " {
		t.Errorf("the states are %s", got)
	}
}

func TestLockedDecisionsAnswerTheirMarkers(t *testing.T) {
	var log string
	for i, start := range []float64{1, 1, 3, 2.5} {
		log += fmt.Sprintf(`{"start":%g,"marker":"m%d","state":"s%d","health":"ok"}`+"\n", start, i%2, i/3)
	}
	// A regression takes over, and its values are no classes.
	r := readTones(t, 15, log+`{"start":5,"marker":"m0","value":7,"health":"ok"}`)
	if got := fmt.Sprint(r.answerTable().Head, names(r.States), len(r.Events), r.Notes); got != "[Marker s0 s1] [s0 s1] 5 []" {
		t.Errorf("got %s", got)
	}
	if rows := r.answerTable().Rows; rows[0][1].Text != "2" || rows[1][1].Text != "1" || rows[1][2].Text != "1" {
		t.Errorf("the counts are %v", rows)
	}
}

func TestARegressionIsDrawnAsItsValue(t *testing.T) {
	r := readTones(t, 15, `{"start":0,"value":40,"health":"ok","model":"x"}`+"\n"+`{"start":5,"value":0,"health":"ok","model":"y"}`)
	first, _ := r.value.at(4)
	second, _ := r.value.at(24)
	if first != 40 || second != 0 || len(r.States) != 0 || !slices.Equal(r.Models, []string{"x", "y"}) {
		t.Errorf("the values are %g and %g, the states %v and the models %v", first, second, r.States, r.Models)
	}
}

func TestHowARunEnded(t *testing.T) {
	padding := []dataset.Event{{Onset: 15, Duration: 0.5, Text: edf.GapPrefix + " padding"}}
	for _, c := range []struct {
		ending      edf.Ending
		annotations []dataset.Event
		ended, says string
	}{
		{edf.Final, nil, finished, "Ended: finished."},
		{edf.NotFinal, nil, cut, "cut off at 0:00:15: it was killed"},
		{edf.Unfinished, nil, cut, "unless it is still being recorded"},
		{edf.Unstated, padding, finished, "Ended: finished."},
		{edf.Unstated, []dataset.Event{{Onset: 0, Text: "spindle:cut"}}, cut, "cut off"},
		{edf.Unstated, nil, finished, "as far as its files show"},
	} {
		file := toneFile(t, 15, c.annotations)
		file.Run, file.Ending = "id", c.ending
		r, err := read(t.Context(), file, nil)
		if err != nil {
			t.Fatal(err)
		}
		if r.Ended != c.ended || !strings.Contains(r.Summary(), c.says) {
			t.Errorf("a file sealed as %q gives %s: %s", c.ending, r.Ended, r.Summary())
		}
	}
}

func TestTheSpectrogramIsOfVoltages(t *testing.T) {
	info := device.Info{Rate: 100, Channels: []device.Channel{{Unit: "degC"}, {}}}
	if got := newSpectrogram(&grid{width: finestColumn}, info, nil).channels; len(got) != 1 || got[0].Plus != 1 {
		t.Errorf("it takes %v", got)
	}
}

func TestAModelThatDidNotLoadIsAFaultUntilOneDoes(t *testing.T) {
	missing := dataset.Event{Text: "spindle:no-model it is truncated"}
	r := readTones(t, 15, "", missing)
	if got := describe(r.Health) + describe(r.Causes); got != "fault: 1 from 0 for 15; model: it is truncated: 1 from 0 for 15; " {
		t.Error(got)
	}
	r = readTones(t, 15, lines("a", 6, 15, 1), missing, dataset.Event{Onset: 6, Text: "spindle:model 1f eyes"})
	if got := describe(r.Health); got != "fault: 1 from 0 for 6; ok: 1 from 6 for 9; " {
		t.Error(got)
	}
}
