package gpioline

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/ready"
)

const (
	eventBytes = int(unsafe.Sizeof(uapi.LineEvent{}))
	timeAt     = unsafe.Offsetof(uapi.LineEvent{}.Timestamp)
	sequenceAt = unsafe.Offsetof(uapi.LineEvent{}.LineSeqno)

	// longestHold bounds a wait that has just missed the preemption signal.
	longestHold = 10 * time.Millisecond
)

// Edges is the kernel's queue of a line's edges, as a ready.Queue. It reads the
// descriptor itself: gpiocdev's handler would cost a goroutine switch and an
// allocation for each edge, and cannot say that the queue is empty.
type Edges struct {
	fd             int
	keepsProcessor bool
	// origin is the latest time at which the events' clock can have read 0. It is
	// learnt from them, since a time namespace moves our clock but not theirs.
	origin time.Time
	raw    [ready.QueueLength * eventBytes]byte
	events [ready.QueueLength]ready.Event
}

// Now is the time on the events' clock, less the shortest delay that one has had.
// It means nothing before the first event.
func (e *Edges) Now() time.Duration { return time.Since(e.origin) }

// Take empties the queue, waiting up to timeout if it is empty already.
func (e *Edges) Take(timeout time.Duration) ([]ready.Event, error) {
	if waiting, err := e.poll(timeout); !waiting {
		return nil, err
	}
	n, err := unix.Read(e.fd, e.raw[:])
	if err == nil && n == 0 {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("reading GPIO edges: %w", err)
	}
	events := e.events[:n/eventBytes]
	for i := range events {
		raw := e.raw[i*eventBytes:]
		events[i] = ready.Event{
			Sequence: binary.NativeEndian.Uint32(raw[sequenceAt:]),
			Time:     time.Duration(binary.NativeEndian.Uint64(raw[timeAt:])),
		}
		if at := events[i].Time; e.origin.IsZero() || e.Now() < at {
			e.origin = time.Now().Add(-at)
		}
	}
	return events, nil
}

// poll counts only the time that it spent waiting.
func (e *Edges) poll(timeout time.Duration) (bool, error) {
	for {
		slice := timeout
		if e.keepsProcessor {
			slice = min(slice, longestHold)
		}
		left := unix.NsecToTimespec(int64(slice))
		waiting, errno := e.ppoll(&left)
		if errno != 0 && errno != unix.EINTR {
			return false, fmt.Errorf("waiting for GPIO edges: %w", errno)
		}
		if timeout -= slice - time.Duration(left.Nano()); errno == 0 && (waiting || timeout <= 0) {
			return waiting, nil
		}
	}
}

// ppoll keeps the processor by blocking without telling Go's scheduler, which would
// otherwise hand it away and back for every edge, and so triple the cost of
// waiting. The runtime's preemption signal ends the call, so the collector is not
// held up. It is not inlined, so that each call is a point of preemption.
//
//go:noinline
func (e *Edges) ppoll(left *unix.Timespec) (waiting bool, errno unix.Errno) {
	request := unix.PollFd{Fd: int32(e.fd), Events: unix.POLLIN}
	var n uintptr
	if e.keepsProcessor {
		n, _, errno = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(left)), 0, 0, 0)
	} else {
		n, _, errno = unix.Syscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(left)), 0, 0, 0)
	}
	return n == 1, errno
}

// Read returns the line's level.
func (e *Edges) Read() (gpio.Level, error) {
	values := uapi.LineValues{Mask: 1}
	err := uapi.GetLineValues(uintptr(e.fd), &values)
	return values.Bits&1 == 1, err
}

// Close releases the line.
func (e *Edges) Close() error { return unix.Close(e.fd) }
