package port

import (
	"slices"
	"testing"
	"time"

	"periph.io/x/conn/v3/conntest"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpiotest"
)

func TestAPeriphConnectionIsAPort(t *testing.T) {
	bus, in := &conntest.Playback{Ops: []conntest.IO{{W: []byte{0x20, 0}, R: []byte{0, 0x3E}}}}, make([]byte, 2)
	if err := FromConn(bus).Prepare([]byte{0x20, 0}, in, 500_000).Do(); err != nil || in[1] != 0x3E || bus.Close() != nil {
		t.Errorf("read % X, with error %v", in, err)
	}
}

// queuedPin gives the edges that it has, whatever the timeout.
type queuedPin struct {
	gpiotest.Pin
	edges int
}

func (p *queuedPin) In(gpio.Pull, gpio.Edge) error { return nil }

func (p *queuedPin) WaitForEdge(time.Duration) bool {
	had := p.edges > 0
	p.edges = max(p.edges-1, 0)
	return had
}

func TestAPeriphPinNumbersItsEdges(t *testing.T) {
	pin := &queuedPin{}
	lines, err := FromPin(pin)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range [][]uint32{{1, 2}, nil, {3}} {
		pin.edges = len(want)
		ready, _ := lines.Wait(time.Millisecond)
		edges, _ := lines.Take(0)
		if (ready == 1) != (want != nil) || !slices.EqualFunc(edges, want, func(e Edge, n uint32) bool { return e.Sequence == n }) {
			t.Errorf("ready %b with edges %v, want %v", ready, edges, want)
		}
	}
}
