package pin

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

type wire struct{ high atomic.Bool }

func (w *wire) Out(level gpio.Level) error { w.high.Store(bool(level)); return nil }
func (w *wire) Read() gpio.Level           { return gpio.Level(w.high.Load()) }

func (*wire) Close() error { return nil }

func TestPinFollowsTheStateAndRestsOnAFaultAndAtTheEnd(t *testing.T) {
	file := livetest.Model(t)
	for _, active := range []gpio.Level{gpio.High, gpio.Low} {
		synctest.Test(t, func(t *testing.T) {
			line, began := &wire{}, time.Now()
			must(t, line.Out(!active))
			s := livetest.NewBench(t, live.Options{Model: file, Outputs: []live.Output{New(Rule{Line: "GPIO17", Test: '=', State: "closed"}, line, active)}},
				"lead-off:O1@13s+1s", "unplug@18s+2s")
			for _, want := range []struct {
				at    time.Duration
				level gpio.Level
			}{{9000, !active}, {12900, active}, {13500, !active}, {17900, active}, {19500, !active}, {35000, active}} {
				time.Sleep(time.Until(began.Add(want.at * time.Millisecond)))
				if got := line.Read(); got != want.level {
					t.Errorf("at %d ms the pin is %v, with state %s", want.at, got, s.State())
				}
			}
			s.Session.Stop()
			if must(t, s.Wait()); line.Read() == active {
				t.Error("the pin was left active")
			}
		})
	}
}
