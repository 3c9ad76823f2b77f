package gpioline

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/port"
)

// Ready is a set of data-ready lines, as a raw port.Lines. The zero value has none.
// It reads the descriptors itself: gpiocdev's handler would cost a goroutine switch
// and an allocation for each edge.
type Ready struct {
	files    []*os.File
	requests []unix.PollFd
	// offset is how far a time namespace has moved our clock. It leaves the edges' alone.
	offset  time.Duration
	events  [port.QueueLength]uapi.LineEvent
	edges   [port.QueueLength]port.Edge
	failure port.Error
}

// Add pulls a line up and starts to queue its falling edges.
func (r *Ready) Add(name string) error {
	file, err := request(name, uapi.LineConfig{Flags: uapi.LineFlagInput | uapi.LineFlagEdgeFalling | uapi.LineFlagBiasPullUp})
	if err == nil {
		r.add(file)
	}
	return err
}

func (r *Ready) add(file *os.File) {
	r.files, r.requests = append(r.files, file), append(r.requests, unix.PollFd{Fd: int32(file.Fd()), Events: unix.POLLIN})
	r.failure.Doing = "reading GPIO edges"
	offsets, _ := os.ReadFile("/proc/self/timens_offsets") // A kernel may have no time namespaces.
	var seconds time.Duration
	if _, err := fmt.Sscan(strings.TrimPrefix(string(offsets), "monotonic"), &seconds, &r.offset); err == nil {
		r.offset += seconds * time.Second
	}
}

// Now reads the kernel's monotonic clock.
//
//go:nosplit
func (r *Ready) Now() time.Duration {
	var now unix.Timespec
	_, _, _ = syscall.RawSyscall6(syscall.SYS_CLOCK_GETTIME, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&now)), 0, 0, 0, 0)
	return time.Duration(now.Sec)*time.Second + time.Duration(now.Nsec) - r.offset
}

// Wait returns a bit for each line that has edges. A signal may end it early.
//
//go:nosplit
func (r *Ready) Wait(timeout time.Duration) (ready uint, _ error) {
	left := struct{ seconds, nanoseconds int }{0, int(timeout)} // a timespec, in 32 bits or 64
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PPOLL,
		uintptr(unsafe.Pointer(&r.requests[0])), uintptr(len(r.requests)), uintptr(unsafe.Pointer(&left)), 0, 0, 0)
	if errno == syscall.EINTR {
		return 0, nil
	}
	for i := range r.requests {
		if r.requests[i].Revents != 0 {
			ready |= 1 << i
		}
	}
	return ready, r.failure.From(errno)
}

// Take empties a line's queue.
//
//go:nosplit
func (r *Ready) Take(line int) ([]port.Edge, error) {
	size, _, errno := syscall.RawSyscall6(syscall.SYS_READ,
		uintptr(r.requests[line].Fd), uintptr(unsafe.Pointer(&r.events)), unsafe.Sizeof(r.events), 0, 0, 0)
	if errno == 0 && size == 0 {
		errno = syscall.ENODEV
	}
	n := 0
	for ; errno == 0 && uintptr(n)*unsafe.Sizeof(r.events[0]) < size; n++ {
		r.edges[n] = port.Edge{Sequence: r.events[n].LineSeqno, Time: time.Duration(r.events[n].Timestamp)}
	}
	return r.edges[:n], r.failure.From(errno)
}

// Raw is true.
func (*Ready) Raw() bool { return true }

// Close releases the lines.
func (r *Ready) Close() error {
	var errs []error
	for _, file := range r.files {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}
