package live_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func checkMarkers(t *testing.T, folder string, want ...dataset.Event) {
	t.Helper()
	got := annotations(t, folder, "")
	if len(got) != len(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for i := range got {
		if got[i].Text != want[i].Text || math.Abs(got[i].Onset-want[i].Onset) > 0.05 {
			t.Errorf("got %v, want %v", got[i], want[i])
		}
	}
}

func TestLinesBecomeMarkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBench(t, live.Options{Record: true})
		b.At(1)
		b.MarkLines(strings.NewReader("\ufeffrest\r\n\n  \n"))
		b.At(2)
		b.MarkLines(strings.NewReader("bad\x14byte\n\xff\nspindle:state x\nBAD_ACQ_SKIP\n" + strings.Repeat("x", 10000) + "\n 閉眼 "))
		if s := b.At(3); s.Marker.Text != "閉眼" || len(b.Notes()) != 7 {
			t.Errorf("the last marker is %v, with %d notes", s.Marker, len(b.Notes()))
		}
		must(t, b.Stop())
		checkMarkers(t, b.Folder, dataset.Event{Onset: 1, Text: "rest"}, dataset.Event{Onset: 2, Text: "閉眼"})
		if err := b.Mark("late"); err == nil {
			t.Error("a marker was taken with no recording to hold it")
		}
	})
}

// A script is a live.MarkerReader whose markers each come a second late.
type script []float64

func (s *script) Read(ctx context.Context) (string, time.Time, error) {
	if len(*s) == 0 {
		<-ctx.Done()
		return "", time.Time{}, ctx.Err()
	}
	at := bubbleStart.Add(time.Duration((*s)[0] * float64(time.Second)))
	*s = (*s)[1:]
	time.Sleep(time.Until(at) + time.Second)
	return "late", at, nil
}

func (*script) Close() error { return nil }

var bubbleStart = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// texts is a live.MarkerReader that yields a marker each second.
type texts struct {
	script
	left []string
}

func (r *texts) Read(ctx context.Context) (string, time.Time, error) {
	if len(r.left) == 0 {
		return r.script.Read(ctx)
	}
	time.Sleep(time.Second)
	text := r.left[0]
	r.left = r.left[1:]
	return text, time.Now(), nil
}

func TestAStreamsMarkersAreKeptWhateverTheirText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := &texts{left: []string{"{\n\t\"trial\": 1\n}", "caf\xe9", strings.Repeat("é", 200)}}
		b := livetest.NewBench(t, live.Options{Record: true, Outputs: []live.Output{live.Markers("stream", stream)}})
		b.At(4)
		must(t, b.Stop())
		checkMarkers(t, b.Folder, dataset.Event{Onset: 1, Text: `{ "trial": 1 }`},
			dataset.Event{Onset: 2, Text: "caf\uFFFD"}, dataset.Event{Onset: 3, Text: strings.Repeat("é", 127)})
	})
}

func TestASlowSearchForAStreamHasNoPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := live.Options{Record: true}
		must(t, o.Add(live.Opener{Name: "stream", Later: true, Open: func() (live.Output, error) {
			const search, appears = 5 * time.Second, 5100 * time.Millisecond
			if wait := time.Until(bubbleStart.Add(appears)); wait > search {
				time.Sleep(search)
				return nil, errors.New("no such stream")
			}
			time.Sleep(time.Until(bubbleStart.Add(appears)))
			return live.Markers("stream", &texts{left: []string{"first"}}), nil
		}}))
		b := livetest.NewBench(t, o)
		b.At(10)
		must(t, b.Stop())
		checkMarkers(t, b.Folder, dataset.Event{Onset: 6.1, Text: "first"})
	})
}

// A delayed source says that its frames were taken long before they arrive.
type delayed struct{ device.Source }

const delay = 0.3

func (d delayed) Read(ctx context.Context, b *device.Block) error {
	err := d.Source.Read(ctx, b)
	b.Time = bubbleStart.Add(time.Duration((float64(b.End()-1)/livetest.Rate - delay) * float64(time.Second)))
	return err
}

func TestMarkersArePlacedByTheirOwnTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		times := script{1.003, 2.517, 2.521, 3.999}
		b := livetest.NewBenchWith(t, func(ctx context.Context, source device.Source, o live.Options) (*live.Session, error) {
			return live.New(ctx, delayed{source}, o)
		}, live.Options{Record: true, Outputs: []live.Output{live.Markers("script", new(times))}})
		b.At(6)
		must(t, b.Stop())
		got := annotations(t, b.Folder, "")
		for i, at := range times {
			if len(got) != len(times) || math.Abs(got[i].Onset-at-delay)*livetest.Rate > 0.5 {
				t.Fatalf("the markers of %v are at %v", times, got)
			}
		}
	})
}

func TestEachMarkerInAnOutageHasItsOwnTime(t *testing.T) {
	for _, fault := range []string{"unplug@2s+8s", "unplug@2s+90s", "unplug@2s+1h"} {
		synctest.Test(t, func(t *testing.T) {
			b := livetest.NewBench(t, live.Options{Record: true}, fault)
			for _, at := range []float64{4, 6.5, 9} {
				b.At(at)
				must(t, b.Mark("dose"))
			}
			b.At(100)
			must(t, b.Stop())
			checkMarkers(t, b.Folder, dataset.Event{Onset: 4, Text: "dose"}, dataset.Event{Onset: 6.5, Text: "dose"}, dataset.Event{Onset: 9, Text: "dose"})
		})
	}
}

func TestLockedModelDecidesOnceForEachMarkerAsAReplayDoes(t *testing.T) {
	file := livetest.Model(t)
	locked, spec := *file.Model, *file.Model.Pipeline
	locked.Pipeline, spec.Epoch = &spec, &dataset.Epoch{Start: -0.2, End: 0.8}
	synctest.Test(t, func(t *testing.T) {
		late := &script{3.1, 3.3, 7}
		b := livetest.NewBench(t, live.Options{Model: file, Outputs: []live.Output{live.Markers("script", late)}})
		must(t, b.SetModel(&locked, "locked"))
		b.At(1.5)
		must(t, b.StartRecording())
		before := len(b.Log.Lines())
		for _, at := range []float64{2, 2.3, 11} {
			b.At(at)
			must(t, b.Mark("typed"))
		}
		if s := b.At(30); s.Health == monitor.Fault || s.Model.Marker != "typed" || !s.Model.Locked {
			t.Errorf("long after the last marker: %s, %+v", s.Verdict(), s.Model)
		}
		must(t, b.StopRecording())
		lines := b.Log.Lines()[before:]
		if same(t, "replay", replay(t, b.Folder, &locked, b.Info()), lines); len(lines) != 6 {
			t.Errorf("%d decisions for 6 markers", len(lines))
		}
		must(t, b.Mark("unrecorded"))
		if s := b.At(32); s.Model.Marker != "unrecorded" {
			t.Errorf("with no recording, the last decision is for %q", s.Model.Marker)
		}
		must(t, b.MarkAt(time.Now().Add(-20*time.Second), "stale"))
		b.At(33)
		must(t, b.Mark("last moment"))
		must(t, b.Stop())
		var notes string
		for len(b.Notes()) > 0 {
			notes += <-b.Notes()
		}
		if m := b.Status().Model; m.Undecided != 2 || !strings.Contains(notes, "too late") || !strings.Contains(notes, "past the signal") {
			t.Errorf("%d markers are undecided, with the notes %s", m.Undecided, notes)
		}
	})
}
