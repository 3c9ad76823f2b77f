package pin

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/core/dataset"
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
				"lead-off:O1@13s+1s", "lead-off:O2@13s+1s", "lead-off:P7@13s+1s", "lead-off:P8@13s+1s", "unplug@33s+2s")
			for _, want := range []struct {
				at    time.Duration
				level gpio.Level
			}{{9000, !active}, {12900, active}, {13500, !active}, {32900, active}, {34500, !active}, {55000, active}} {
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

func TestStatusLEDIsSteadyThenBlinksThenIsDark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := &wire{}
		s := livetest.NewBench(t, live.Options{Outputs: []live.Output{NewStatusLED("GPIO22", line)}}, "lead-off:O1@4s+4s")
		lit := func(from float64) (looks int) {
			for i := range 20 {
				if s.At(from + float64(i)/8); line.Read() {
					looks++
				}
			}
			return looks
		}
		if well, fault, after := lit(1), lit(6.02), lit(11); well != 20 || fault != 10 || after != 20 {
			t.Errorf("of 20 looks, it was lit for %d, then %d, then %d", well, fault, after)
		}
		if must(t, s.Stop()); line.Read() {
			t.Error("it was left lit")
		}
	})
}

func TestPinFollowsARegression(t *testing.T) {
	set := livetest.Eyes()
	set.Target, set.Classes = "closure", nil
	for i, span := range set.Recordings[0].Spans {
		set.Recordings[0].Spans[i] = dataset.Span{Start: span.Start, End: span.End, Value: 100 * float32(span.Class)}
	}
	m := livetest.Fit(set)
	synctest.Test(t, func(t *testing.T) {
		o := live.Options{Model: &live.ModelFile{Model: m}, Record: true}
		lines := map[string]*wire{"a>50": {}, "b<50": {}, "c=closed": {}}
		for _, text := range []string{"a>50", "b<50", "c=closed"} {
			rule, err := ParseRule(text)
			must(t, err)
			o.Outputs = append(o.Outputs, New(rule, lines[text], gpio.High))
		}
		s := livetest.NewBench(t, o, "unplug@18s+5s")
		for _, want := range []struct {
			at           float64
			above, below gpio.Level
		}{{0.5, false, false}, {8, false, true}, {17, true, false}, {19.5, false, false}} {
			status := s.At(want.at)
			if lines["a>50"].Read() != want.above || lines["b<50"].Read() != want.below || gpio.Level(status.Model.Value != nil) != (want.above || want.below) {
				t.Errorf("at %v s: %+v", want.at, status.Model)
			}
		}
		if problem := s.Status().Outputs[2].Problem; !strings.Contains(problem, "closure") || s.Stop() == nil || lines["c=closed"].high.Load() {
			t.Errorf("a pin that waits for a state has the problem %q", problem)
		}
	})
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, text := range []string{"", "GPIO17", "GPIO17=", "=closed", "GPIO17>high", "GPIO17<NaN", "GPIO17>=3"} {
		if rule, err := ParseRule(text); err == nil {
			t.Errorf("%q gives %+v", text, rule)
		}
	}
}
