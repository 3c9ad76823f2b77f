// Package cytonsim simulates an OpenBCI Cyton and its dongle at the level of the
// serial line. It answers commands by itself, and sends packets when told to, so
// that a test decides what is lost, what is garbled and how much time passes.
package cytonsim

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/sim"
)

// Options describe a board.
type Options struct {
	// Signal is sampled 250 times a second, on 8 electrodes or, with a Daisy, 16.
	Signal sim.Signal
	Daisy  bool
	// Off leaves only the dongle to answer.
	Off bool
	// Streaming starts the board as an earlier program left it.
	Streaming bool
	// Firmware2 changes the inputs without a reply, and never says "Success".
	Firmware2 bool
}

// A Board is a simulated board. Its methods may be called from any goroutine.
type Board struct {
	line    io.ReadWriter
	options Options

	mu               sync.Mutex
	streaming, daisy bool
	gains            [16]float64 // 0 for a channel that is off
	input            byte        // the command that switched the inputs away from the electrodes, or 0
	noise            sim.Noise
	counter          byte
	started          bool // a packet has gone since the start
	conversions      int64
	pending          []byte // an unfinished x…X
}

// New returns a board that answers on line until reading from that fails.
func New(line io.ReadWriter, o Options) *Board {
	b := &Board{line: line, options: o}
	b.reset()
	b.streaming = o.Streaming
	go b.serve()
	return b
}

func (b *Board) reset() {
	b.streaming, b.daisy, b.input = false, b.options.Daisy, 0
	for c := range b.gains {
		b.gains[c] = 24
	}
}

func (b *Board) serve() {
	var buffer [64]byte
	for {
		n, err := b.line.Read(buffer[:])
		if err != nil {
			return
		}
		for _, command := range buffer[:n] {
			if reply := b.execute(command); reply != "" {
				if _, err := io.WriteString(b.line, reply+"$$$"); err != nil {
					return
				}
			}
		}
	}
}

func (b *Board) execute(command byte) (reply string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	off := strings.IndexByte("12345678qwertyui", command)
	switch {
	case b.options.Off:
		return "Failure: Communications timeout - Device failed to poll Host"
	case command == 'x' || len(b.pending) > 0:
		if b.pending = append(b.pending, command); len(b.pending) == len("x1060110X") {
			reply, b.pending = b.setChannel(b.pending), nil
		}
	case command == 'v':
		b.reset()
		return b.banner()
	case command == 'b':
		b.streaming, b.counter, b.started = true, 0, false
	case command == 's':
		b.streaming = false
	case command == 'c' && b.daisy:
		b.daisy, reply = false, "daisy removed"
	case command == '0' || command == '=':
		b.input, b.counter = command, 0
		if !b.options.Firmware2 {
			reply = "Success: Configured internal test signal."
		}
	case off >= 0:
		b.gains[off], b.counter = 0, 0
	}
	if b.streaming {
		return ""
	}
	return reply
}

func (b *Board) banner() string {
	text := "OpenBCI V3 8-16 channel\nOn Board ADS1299 Device ID: 0x3E\n"
	if b.daisy {
		text += "On Daisy ADS1299 Device ID: 0x3E\n"
	}
	version := "v3.1.2"
	if b.options.Firmware2 {
		version = "v2"
	}
	return text + "LIS3DH Device ID: 0x33\nFirmware: " + version + "\n"
}

func (b *Board) setChannel(command []byte) string {
	channel, gain := strings.IndexByte("12345678QWERTYUI", command[1]), strings.IndexByte("0123456", command[3])
	if channel < 0 || gain < 0 || command[8] != 'X' {
		return "Failure: Err: 9th char not X"
	}
	b.gains[channel], b.counter = [...]float64{1, 2, 4, 6, 8, 12, 24}[gain], 0
	if b.options.Firmware2 {
		return fmt.Sprintf("Channel set for %d\r\n", channel+1)
	}
	return fmt.Sprintf("Success: Channel set for %d", channel+1)
}

// Streaming reports whether the board has been told to stream.
func (b *Board) Streaming() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.streaming
}

// Packets appends the next packets of a streaming board to dst, for the caller
// to write to the line, damage or drop.
func (b *Board) Packets(dst []byte, packets int) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; packets > 0 && b.streaming; packets-- {
		first := 0
		if b.daisy && b.counter%2 == 0 {
			first = 8
		}
		dst = append(dst, 0xA0, b.counter)
		for c := first; c < first+8; c++ {
			count := int32(min(max(math.Round(b.microvolts(c)*b.gains[c]/4.5e6*(1<<23)), -1<<23), 1<<23-1))
			if !b.started {
				count = 0
			}
			dst = append(dst, byte(count>>16), byte(count>>8), byte(count))
		}
		dst = append(dst, 0, 0, 0, 0, 0, 0, 0xC0+b.counter%7)
		b.counter, b.conversions, b.started = b.counter+1, b.conversions+1, true
	}
	return dst
}

func (b *Board) microvolts(channel int) float64 {
	switch noise := 0.14 * float64(b.noise.Normal()); b.input {
	case '0':
		return noise
	case '=':
		return noise + 1875*float64(1-b.conversions/64%2*2)
	}
	// The reference is on the positive input.
	return -float64(b.options.Signal.Frame(b.conversions)[channel])
}

// Terminal opens a pseudo-terminal, and returns the board's end and the path of
// the serial port at the other. Closing the file unplugs the dongle.
func Terminal() (*os.File, string, error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		_ = unix.Close(fd) // The first error says more.
		return nil, "", err
	}
	return os.NewFile(uintptr(fd), "/dev/ptmx"), fmt.Sprint("/dev/pts/", number), nil
}
