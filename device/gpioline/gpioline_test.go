package gpioline

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/warthog618/go-gpiocdev"
	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/port"
)

// gpiocdev's own structure gives the layout, and pipes stand in for the lines.
func TestReadyReadsTheKernelsEvents(t *testing.T) {
	var lines Ready
	var kernel *os.File
	for range 2 {
		line, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		lines.add(line)
		kernel = writer
	}
	defer lines.Close()
	raw, err := binary.Append(nil, binary.NativeEndian, []uapi.LineEvent{
		{Timestamp: 1 << 40, Seqno: 90, LineSeqno: 5}, {Timestamp: 1<<40 + 4e6, Seqno: 91, LineSeqno: 6},
	})
	if _, writing := kernel.Write(raw); err != nil || writing != nil {
		t.Fatal(err, writing)
	}
	if ready, err := lines.Wait(0); ready != 2 {
		t.Fatal(ready, err)
	}
	want := []port.Edge{{Sequence: 5, Time: 1 << 40}, {Sequence: 6, Time: 1<<40 + 4e6}}
	if got, err := lines.Take(1); err != nil || !slices.Equal(got, want) {
		t.Fatal(got, err)
	}
	began, ours := lines.Now(), time.Now()
	for lines.Now()-began < 5*time.Millisecond {
		if ready, err := lines.Wait(5 * time.Millisecond); ready != 0 || err != nil {
			t.Fatal("a wait on empty queues gave", ready, err)
		}
	}
	if passed := time.Since(ours); passed > time.Minute {
		t.Errorf("5 ms on the lines' clock took %v", passed)
	}
	kernel.Close()
	if _, err := lines.Take(1); !errors.Is(err, unix.ENODEV) {
		t.Errorf("a line that is gone gave %v", err)
	}
}

func TestSelectIsRaisedAfterAFailedTransfer(t *testing.T) {
	var done []string
	step := func(name string, err error) port.Transfer {
		return port.Func(func(_, _ []byte, _ int) error { done = append(done, name); return err }).Prepare(nil, nil, 0)
	}
	transfer := selectedTransfer{step("lower", nil), step("transfer", unix.EIO), step("raise", nil)}
	if err := transfer.Do(); !errors.Is(err, unix.EIO) || !slices.Equal(done, []string{"lower", "transfer", "raise"}) {
		t.Errorf("got %v after %v", err, done)
	}
}

func ExampleOpenOutput() {
	_, err := OpenOutput("pinctrl-rp1:seventeen", gpio.Low)
	fmt.Println(err)
	// Output: GPIO line "pinctrl-rp1:seventeen" is neither a name nor CHIP:OFFSET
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
