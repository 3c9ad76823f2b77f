package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/sysfs"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/cyton"
	"github.com/spindle-eeg/spindle/device/gpioline"
	"github.com/spindle-eeg/spindle/device/ready"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A PortError is a port that would not open, with what to do about it.
type PortError struct {
	Problem, Fix string
}

func (e *PortError) Error() string { return e.Problem + ": " + e.Fix }

// explain turns the usual failures to open a port into advice.
func explain(err error, port, group, ifMissing string) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &PortError{port + " does not exist", ifMissing}
	case errors.Is(err, fs.ErrPermission):
		return &PortError{"this user may not open " + port, "run 'sudo usermod -aG " + group + " $USER' and log in again"}
	case errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EWOULDBLOCK):
		return &PortError{port + " is in use", "stop the other program, which may be the spindle service"}
	case err != nil:
		return &PortError{fmt.Sprintf("%s cannot be opened (%v)", port, err), "check the name against the wiring"}
	}
	return nil
}

// ports opens a sensor's ports, and stops at the first failure, which is kept in
// err. Periph's host.Init is never called, as it can close standard input.
type ports struct {
	board  boards.Board
	opened []io.Closer
	err    error
}

func openPort[P io.Closer](p *ports, open func() (P, error), name, group, ifMissing string) (port P) {
	if p.err == nil {
		var err error
		port, err = open()
		if p.err = explain(err, name, group, ifMissing); p.err == nil {
			p.opened = append(p.opened, port)
		}
	}
	return port
}

func spiNumbers(path string) (bus, chipSelect int, err error) {
	const form = "/dev/spidev%d.%d"
	if _, err := fmt.Sscanf(path, form, &bus, &chipSelect); err != nil || path != fmt.Sprintf(form, bus, chipSelect) {
		return 0, 0, usagef("--spi needs a device such as /dev/spidev0.0, not %q", path)
	}
	return bus, chipSelect, nil
}

func (p *ports) spi(path string) spi.Port {
	return openPort(p, func() (*sysfs.SPI, error) {
		bus, chipSelect, err := spiNumbers(path)
		if err := cmp.Or(err, access(path)); err != nil {
			return nil, err
		}
		return sysfs.NewSPI(bus, chipSelect)
	}, path, "spi", enableSPI(p.board))
}

// access looks for the usual failures first, because periph's errors cannot be unwrapped.
func access(path string) error { return unix.Access(path, unix.R_OK|unix.W_OK) }

func enableSPI(board boards.Board) string {
	return cmp.Or(board.EnableSPI, "enable SPI in the board's device tree and reboot")
}

// CheckSPI returns a *PortError unless this user could open an SPI device. It does not open it.
func CheckSPI(board boards.Board, path string) error {
	return explain(access(path), path, "spi", enableSPI(board))
}

func (p *ports) i2c(path string, bus int) i2c.Bus {
	return openPort(p, func() (*sysfs.I2C, error) {
		if err := access(path); err != nil {
			return nil, err
		}
		return sysfs.NewI2C(bus)
	}, path, "i2c", cmp.Or(p.board.EnableI2C, "enable I²C in the board's device tree and reboot"))
}

func (p *ports) serial(path string) serial.Port {
	port := openPort(p, func() (serial.Port, error) {
		port, err := serial.Open(path, &serial.Mode{BaudRate: cyton.Baud})
		if failure, ok := errors.AsType[*serial.PortError](err); ok {
			err = cmp.Or(map[serial.PortErrorCode]error{serial.PortBusy: unix.EBUSY, serial.PermissionDenied: unix.EACCES}[failure.Code()], err)
		}
		return port, err
	}, path, "dialout", "plug in the dongle, and look for it under /dev/serial/by-id")
	if p.err == nil {
		p.err = port.SetReadTimeout(cyton.ReadTimeout)
	}
	return port
}

const unknownLine = "find its name or CHIP:OFFSET with gpioinfo"

// ExplainLine turns a failure to open a GPIO line into advice.
func ExplainLine(err error, name string) error {
	return explain(err, "GPIO line "+name, "gpio", unknownLine)
}

func (p *ports) falling(name string) ready.Line {
	// The reader gets a processor of its own. On one core it would otherwise queue
	// behind the classifier for up to 10 ms, which is longer than a sample lasts.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), runtime.NumCPU()+2))
	open := func() (*gpioline.Edges, error) { return gpioline.OpenReady(p.board.Line(name)) }
	return ready.FromQueue(openPort(p, open, "GPIO line "+name, "gpio", unknownLine))
}

func (p *ports) high(name string) *gpioline.Output {
	open := func() (*gpioline.Output, error) { return gpioline.OpenOutput(p.board.Line(name), gpio.High) }
	return openPort(p, open, "GPIO line "+name, "gpio", unknownLine)
}

func (p *ports) close() error {
	var errs []error
	for _, port := range p.opened {
		errs = append(errs, port.Close())
	}
	p.opened = nil
	return errors.Join(errs...)
}

// withPorts opens fresh ports for each connection, and closes them with it.
func withPorts(board boards.Board, open func(context.Context, *ports) (device.Source, error)) supervise.Opener {
	return func(ctx context.Context) (device.Source, error) {
		p := &ports{board: board}
		sensor, err := open(ctx, p)
		if err != nil {
			_ = p.close() // The first error says more.
			return nil, err
		}
		return wired{sensor, p}, nil
	}
}

type wired struct {
	device.Source
	ports *ports
}

func (w wired) Close() error { return errors.Join(w.Source.Close(), w.ports.close()) }
