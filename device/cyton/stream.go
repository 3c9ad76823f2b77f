package cyton

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/clock"
)

const (
	boardChannels = 8
	packetBytes   = 33
	packetRate    = 250
	period        = time.Second / packetRate
	startByte     = 0xA0
	counterWraps  = 256

	// Radio dropouts are common, and riding one out costs less than a reset.
	silence = 1500 * time.Millisecond
	// More than Linux holds for a serial port, so that a backlog can be seen whole.
	bufferBytes = 128 << 10
	// A read of fewer packets than this is no backlog, and estimates this close agree.
	jitterPackets = 32
)

// A stream finds packets in the bytes from the dongle, and numbers them.
type stream struct {
	port   io.ReadWriter
	clock  clock.Clock
	buffer []byte
	data   []byte // the part of buffer that is still to be parsed
	// A packet waits for the bytes that confirm it, which may come after a dropout.
	// So the first earlyBytes of data keep the arrival that they had before the latest.
	early, latest arrival
	earlyBytes    int
	idleReads     int

	// The last packet. Its number is odd if its counter was.
	number  int64
	counter byte
	time    time.Duration
	skipped bool // bytes were thrown away just before it
}

// An arrival is when some bytes came, and how many reads had timed out before.
type arrival struct {
	at        time.Duration
	idleReads int
}

func newStream(port io.ReadWriter, c clock.Clock) stream {
	return stream{port: port, clock: c, buffer: make([]byte, bufferBytes), number: -1}
}

func (s *stream) discard() { s.consume(len(s.data)) }

func (s *stream) consume(n int) { s.data, s.earlyBytes = s.data[n:], max(0, s.earlyBytes-n) }

// fill reads once, or for as long as a backlog lasts.
func (s *stream) fill() (total int, err error) {
	held := copy(s.buffer, s.data)
	for n := math.MaxInt; n >= jitterPackets*packetBytes && held+total < len(s.buffer); total += n {
		if n, err = s.port.Read(s.buffer[held+total:]); err != nil {
			return 0, fmt.Errorf("%w (%w)", ErrPortGone, err)
		}
	}
	s.data = s.buffer[:held+total]
	if total == 0 {
		s.idleReads++
		return 0, nil
	}
	if held >= packetBytes && s.earlyBytes < packetBytes {
		s.early, s.latest, s.earlyBytes = s.latest, arrival{}, held
	}
	s.latest, s.idleReads = arrival{s.clock.Now(), s.latest.idleReads + s.idleReads}, 0
	return total, nil
}

func isPacket(p []byte) bool { return p[0] == startByte && p[packetBytes-1]&0xF0 == 0xC0 }

// next returns the samples of the next packet, which are valid until the next call.
//
// A packet has no checksum, and its two marks also occur in data. So one that is
// expected must be followed by a start byte, which shows that it is whole, and
// any other by a packet that continues its count.
func (s *stream) next() ([]byte, error) {
	s.skipped = false
	// Counted in reads as well as in time, so that a stall of ours is not taken for the board's.
	for began, reads := s.clock.Now(), 0; ; {
		p := s.data
		expected := len(p) > 1 && !s.skipped && s.number >= 0 && p[1] == s.counter+1
		switch {
		case len(p) <= packetBytes || !expected && len(p) < 2*packetBytes:
			if reads++; reads > 3 && s.clock.Now()-began > silence {
				return nil, ErrSilent
			}
			if _, err := s.fill(); err != nil {
				return nil, err
			}
		case isPacket(p) && p[packetBytes] == startByte && (expected || nextFollows(p)):
			isNew := s.count(p[1], expected)
			s.consume(packetBytes)
			if isNew {
				return p[2 : 2+3*boardChannels], nil
			}
		default:
			s.consume(1)
			s.skipped = true
		}
	}
}

// count numbers a packet, and reports whether it is a new one. The counter gives
// the number modulo 256, and the time of arrival says how often it has wrapped.
func (s *stream) count(counter byte, expected bool) bool {
	came, bytes := &s.latest, len(s.data)
	if s.earlyBytes >= packetBytes {
		came, bytes = &s.early, s.earlyBytes
	}
	sentAt := came.at - time.Duration(bytes/packetBytes-1)*period
	waited := time.Duration(came.idleReads) * ReadTimeout
	came.idleReads = 0
	if s.number < 0 {
		s.number, s.counter, s.time = int64(counter), counter, max(sentAt, 1)
		return true
	}
	passed := int64(counter - s.counter)
	// If the next packet in line is late and we were not waiting for it, the stall was ours.
	if !expected || waited >= counterWraps/2*period {
		elapsed := float64(sentAt-s.time) / float64(period)
		passed += counterWraps * max(0, int64(math.Round((elapsed-float64(passed))/counterWraps)))
		if !expected && counter == 0 && math.Abs(elapsed-float64(passed)) > jitterPackets {
			// The board has restarted its count, so only the time is left to go by.
			passed = max(2, int64(math.Round(elapsed)))
			passed += (s.number + passed) % 2
		}
	}
	if passed == 0 {
		return false
	}
	// The oscillator is within 2.5 %, so anything later than this is delay on the way.
	latest := s.time + time.Duration(passed)*(period+period/32)
	s.number, s.counter, s.time = s.number+passed, counter, max(s.time, min(sentAt, latest))
	return true
}

// nextFollows reports whether the second packet in p is whole, and counts on from the first.
func nextFollows(p []byte) bool { return isPacket(p[packetBytes:]) && p[packetBytes+1] == p[1]+1 }
