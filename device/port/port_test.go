package port

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func ExampleFunc() {
	loopback := Func(func(out, in []byte, _ int) error {
		copy(in, out)
		return nil
	})
	in := make([]byte, 2)
	transfer := loopback.Prepare([]byte{1, 2}, in, 500_000)
	err := transfer.Do()
	fmt.Printf("% X %v\n", in, err)
	// Output: 01 02 <nil>
}

func TestFileThatIsNoDeviceIsRefused(t *testing.T) {
	path := t.TempDir() + "/spidev0.0"
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenSPI(path, 1); !errors.As(err, new(syscall.Errno)) {
		t.Errorf("got %v", err)
	}
}

func TestCheckRealTimeAgreesWithTheKernel(t *testing.T) {
	allowed := make(chan bool)
	go func() {
		runtime.LockOSThread()
		err := unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: 1}, 0)
		_ = unix.SchedSetAttr(0, new(unix.SchedAttr), 0)
		allowed <- err == nil
	}()
	if err := CheckRealTime(); (err == nil) != <-allowed {
		t.Errorf("got %v", err)
	}
}
