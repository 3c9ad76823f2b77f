// Package gpioline opens lines of Linux's GPIO character device (Linux 5.10 or
// later) for a driver.
//
// A line is named by the kernel's name for it, such as "P8_12", or as
// CHIP:OFFSET, where CHIP is a label such as "pinctrl-rp1" or a device such as
// "gpiochip0". Labels are better, since chip numbers change between kernels.
//
// It stands in for periph's host drivers, which drop the timestamps and numbers
// of edges, and whose host.Init can close standard input.
package gpioline

import (
	"errors"
	"fmt"
	"os"

	"github.com/warthog618/go-gpiocdev"
	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
)

const consumer = "spindle"

// An Output is a line that is driven.
type Output struct{ line *gpiocdev.Line }

// OpenOutput drives a line at a level, with no glitch on the way.
func OpenOutput(name string, level gpio.Level) (*Output, error) {
	chip, offset, err := find(name, gpiocdev.Chips(), openChip)
	if err != nil {
		return nil, err
	}
	line, err := gpiocdev.RequestLine(chip, offset, gpiocdev.WithConsumer(consumer), gpiocdev.AsOutput(value(level)))
	if err != nil {
		return nil, fmt.Errorf("GPIO line %s: %w", name, err)
	}
	return &Output{line}, nil
}

// Out sets the level.
func (o *Output) Out(level gpio.Level) error { return o.line.SetValue(value(level)) }

func value(level gpio.Level) int {
	if level == gpio.High {
		return 1
	}
	return 0
}

// Close releases the line.
func (o *Output) Close() error { return o.line.Close() }

// OpenReady is OpenFalling for a converter's data-ready line. A goroutine that
// waits on it keeps its processor, so that busy goroutines cannot make it miss a
// conversion. GOMAXPROCS should have one to spare.
func OpenReady(name string) (*Edges, error) {
	edges, err := OpenFalling(name)
	if err == nil {
		edges.keepsProcessor = true
	}
	return edges, err
}

// OpenFalling pulls a line up and starts to queue its falling edges.
func OpenFalling(name string) (*Edges, error) {
	chip, offset, err := find(name, gpiocdev.Chips(), openChip)
	if err != nil {
		return nil, err
	}
	file, err := os.Open("/dev/" + chip)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	request := uapi.LineRequest{Lines: 1}
	request.Offsets[0] = uint32(offset)
	request.Config.Flags = uapi.LineFlagInput | uapi.LineFlagEdgeFalling | uapi.LineFlagBiasPullUp
	copy(request.Consumer[:], consumer)
	err = uapi.GetLine(file.Fd(), &request)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOTTY) {
		err = fmt.Errorf("%w (edges need Linux 5.10 or later)", err)
	}
	if err != nil {
		return nil, fmt.Errorf("GPIO line %s: %w", name, err)
	}
	return &Edges{fd: int(request.Fd)}, nil
}
