package sensors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/cyton"
	"github.com/spindle-eeg/spindle/device/gpioline"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// ports opens a sensor's ports, and stops at the first failure, which is kept in err.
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

func spiBus(path string) (int, error) {
	var bus, chipSelect int
	const form = "/dev/spidev%d.%d"
	if _, err := fmt.Sscanf(path, form, &bus, &chipSelect); err != nil || path != fmt.Sprintf(form, bus, chipSelect) {
		return 0, Invalid("%s needs a device such as /dev/spidev0.0, not %q", Key("spi"), path)
	}
	return bus, nil
}

func (p *ports) spi(path string) port.Port {
	return openPort(p, func() (*port.SPI, error) { return port.OpenSPI(path, ads1299.SPIMode) }, path, path, enableSPI(p.board))
}

func (p *ports) i2c(path string, address uint16) port.Port {
	ifMissing := cmp.Or(p.board.EnableI2C, "enable I²C in the board's device tree, add i2c-dev to /etc/modules, and reboot")
	return openPort(p, func() (*port.I2C, error) { return port.OpenI2C(path, address) }, path, path, ifMissing)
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

func (p *ports) ready(names ...string) port.Lines {
	lines := new(gpioline.Ready)
	p.opened = append(p.opened, lines)
	for _, name := range names {
		if p.err == nil {
			p.err = explainLine(lines.Add(p.board.Line(name)), name)
		}
	}
	return lines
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
