package sensors

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device/cyton/cytonsim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

func detect(compatible string) boards.Board {
	board, _ := boards.Detect(fstest.MapFS{"proc/device-tree/compatible": {Data: []byte(compatible)}})
	return board
}

func list(values ...string) []string { return values }

func isConfigError(err error) bool { return errors.As(err, new(*ConfigError)) }

func (c Config) on(board boards.Board) ([]boards.Connection, error) {
	for _, shield := range boards.Shields() {
		if shield.Name == c.Source {
			return c.connections(shield, board)
		}
	}
	return c.connections(boards.Shield{}, board)
}

func TestConnections(t *testing.T) {
	pi4, pi5, unknown := detect("raspberrypi,4-model-b"), detect("raspberrypi,5-model-b"), detect("")
	got, err := Config{Source: "pieeg-16", CS: list("none", "none")}.on(pi5)
	if want := []boards.Connection{{SPI: "/dev/spidev0.0", Ready: "GPIO26"}, {SPI: "/dev/spidev0.1", Ready: "GPIO13"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = Config{Source: "pieeg", SPI: list("/dev/spidev4.1"), DRDY: list("gpio1:7")}.on(unknown)
	if want := []boards.Connection{{SPI: "/dev/spidev4.1", Ready: "gpio1:7"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, c := range map[string]struct {
		board  boards.Board
		config Config
	}{
		"not known on this computer": {unknown, Config{Source: "pieeg"}},
		"not known on the Jetson":    {detect("nvidia,jetson-nano"), Config{Source: "pieeg-16"}},
		"no bus is picked":           {pi5, Config{Source: "ads1299", DRDY: list("GPIO26")}},
		"spidev10.0 is the board's":  {pi5, Config{Source: "pieeg", SPI: list("/dev/spidev10.0")}},
		"spidev0.0 is the board's":   {detect("xunlong,orangepi-zero"), Config{Source: "ads1299", SPI: list("/dev/spidev0.0"), DRDY: list("PA7")}},
		"cannot do SPI mode 1":       {pi4, Config{Source: "pieeg", SPI: list("/dev/spidev1.0")}},
		`not ""`:                     {pi5, Config{Source: "pieeg", SPI: list("")}},
		`not "/dev/spidev010.0"`:     {pi5, Config{Source: "pieeg", SPI: list("/dev/spidev010.0")}},
		"so 2 and not 1":             {pi4, Config{Source: "pieeg-16", DRDY: list("GPIO5")}},
		":19 is used twice":          {pi4, Config{Source: "pieeg-16", DRDY: list("GPIO26", "19")}},
		"spidev0.0 is used twice":    {pi4, Config{Source: "pieeg-16", SPI: list("/dev/spidev0.0", "/dev/spidev0.0")}},
	} {
		if _, err := c.config.on(c.board); !isConfigError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWrongUsage(t *testing.T) {
	for want, c := range map[string]Config{
		"source is needed":         {},
		"unknown source pieg":      {Source: "pieg"},
		"0 or more":                {Source: "sim", Speed: -1},
		"speed does not apply":     {Source: "pieeg", Speed: 2},
		"sim-fault does not apply": {Source: "pieeg", SimFault: list("unplug@1s")},
		"8 or 16":                  {Source: "sim", SimChannels: 4},
		"no rate of -5":            {Source: "sim", SensorRate: -5},
		"unknown fault":            {Source: "sim", SimFault: list("fire@1s")},
		"needs its port":           {Source: "cyton", Speed: 1},
		"no gain of 5":             {Source: "cyton:x", Speed: 1, SensorGain: 5},
		"sim-play does not apply":  {Source: "sim", SimPlay: "a.bdf"},
		"needs a bus":              {Source: "ads1115", Speed: 1},
		"address 0x50":             {Source: "ads1115", I2C: "/dev/i2c-1", DRDY: list("GPIO17"), I2CAddress: 0x50},
		"ALERT/RDY":                {Source: "ads1115", Speed: 1, I2C: "/dev/i2c-1"},
	} {
		if _, err := append(Wired(), Sim()).Open(t.Context(), c, Options{}); !isConfigError(err) || !strings.Contains(err.Error(), want) {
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
	source := open(t, Config{Source: "cyton:" + path, Speed: 1})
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
