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
)

// Edges is the kernel's queue of a line's edges, as a ready.Queue. It reads the
// descriptor itself: gpiocdev's handler would cost a goroutine switch and an
// allocation for each edge, and cannot say that the queue is empty.
//
// A goroutine that waits here keeps its processor, so GOMAXPROCS should have one
// to spare. That also keeps busy goroutines from making it miss a conversion.
type Edges struct {
	fd     int
	raw    [ready.QueueLength * eventBytes]byte
	events [ready.QueueLength]ready.Event
}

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
	}
	return events, nil
}

// poll waits in slices, and only counts the time that it spent waiting.
func (e *Edges) poll(timeout time.Duration) (bool, error) {
	const longestSlice = 10 * time.Millisecond
	for {
		slice := min(timeout, longestSlice)
		left := unix.NsecToTimespec(int64(slice))
		waiting, errno := rawPoll(e.fd, &left)
		if errno != 0 && errno != unix.EINTR {
			return false, fmt.Errorf("waiting for GPIO edges: %w", errno)
		}
		if timeout -= slice - time.Duration(left.Nano()); errno == 0 && (waiting || timeout <= 0) {
			return waiting, nil
		}
	}
}

// rawPoll blocks without telling Go's scheduler, which would otherwise hand the
// processor away and back for every edge, and so triple the cost of
// waiting. The runtime's preemption signal ends the call, so the collector is not
// held up. It is not inlined, so that each call is a point of preemption.
//
//go:noinline
func rawPoll(fd int, left *unix.Timespec) (bool, unix.Errno) {
	request := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(left)), 0, 0, 0)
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
