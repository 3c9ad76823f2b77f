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

// measure leaves the offset as it was if no probe is answered.
func (c *senderClock) measure(round int) {
	var offset float64
	shortest, reply := math.Inf(1), make([]byte, 256)
	for range probes {
		_ = c.conn.SetDeadline(time.Now().Add(probeWait)) // Only a closed socket refuses.
		_, _ = fmt.Fprintf(c.conn, "LSL:timedata\r\n%d %.9f\r\n", round, now().Seconds())
		n, _ := c.conn.Read(reply)
		back := now().Seconds()
		var id int
		var sent, received, answered float64
		if _, err := fmt.Sscan(string(reply[:n]), &id, &sent, &received, &answered); err != nil || id != round {
			continue
		}
		if trip := (back - sent) - (answered - received); trip < shortest {
			shortest, offset = trip, (received-sent+answered-back)/2
		}
	}
	if !math.IsInf(shortest, 0) {
		c.offset.Store(&offset)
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
