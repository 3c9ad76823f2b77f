package gpioline

import (
	"encoding/binary"
	"errors"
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

func (e *Edges) poll(timeout time.Duration) (bool, error) {
	// The kernel leaves the remaining time here, so a signal does not lengthen the wait.
	left := unix.NsecToTimespec(int64(timeout))
	for {
		fds := [1]unix.PollFd{{Fd: int32(e.fd), Events: unix.POLLIN}}
		if n, err := unix.Ppoll(fds[:], &left, nil); !errors.Is(err, unix.EINTR) {
			return n > 0, err
		}
	}
}

// Read returns the line's level.
func (e *Edges) Read() (gpio.Level, error) {
	values := uapi.LineValues{Mask: 1}
	err := uapi.GetLineValues(uintptr(e.fd), &values)
	return values.Bits&1 == 1, err
}

// Close releases the line.
func (e *Edges) Close() error { return unix.Close(e.fd) }
