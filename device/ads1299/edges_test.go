package ads1299_test

import (
	"slices"
	"testing"
	"time"

	"periph.io/x/conn/v3/spi"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/ready"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// A slowKernel queues each edge some time after its interrupt, and remembers them all.
type slowKernel struct {
	*sim.Edges
	board  *ads1299sim.Board
	delay  time.Duration
	events []ready.Event
	taken  int
}

func (k *slowKernel) Take(timeout time.Duration) ([]ready.Event, error) {
	for deadline, from := k.Now()+timeout, k.taken; ; k.board.Pass(time.Microsecond) {
		events, err := k.Edges.Take(0)
		k.events = append(k.events, events...)
		for k.taken < len(k.events) && k.events[k.taken].Time+k.delay <= k.Now() {
			k.taken++
		}
		if k.taken > from || k.Now() >= deadline {
			return k.events[from:k.taken], err
		}
	}
}

func collectFrom(t *testing.T, board *ads1299sim.Board, wiring []ads1299.Wiring) sourcetest.Frames {
	t.Helper()
	dev, err := ads1299.New(t.Context(), ads1299.Options{Rate: 1000, Clock: &board.Clock}, wiring...)
	if err != nil {
		t.Fatal(err)
	}
	return sourcetest.Collect(t, dev, 12, 8)
}

// The stall ends at every phase of a period, and so also just after a conversion
// whose edge is still on its way.
func TestEdgeOnItsWayIsNoDuplicate(t *testing.T) {
	for length := 500 * time.Microsecond; length < 2500*time.Microsecond; length += 25 * time.Microsecond {
		stall := sim.Fault{Kind: sim.Stall, At: 5350 * time.Microsecond, For: length}
		board := ads1299sim.New(ads1299sim.Options{Signal: new(ramp), Faults: []sim.Fault{stall}})
		wiring := board.Wiring()
		wiring[0].Ready = ready.FromQueue(&slowKernel{Edges: board.Edges(0), board: board, delay: 400 * time.Microsecond})
		checkRamp(t, collectFrom(t, board, wiring))
	}
}

// Any chip's SCLK raises DRDY again, so an edge during a transfer may be too short to see.
func TestChipsWithOneClockAreReadyWhileTheBusIsIdle(t *testing.T) {
	board := ads1299sim.New(ads1299sim.Options{Chips: 2})
	wiring := board.Wiring()
	var transfers [][2]time.Duration
	var kernels []*slowKernel
	for i := range wiring {
		kernels = append(kernels, &slowKernel{Edges: board.Edges(i), board: board})
		wiring[i].Ready = ready.FromQueue(kernels[i])
		wiring[i].Port = &tap{port: wiring[i].Port, tx: func(conn spi.Conn, out, in []byte) error {
			began := board.Clock.Now()
			err := conn.Tx(out, in)
			transfers = append(transfers, [2]time.Duration{began, board.Clock.Now()})
			return err
		}}
	}
	collectFrom(t, board, wiring)
	for chip, kernel := range kernels {
		for _, event := range kernel.events {
			if slices.ContainsFunc(transfers, func(tx [2]time.Duration) bool { return tx[0] < event.Time && event.Time < tx[1] }) {
				t.Fatalf("edge %d of chip %d came during a transfer", event.Sequence, chip+1)
			}
		}
	}
}
