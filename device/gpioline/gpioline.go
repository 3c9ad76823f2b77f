// Package gpioline opens lines of Linux's GPIO character device (Linux 5.10 or
// later): outputs, buttons, and a sensor's data-ready lines.
//
// A line is named by the kernel's name for it, such as "P8_12", or as
// CHIP:OFFSET, where CHIP is a label such as "pinctrl-rp1" or a device such as
// "gpiochip0". Labels are better, since chip numbers change between kernels.
package gpioline

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/warthog618/go-gpiocdev"
	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/port"
)

func request(name string, config uapi.LineConfig) (*os.File, error) {
	chip, offset, err := find(name, gpiocdev.Chips(), openChip)
	if err != nil {
		return nil, err
	}
	file, err := os.Open("/dev/" + chip)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	line := uapi.LineRequest{Lines: 1, Config: config}
	line.Offsets[0] = uint32(offset)
	copy(line.Consumer[:], "spindle")
	err = uapi.GetLine(file.Fd(), &line)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOTTY) {
		err = fmt.Errorf("%w (lines need Linux 5.10 or later)", err)
	}
	if err != nil {
		return nil, fmt.Errorf("GPIO line %s: %w", name, err)
	}
	return os.NewFile(uintptr(line.Fd), "GPIO line "+name), nil
}

// An Output is a line that is driven.
type Output struct{ file *os.File }

// OpenOutput drives a line at a level, with no glitch on the way.
func OpenOutput(name string, level gpio.Level) (*Output, error) {
	config := uapi.LineConfig{Flags: uapi.LineFlagOutput}
	config.AddAttribute(uapi.LineConfigAttribute{Attr: uapi.OutputValues(values(level).Bits).Encode(), Mask: 1})
	file, err := request(name, config)
	if err != nil {
		return nil, err
	}
	return &Output{file}, nil
}

func values(level gpio.Level) uapi.LineValues {
	if level == gpio.High {
		return uapi.LineValues{Bits: 1, Mask: 1}
	}
	return uapi.LineValues{Mask: 1}
}

// Out sets the level.
func (o *Output) Out(level gpio.Level) error { return uapi.SetLineValues(o.file.Fd(), values(level)) }

// Close releases the line.
func (o *Output) Close() error { return o.file.Close() }

// Selects returns a port whose chip is selected by this line, which is low during each transfer.
func (o *Output) Selects(p port.Port) port.Port { return selectedPort{o, p} }

type selectedPort struct {
	line *Output
	port port.Port
}

func (p selectedPort) Prepare(out, in []byte, hz int) port.Transfer {
	set := func(level gpio.Level) port.Transfer {
		return port.Ioctl(p.line.file, unix.GPIO_V2_LINE_SET_VALUES_IOCTL, unsafe.Pointer(new(values(level))))
	}
	return &selectedTransfer{set(gpio.Low), p.port.Prepare(out, in, hz), set(gpio.High)}
}

type selectedTransfer struct{ lower, transfer, raise port.Transfer }

//go:nosplit
func (t *selectedTransfer) Do() error {
	err := t.lower.Do()
	if err == nil {
		err = t.transfer.Do()
	}
	if raising := t.raise.Do(); err == nil {
		return raising
	}
	return err
}

func (t *selectedTransfer) Raw() bool { return t.transfer.Raw() }
