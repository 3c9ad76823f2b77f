package gpioline

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/ready"
)

// A pipe stands in for the kernel, and gpiocdev's own structure gives the layout.
func TestTakeReadsTheKernelsEvents(t *testing.T) {
	var pipe [2]int
	if err := unix.Pipe(pipe[:]); err != nil {
		t.Fatal(err)
	}
	edges := &Edges{fd: pipe[0]}
	defer edges.Close()
	raw, err := binary.Append(nil, binary.NativeEndian, []uapi.LineEvent{
		{Timestamp: 1 << 40, Seqno: 90, LineSeqno: 5}, {Timestamp: 1<<40 + 4e6, Seqno: 91, LineSeqno: 6},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []ready.Event{{Sequence: 5, Time: 1 << 40}, {Sequence: 6, Time: 1<<40 + 4e6}}
	allocations := testing.AllocsPerRun(10, func() {
		if _, err := unix.Write(pipe[1], raw); err != nil {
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
	began := time.Now()
	if got, err := edges.Take(5 * time.Millisecond); err != nil || len(got) > 0 || time.Since(began) < 5*time.Millisecond {
		t.Error("a wait gave", got, err, "after", time.Since(began))
	}
	if err := unix.Close(pipe[1]); err != nil {
		t.Fatal(err)
	}
	if _, err := edges.Take(time.Second); err == nil {
		t.Error("a line that is gone gave no error")
	}
}

func TestWaitingDoesNotHoldUpTheCollector(t *testing.T) {
	var pipe [2]int
	if err := unix.Pipe(pipe[:]); err != nil {
		t.Fatal(err)
	}
	edges := &Edges{fd: pipe[0]}
	defer edges.Close()
	go func() {
		time.Sleep(time.Millisecond)
		runtime.GC()
		_ = unix.Close(pipe[1]) // This ends the wait.
	}()
	if _, err := edges.Take(time.Minute); err == nil {
		t.Error("the collector did not finish during the wait")
	}
}

func TestFindRefusesBadNames(t *testing.T) {
	for _, name := range []string{"chip:x", "chip:-1", "chip:"} {
		if _, _, err := Find(name); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
	}
}
