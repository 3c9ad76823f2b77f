package sources

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/cyton/cytonsim"
	"github.com/spindle-eeg/spindle/device/lsl"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/supervise"
)

func detect(compatible string) boards.Board {
	board, _ := boards.Detect(fstest.MapFS{"proc/device-tree/compatible": {Data: []byte(compatible)}})
	return board
}

func list(values ...string) []string { return values }

func TestConnections(t *testing.T) {
	pi4, pi5, unknown := detect("raspberrypi,4-model-b"), detect("raspberrypi,5-model-b"), detect("")
	got, err := Flags{Source: "pieeg-16", CS: list("none", "none")}.connections(pi5)
	if want := []boards.Connection{{SPI: "/dev/spidev0.0", Ready: "GPIO26"}, {SPI: "/dev/spidev0.1", Ready: "GPIO13"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = Flags{Source: "pieeg", SPI: list("/dev/spidev4.1"), DRDY: list("gpio1:7")}.connections(unknown)
	if want := []boards.Connection{{SPI: "/dev/spidev4.1", Ready: "gpio1:7"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, c := range map[string]struct {
		board boards.Board
		flags Flags
	}{
		"not known on this computer": {unknown, Flags{Source: "pieeg"}},
		"not known on the Jetson":    {detect("nvidia,jetson-nano"), Flags{Source: "pieeg-16"}},
		"no bus is picked":           {pi5, Flags{Source: "ads1299", DRDY: list("GPIO26")}},
		"spidev10.0 is the board's":  {pi5, Flags{Source: "pieeg", SPI: list("/dev/spidev10.0")}},
		"spidev0.0 is the board's":   {detect("xunlong,orangepi-zero"), Flags{Source: "ads1299", SPI: list("/dev/spidev0.0"), DRDY: list("PA7")}},
		"cannot do SPI mode 1":       {pi4, Flags{Source: "pieeg", SPI: list("/dev/spidev1.0")}},
		`not ""`:                     {pi5, Flags{Source: "pieeg", SPI: list("")}},
		`not "/dev/spidev010.0"`:     {pi5, Flags{Source: "pieeg", SPI: list("/dev/spidev010.0")}},
		"so 2 and not 1":             {pi4, Flags{Source: "pieeg-16", DRDY: list("GPIO5")}},
		":19 is used twice":          {pi4, Flags{Source: "pieeg-16", DRDY: list("GPIO26", "19")}},
		"spidev0.0 is used twice":    {pi4, Flags{Source: "pieeg-16", SPI: list("/dev/spidev0.0", "/dev/spidev0.0")}},
	} {
		if _, err := c.flags.connections(c.board); !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	for want, f := range map[string]Flags{
		"--source is needed":         {},
		"neither a file nor":         {Source: "pieg"},
		"0 or more":                  {Source: "sim", Speed: -1},
		"--speed does not apply":     {Source: "pieeg", Speed: 2},
		"--sim-fault does not apply": {Source: "a.bdf", SimFault: list("unplug@1s")},
		"8 or 16":                    {Source: "sim", SimChannels: 4},
		"no rate of -5":              {Source: "sim", SensorRate: -5},
		"unknown fault":              {Source: "sim", SimFault: list("fire@1s")},
		"needs its port":             {Source: "cyton", Speed: 1},
		"no gain of 5":               {Source: "cyton:x", Speed: 1, SensorGain: 5},
		"needs its name":             {Source: "lsl:", Speed: 1},
		"needs a bus":                {Source: "ads1115", Speed: 1},
		"ALERT/RDY":                  {Source: "ads1115", Speed: 1, I2C: "/dev/i2c-1"},
	} {
		if _, err := Open(t.Context(), f, Options{}); !errors.Is(err, ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPortErrorsSayWhatToDo(t *testing.T) {
	for cause, want := range map[error]string{fs.ErrNotExist: "dtparam=spi=on", unix.EACCES: "udev rule", unix.EBUSY: "other program"} {
		if err := explain(cause, "/dev/spidev0.0", t.TempDir()+"/spidev0.0", enableSPI(detect("raspberrypi,4-model-b"))); !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAdviceNamesTheGroupThatTheDeviceHas(t *testing.T) {
	for stat, want := range map[unix.Stat_t]string{
		{Gid: 54321, Mode: 0o660}: "usermod -aG 54321 ", {Gid: 54321, Mode: 0o600}: "udev rule", {Mode: 0o660}: "udev rule",
	} {
		if got := permit(stat); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCytonOnATerminal(t *testing.T) {
	line, path, err := cytonsim.Terminal()
	if err != nil {
		t.Fatal(err)
	}
	defer line.Close()
	board := cytonsim.New(line, cytonsim.Options{Daisy: true, Signal: sim.NewWearer(sim.Names(16), 250, 0)})
	source := open(t, Flags{Source: "cyton:" + path, Speed: 1}, Options{})
	for !board.Streaming() {
		time.Sleep(time.Millisecond)
	}
	if _, err := line.Write(board.Packets(nil, 30)); err != nil {
		t.Fatal(err)
	}
	if got := sourcetest.Collect(t, source, 10, 2); len(got.Samples) != 160 || len(got.Gaps) > 0 {
		t.Errorf("got %d samples and the gaps %v", len(got.Samples), got.Gaps)
	}
	if err := source.Close(); err != nil {
		t.Error(err)
	}
}

func TestStreamThatEndsIsAnOutage(t *testing.T) {
	outlet, err := lsl.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	signal, err := outlet.Signal("headset", device.Info{Rate: 250, Channels: []device.Channel{{Name: "TP9"}}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	source := open(t, Flags{Source: "lsl:headset@" + outlet.Addr().String(), Speed: 1}, Options{OnChange: func(supervise.Status) { cancel() }})
	defer source.Close()
	for signal.Readers() == 0 {
		time.Sleep(time.Millisecond)
	}
	block := device.NewBlock(1, 3)
	samples, _ := block.Grow(3)
	copy(samples, []float32{1, 2, 3})
	signal.Push(block)
	if got := sourcetest.Collect(t, source, 3, 3).Samples; !slices.Equal(got, samples) {
		t.Errorf("got %v", got)
	}
	if err := errors.Join(outlet.Close(), source.Read(ctx, block)); !errors.Is(err, context.Canceled) || source.Status().Outage == "" {
		t.Errorf("got %v with the status %+v", err, source.Status())
	}
}
