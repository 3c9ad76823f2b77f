package port

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Requests and flags of linux/spi/spidev.h and linux/i2c-dev.h.
const (
	spiWriteMode = 0x40016B01
	spiMessage   = 0x40206B00 // of one transfer
	i2cReadWrite = 0x0707
	i2cRead      = 1
)

// An Error is a failed system call. A raw port owns one, since it may not allocate.
type Error struct {
	Doing string
	Errno syscall.Errno
}

func (e *Error) Error() string { return e.Doing + ": " + e.Errno.Error() }
func (e *Error) Unwrap() error { return e.Errno }

// From returns e with the outcome of a system call, or nil if that succeeded.
//
//go:nosplit
func (e *Error) From(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	e.Errno = errno
	return e
}

// Ioctl returns the raw transfer that is one request to a device.
func Ioctl(file *os.File, request uintptr, argument unsafe.Pointer) Transfer {
	return &ioctl{file, file.Fd(), request, argument, Error{Doing: file.Name()}}
}

type ioctl struct {
	file        *os.File // so that the collector does not close it
	fd, request uintptr
	argument    unsafe.Pointer
	failure     Error
}

//go:nosplit
func (c *ioctl) Do() error {
	_, _, errno := syscall.RawSyscall6(syscall.SYS_IOCTL, c.fd, c.request, uintptr(c.argument), 0, 0, 0)
	return c.failure.From(errno)
}

func (*ioctl) Raw() bool { return true }

// An SPI is a spidev device. It is a raw Port.
type SPI struct{ file *os.File }

// OpenSPI opens a device such as /dev/spidev0.0 in a mode from 0 to 3.
func OpenSPI(path string, mode uint8) (*SPI, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	// Two programs on one chip would each take conversions from the other.
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		err = Ioctl(file, spiWriteMode, unsafe.Pointer(&mode)).Do()
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &SPI{file}, nil
}

// Prepare returns a transfer in words of 8 bits.
func (s *SPI) Prepare(out, in []byte, hz int) Transfer {
	type transfer struct {
		out, in    uint64
		length, hz uint32
		_          uint16
		bits       uint8
		_          [5]uint8
		// The kernel's structure ends here. These keep the buffers on the heap.
		buffers [2][]byte
	}
	address := func(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&b[0]))) }
	t := &transfer{length: uint32(min(len(out), len(in))), hz: uint32(hz), bits: 8, buffers: [2][]byte{out, in}}
	t.out, t.in = address(out), address(in)
	return Ioctl(s.file, spiMessage, unsafe.Pointer(t))
}

// Close releases the device.
func (s *SPI) Close() error { return s.file.Close() }

// An I2C is one address on an i2c-dev bus. It is a raw Port.
type I2C struct {
	file    *os.File
	address uint16
}

// OpenI2C opens a bus such as /dev/i2c-1. It sends nothing.
func OpenI2C(path string, address uint16) (*I2C, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return &I2C{file, address}, nil
}

// Prepare returns a transfer at the bus's own speed.
func (b *I2C) Prepare(out, in []byte, _ int) Transfer {
	type message struct {
		address, flags, length uint16
		buffer                 *byte
	}
	var messages []message
	if len(out) > 0 {
		messages = append(messages, message{b.address, 0, uint16(len(out)), &out[0]})
	}
	if len(in) > 0 {
		messages = append(messages, message{b.address, i2cRead, uint16(len(in)), &in[0]})
	}
	return Ioctl(b.file, i2cReadWrite, unsafe.Pointer(&struct {
		messages *message
		count    uint32
	}{unsafe.SliceData(messages), uint32(len(messages))}))
}

// Close releases the bus.
func (b *I2C) Close() error { return b.file.Close() }
