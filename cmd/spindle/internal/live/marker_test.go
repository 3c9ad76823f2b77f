package live_test

import (
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/ready"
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
		b := start(t, live.Options{}, true)
		b.at(1)
		b.MarkLines(strings.NewReader("\ufeffrest\r\n\n  \n"))
		b.at(2)
		b.MarkLines(strings.NewReader("bad\x14byte\n\xff\n" + strings.Repeat("x", 10000) + "\n 閉眼 "))
		if s := b.at(3); s.Marker.Text != "閉眼" || len(b.Notes()) != 5 {
			t.Errorf("the last marker is %v, with %d notes", s.Marker, len(b.Notes()))
		}
		b.stop(t)
		checkMarkers(t, b.folder, dataset.Event{Onset: 1, Text: "rest"}, dataset.Event{Onset: 2, Text: "閉眼"})
		if err := b.Mark("late"); err == nil {
			t.Error("a marker was taken with no recording to hold it")
		}
	})
}

// A contact is a button whose falling edges queue up, as the kernel's do.
type contact struct {
	mu    sync.Mutex
	level gpio.Level
	edges chan struct{}
}

func (c *contact) bounceTo(final gpio.Level) {
	for _, level := range []gpio.Level{final, !final, final, !final, final} {
		c.mu.Lock()
		c.level = level
		c.mu.Unlock()
		if level == gpio.Low {
			c.edges <- struct{}{}
		}
		time.Sleep(time.Millisecond)
	}
}

func (c *contact) Read() (gpio.Level, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.level, nil
}

func (c *contact) Take(timeout time.Duration) ([]ready.Event, error) {
	select {
	case <-c.edges:
		for len(c.edges) > 0 {
			<-c.edges
		}
		return make([]ready.Event, 1), nil
	case <-time.After(timeout):
		return nil, nil
	}
}

func TestBouncingButtonMarksEachPressOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, live.Options{}, true)
		button := &contact{level: gpio.High, edges: make(chan struct{}, ready.QueueLength)}
		var watching sync.WaitGroup
		watching.Go(func() { b.MarkPresses(button, "aura") })
		for i, seconds := range []float64{1, 1.1, 1.3, 4} {
			b.at(seconds)
			button.bounceTo(i%2 == 1)
		}
		b.at(5)
		b.stop(t)
		watching.Wait()
		checkMarkers(t, b.folder, dataset.Event{Onset: 1, Text: "aura"}, dataset.Event{Onset: 1.3, Text: "aura"})
	})
}
