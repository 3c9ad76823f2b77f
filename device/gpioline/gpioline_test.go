package gpioline

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/warthog618/go-gpiocdev"
	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/ready"
)

// piped returns a line whose events come from a pipe, and the end to write them to.
func piped(t *testing.T, keepsProcessor bool) (edges *Edges, kernel int) {
	t.Helper()
	var pipe [2]int
	if err := unix.Pipe(pipe[:]); err != nil {
		t.Fatal(err)
	}
	edges = &Edges{fd: pipe[0], keepsProcessor: keepsProcessor}
	t.Cleanup(func() { _ = edges.Close() })
	return edges, pipe[1]
}

// gpiocdev's own structure gives the layout.
func TestTakeReadsTheKernelsEvents(t *testing.T) {
	edges, kernel := piped(t, true)
	opened := time.Now()
	raw, err := binary.Append(nil, binary.NativeEndian, []uapi.LineEvent{
		{Timestamp: 1 << 40, Seqno: 90, LineSeqno: 5}, {Timestamp: 1<<40 + 4e6, Seqno: 91, LineSeqno: 6},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []ready.Event{{Sequence: 5, Time: 1 << 40}, {Sequence: 6, Time: 1<<40 + 4e6}}
	allocations := testing.AllocsPerRun(10, func() {
		if _, err := unix.Write(kernel, raw); err != nil {
			t.Fatal(err)
		}
		if got, err := edges.Take(time.Second); err != nil || !slices.Equal(got, want) {
			t.Fatal(got, err)
		}
		if got, err := edges.Take(0); err != nil || len(got) > 0 {
			t.Fatal("a poll of an empty queue gave", got, err)
		}
	})
	if allocations != 0 {
		t.Errorf("Take allocates %v times", allocations)
	}
	if since := edges.Now() - want[1].Time; since < 0 || since > time.Since(opened) {
		t.Errorf("by the events' clock, the last came %v ago", since)
	}
	began := time.Now()
	if got, err := edges.Take(5 * time.Millisecond); err != nil || len(got) > 0 || time.Since(began) < 5*time.Millisecond {
		t.Error("a wait gave", got, err, "after", time.Since(began))
	}
	if err := unix.Close(kernel); err != nil {
		t.Fatal(err)
	}
	if _, err := edges.Take(time.Second); err == nil {
		t.Error("a line that is gone gave no error")
	}
}

func TestWaitingDoesNotHoldUpTheCollector(t *testing.T) {
	edges, kernel := piped(t, true)
	go func() {
		time.Sleep(time.Millisecond)
		runtime.GC()
		_ = unix.Close(kernel) // This ends the wait.
	}()
	if _, err := edges.Take(time.Minute); err == nil {
		t.Error("the collector did not finish during the wait")
	}
}

// On one core, a button that kept the processor would starve the rest of the program.
func TestButtonWaitsOutsideTheScheduler(t *testing.T) {
	edges, kernel := piped(t, false)
	inSyscall := regexp.MustCompile(`\[syscall.*\n(.+\n)+.*Edges\)\.Take`)
	stacks, done := make([]byte, 1<<16), make(chan error)
	go func() {
		_, err := edges.Take(time.Hour)
		done <- err
	}()
	for began := time.Now(); !inSyscall.Match(stacks[:runtime.Stack(stacks, true)]); time.Sleep(time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Error("the scheduler was not told of the wait")
			break
		}
	}
	if err := errors.Join(unix.Close(kernel), <-done); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the wait ended with %v", err)
	}
}

// lines is a chip with these names for its lines.
type lines []string

func (l lines) Close() error { return nil }
func (l lines) Lines() int   { return len(l) }

func (l lines) FindLine(name string) (int, error) {
	if offset := slices.Index(l, name); offset >= 0 {
		return offset, nil
	}
	return 0, gpiocdev.ErrNotFound
}

func TestFind(t *testing.T) {
	open := func(chip string) (controller, string, error) {
		switch chip {
		case "link":
			return nil, "", gpiocdev.ErrNotCharacterDevice
		case "barred":
			return nil, "", fs.ErrPermission
		case "gpiochip0":
			return lines{"", "SD_PWR", ""}, "gpio-brcmstb", nil
		}
		return lines{"ID_SDA", "ID_SCL", "GPIO2"}, "pinctrl-rp1", nil
	}
	// A Pi 5 with an early kernel, where the header is not the first chip.
	chips := []string{"gpiochip0", "link", "gpiochip4"}
	for _, name := range []string{"pinctrl-rp1:2", "gpiochip4:2", "GPIO2"} {
		if chip, offset, err := find(name, chips, open); chip != "gpiochip4" || offset != 2 || err != nil {
			t.Errorf("%q is line %d of %s (%v)", name, offset, chip, err)
		}
	}
	for _, name := range []string{"pinctrl-rp1:3", "pinctrl-bcm2711:2", "GPIO3"} {
		if _, _, err := find(name, chips, open); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
		if _, _, err := find(name, append(chips, "barred"), open); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%q, which may be on a chip that is barred: %v", name, err)
		}
	}
	for _, name := range []string{"", ":2", "chip:x", "chip:-1", "chip:"} {
		if _, _, err := find(name, chips, open); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
	}
}
