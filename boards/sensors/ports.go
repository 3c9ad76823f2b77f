package sensors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

// ports opens a sensor's ports, and stops at the first failure, which is kept in
// err. Periph's host.Init is never called, as it can close standard input.
type ports struct {
	board  boards.Board
	opened []io.Closer
	err    error
}

func openPort[P io.Closer](p *ports, open func() (P, error), name, node, ifMissing string) (port P) {
	if p.err == nil {
		var err error
		port, err = open()
		if p.err = explain(err, name, node, ifMissing); p.err == nil {
			p.opened = append(p.opened, port)
		}
	}
	return port
}

func spiNumbers(path string) (bus, chipSelect int, err error) {
	const form = "/dev/spidev%d.%d"
	if _, err := fmt.Sscanf(path, form, &bus, &chipSelect); err != nil || path != fmt.Sprintf(form, bus, chipSelect) {
		return 0, 0, Invalid("%s needs a device such as /dev/spidev0.0, not %q", Key("spi"), path)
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
	}, path, path, enableSPI(p.board))
}

// access looks for the usual failures first, because periph's errors cannot be unwrapped.
func access(path string) error { return unix.Access(path, unix.R_OK|unix.W_OK) }

func (p *ports) i2c(path string, bus int) i2c.Bus {
	return openPort(p, func() (*sysfs.I2C, error) {
		if err := access(path); err != nil {
			return nil, err
		}
		return sysfs.NewI2C(bus)
	}, path, path, cmp.Or(p.board.EnableI2C, "enable I²C in the board's device tree, add i2c-dev to /etc/modules, and reboot"))
}

func (p *ports) serial(path string) serial.Port {
	port := openPort(p, func() (serial.Port, error) {
		port, err := serial.Open(path, &serial.Mode{BaudRate: cyton.Baud})
		if failure, ok := errors.AsType[*serial.PortError](err); ok {
			err = cmp.Or(map[serial.PortErrorCode]error{serial.PortBusy: unix.EBUSY, serial.PermissionDenied: unix.EACCES}[failure.Code()], err)
		}
		return port, err
	}, path, path, "plug in the dongle, and look for it under /dev/serial/by-id")
	if p.err == nil {
		p.err = port.SetReadTimeout(cyton.ReadTimeout)
	}
	return port
}

func (p *ports) falling(name string) ready.Line {
	// The reader gets a processor of its own. On one core it would otherwise queue
	// behind the classifier for up to 10 ms, which is longer than a sample lasts.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), runtime.NumCPU()+2))
	open := func() (*gpioline.Edges, error) { return gpioline.OpenReady(p.board.Line(name)) }
	return ready.FromQueue(openPort(p, open, "GPIO line "+name, gpioNode, unknownLine))
}

func (p *ports) high(name string) *gpioline.Output {
	open := func() (*gpioline.Output, error) { return gpioline.OpenOutput(p.board.Line(name), gpio.High) }
	return openPort(p, open, "GPIO line "+name, gpioNode, unknownLine)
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
