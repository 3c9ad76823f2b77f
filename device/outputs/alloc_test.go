package outputs_test

import (
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
	"github.com/spindle-eeg/spindle/device/outputs/mqtt"
	"github.com/spindle-eeg/spindle/device/outputs/pin"
)

// An allocationCounter counts, by call stack, what the goroutines that acquire and classify
// have allocated by the time of two decisions. AllocsPerRun would also count
// the goroutines that serve the outputs and the disk, which are free to allocate.
type allocationCounter struct {
	livetest.Log
	counts []map[string]int64
}

func (c *allocationCounter) Decide(d *live.Decision) {
	if d.Start != 30 && d.Start != 90 {
		return
	}
	runtime.GC() // publishes the profile
	records := make([]runtime.MemProfileRecord, 1<<14)
	n, _ := runtime.MemProfile(records, true)
	counts := map[string]int64{}
	for _, record := range records[:n] {
		var stack string
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack += frame.Function + "\n"
		}
		onPath := strings.Contains(stack, "(*Session).acquire") || strings.Contains(stack, "(*classifier).run")
		// The collection above empties the runtime's cache of waiting goroutines' records.
		if onPath && !strings.Contains(stack, "allocationCounter") && !strings.Contains(stack, "runtime.acquireSudog") {
			counts[stack] += record.AllocObjects
		}
	}
	c.counts = append(c.counts, counts)
}

func TestNothingAllocatesFromSampleToOutput(t *testing.T) {
	broker, err := mqtt.New(mqtt.Options{Broker: "mqtt://" + rudeServer(t).Addr().String()})
	livetest.Must(t, err)
	c := &allocationCounter{}
	o := live.Options{Model: livetest.Model(t), Lossless: true, Duration: 100 * time.Second, Outputs: []live.Output{
		lines.New(io.Discard, lines.Options{Wait: true}),
		pin.New(pin.Rule{Test: '=', State: "closed"}, wire{}, gpio.High), broker, c,
	}}
	source := livetest.Sim(t, &o, 0)
	s, err := live.New(t.Context(), source, o)
	livetest.Must(t, err)
	livetest.Must(t, s.StartRecording())
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	if err := s.Run(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "mqtt never worked") {
		t.Fatalf("the run ended with %v", err)
	}

	before, after := c.counts[0], c.counts[1]
	if len(before) == 0 {
		t.Fatal("the allocationCounter does not even see the start-up")
	}
	for stack, count := range after {
		if made := count - before[stack]; made > 0 {
			t.Errorf("300 decisions made %d allocations in\n%s", made, stack)
		}
	}
}

type wire struct{}

func (wire) Out(gpio.Level) error { return nil }
func (wire) Close() error         { return nil }
