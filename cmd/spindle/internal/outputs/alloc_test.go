package outputs

import (
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live/livetest"
)

// A census counts, by call stack, what the goroutines that acquire and classify
// have allocated by the time of two decisions. AllocsPerRun would also count
// the goroutines that serve the outputs and the disk, which are free to allocate.
type census struct {
	livetest.Log
	counts []map[string]int64
}

func (c *census) Decide(d *live.Decision) {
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
		onPath := strings.Contains(stack, "(*Session).acquire") || strings.Contains(stack, "(*Session).classify")
		// The collection above empties the runtime's cache of waiting goroutines' records.
		if onPath && !strings.Contains(stack, "census") && !strings.Contains(stack, "runtime.acquireSudog") {
			counts[stack] += record.AllocObjects
		}
	}
	c.counts = append(c.counts, counts)
}

func TestNothingAllocatesFromSampleToOutput(t *testing.T) {
	broker, err := NewMQTT(MQTTFlags{Broker: "mqtt://" + brokenCable(t).Addr().String()})
	must(t, err)
	c := &census{}
	o := live.Options{Model: livetest.Model(t), Lossless: true, Duration: 100 * time.Second, Outputs: []live.Output{
		NewLines(io.Discard, LineOptions{JSON: true, Wait: true}), NewLines(io.Discard, LineOptions{Wait: true}),
		NewPin("GPIO17", &wire{}, "closed", gpio.High), broker, c,
	}}
	source := livetest.Sim(t, &o, 0)
	s, err := live.New(source, o)
	must(t, err)
	must(t, s.StartRecording())
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	must(t, s.Run(t.Context()))

	before, after := c.counts[0], c.counts[1]
	if len(before) == 0 {
		t.Fatal("the census does not even see the start-up")
	}
	for stack, count := range after {
		allowed := int64(0)
		if strings.Contains(stack, "(*Encoder).appendQuoted") || strings.Contains(stack, "(*Encoder).appendPlain") {
			allowed = 5 // a cause is escaped once, when it first occurs
		}
		if made := count - before[stack]; made > allowed {
			t.Errorf("300 decisions made %d allocations in\n%s", made, stack)
		}
	}
}
