package live_test

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/spindle-eeg/spindle/core/dataset"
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
		b.MarkLines(strings.NewReader("bad\x14byte\n\xff\n" + strings.Repeat("x", 10000) + "\n 閉眼 "))
		if s := b.At(3); s.Marker.Text != "閉眼" || len(b.Notes()) != 5 {
			t.Errorf("the last marker is %v, with %d notes", s.Marker, len(b.Notes()))
		}
		must(t, b.Stop())
		checkMarkers(t, b.Folder, dataset.Event{Onset: 1, Text: "rest"}, dataset.Event{Onset: 2, Text: "閉眼"})
		if err := b.Mark("late"); err == nil {
			t.Error("a marker was taken with no recording to hold it")
		}
	})
}
