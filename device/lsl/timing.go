package lsl

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/clock"
)

const (
	// Of each round of probes, the one with the shortest round trip is believed.
	probes     = 8
	probeEvery = 5 * time.Second
	probeWait  = 100 * time.Millisecond
)

// A senderClock turns a stream's timestamps into times on this machine. The two
// clocks drift apart, so it measures their offset again and again, as NTP does.
type senderClock struct {
	conn    *net.UDPConn
	stop    context.CancelFunc
	offset  atomic.Pointer[float64] // the sender's clock less ours, in seconds
	arrival clock.Arrival
}

func (s found) followClock() (*senderClock, error) {
	conn, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(s.host, s.ServicePort)))
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &senderClock{conn: conn, stop: stop}
	c.measure(0)
	go func() {
		tick := time.Tick(probeEvery)
		for round := 1; ; round++ {
			select {
			case <-tick:
				c.measure(round)
			case <-ctx.Done():
				return
			}
		}
	}()
	return c, nil
}

// measure leaves the offset as it was if no probe is answered in time.
func (c *senderClock) measure(round int) {
	shortest := probeWait.Seconds()
	var best *float64
	for i := range probes {
		if trip, offset := c.probe(round*probes + i); trip < shortest {
			shortest, best = trip, &offset
		}
	}
	if best != nil {
		c.offset.Store(best)
	}
}

// probe passes over late answers to earlier probes, which would otherwise stand in
// front of every later one. With no answer, the round trip is infinite.
func (c *senderClock) probe(id int) (trip, offset float64) {
	_ = c.conn.SetDeadline(time.Now().Add(probeWait)) // Only a closed socket refuses.
	_, _ = fmt.Fprintf(c.conn, "LSL:timedata\r\n%d %.9f\r\n", id, now().Seconds())
	for reply := make([]byte, 256); ; {
		n, err := c.conn.Read(reply)
		if err != nil {
			return math.Inf(1), 0
		}
		back := now().Seconds()
		var answers int
		var sent, received, answered float64
		if _, err := fmt.Sscan(string(reply[:n]), &answers, &sent, &received, &answered); err == nil && answers == id {
			return (back - sent) - (answered - received), (received - sent + answered - back) / 2
		}
	}
}

// time converts a timestamp that has just arrived. Some senders answer no probe,
// and some stamp by the wall clock instead of LSL's, as muse-lsl does. Their
// timestamps keep their spacing, and are placed by the promptest arrival.
func (c *senderClock) time(stamp float64) time.Time {
	if offset := c.offset.Load(); offset != nil {
		if age := now().Seconds() - (stamp - *offset); math.Abs(age) < 2*backlog {
			return time.Now().Add(-seconds(age))
		}
	}
	return c.arrival.Time(seconds(stamp))
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (c *senderClock) close() {
	c.stop()
	c.conn.Close()
}
