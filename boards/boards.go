// Package boards describes ARM computers and EEG shields as plain values, and
// tells from the device tree which computer this is.
//
// Nothing here opens or probes a bus. A shield gets a bus only on a computer
// that is known, since a wrong guess can erase a boot flash. The facts come from
// the makers' documents and the kernel's device trees, not from trials.
package boards

import (
	"fmt"
	"strconv"
	"strings"
)

// A Board is a computer.
type Board struct {
	Name string
	// Compatible lists the board's entries in the device tree.
	Compatible []string
	// Models lists how its model string may begin.
	Models []string
	// Core is its fastest kind of processor core.
	Core string
	// ARM64 is set if that can run a 64-bit system.
	ARM64 bool

	// SPI lists the SPI devices on the header, by chip select.
	SPI []string
	// EnableSPI says how to make them appear.
	EnableSPI string
	// Barred maps each SPI bus that must not be used to the reason.
	Barred map[int]string
	// EnableI2C says how to make the header's I²C bus appear, if that is known.
	EnableI2C string

	// GPIOChip labels the chip whose offsets are the n in "GPIOn", if there is one.
	GPIOChip string
	// Header maps the pins that shields use to GPIO lines.
	Header map[int]string
}

// Line turns the name of a GPIO line into one for package gpioline. Chips are
// named by label, because the Pi 5's header has moved between chip numbers.
func (b Board) Line(name string) string {
	offset, err := strconv.ParseUint(strings.TrimPrefix(strings.ToUpper(name), "GPIO"), 10, 16)
	if err != nil || b.GPIOChip == "" {
		return name
	}
	return fmt.Sprintf("%s:%d", b.GPIOChip, offset)
}

const (
	bootFlash = "is the board's boot flash, which the ADS1299's commands could erase"
	noMode1   = "cannot do SPI mode 1, which the ADS1299 needs; use bus 0"
	jetsonIO  = "enable SPI with /opt/nvidia/jetson-io/jetson-io.py, reboot, and run: sudo modprobe spidev"
)

// pi fills in what all Raspberry Pis share.
func pi(b Board) Board {
	b.SPI = []string{"/dev/spidev0.0", "/dev/spidev0.1"}
	b.EnableSPI = "add dtparam=spi=on to /boot/firmware/config.txt (/boot/config.txt on older systems) and reboot"
	b.EnableI2C = "add dtparam=i2c_arm=on to /boot/firmware/config.txt (/boot/config.txt on older systems) and i2c-dev to /etc/modules, and reboot"
	b.Header = map[int]string{33: "GPIO13", 35: "GPIO19", 37: "GPIO26"}
	if b.Barred == nil {
		b.Barred = map[int]string{1: noMode1}
	}
	return b
}

// All returns the known boards.
func All() []Board {
	return []Board{
		pi(Board{
			Name: "Raspberry Pi 1", Core: "ARM1176", GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{"raspberrypi,model-a", "raspberrypi,model-a-plus", "raspberrypi,model-b", "raspberrypi,model-b-plus", "raspberrypi,model-b-rev2"},
			Models:     []string{"Raspberry Pi Model A", "Raspberry Pi Model B"},
		}),
		pi(Board{
			Name: "Raspberry Pi Zero", Core: "ARM1176", GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{"raspberrypi,model-zero", "raspberrypi,model-zero-w"},
			Models:     []string{"Raspberry Pi Zero"},
		}),
		pi(Board{
			Name: "Raspberry Pi Zero 2 W", Core: "Cortex-A53", ARM64: true, GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{"raspberrypi,model-zero-2-w", "raspberrypi,model-zero-2"},
			Models:     []string{"Raspberry Pi Zero 2"},
		}),
		pi(Board{
			Name: "Raspberry Pi 2", Core: "Cortex-A7", GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{"raspberrypi,2-model-b"}, Models: []string{"Raspberry Pi 2"},
		}),
		pi(Board{
			Name: "Raspberry Pi 2 v1.2", Core: "Cortex-A53", ARM64: true, GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{"raspberrypi,2-model-b-rev2"}, Models: []string{"Raspberry Pi 2 Model B Rev 1.2"},
		}),
		pi(Board{
			Name: "Raspberry Pi 3", Core: "Cortex-A53", ARM64: true, GPIOChip: "pinctrl-bcm2835",
			Compatible: []string{
				"raspberrypi,3-model-b", "raspberrypi,3-model-b-plus", "raspberrypi,3-model-a-plus",
				"raspberrypi,3-compute-module", "raspberrypi,3-compute-module-lite",
			},
			Models: []string{"Raspberry Pi 3", "Raspberry Pi Compute Module 3"},
		}),
		pi(Board{
			Name: "Raspberry Pi 4", Core: "Cortex-A72", ARM64: true, GPIOChip: "pinctrl-bcm2711",
			Compatible: []string{"raspberrypi,4-model-b", "raspberrypi,4-compute-module"},
			Models:     []string{"Raspberry Pi 4", "Raspberry Pi Compute Module 4"},
		}),
		pi(Board{
			Name: "Raspberry Pi 5", Core: "Cortex-A76", ARM64: true, GPIOChip: "pinctrl-rp1",
			Compatible: []string{"raspberrypi,5-model-b", "raspberrypi,5-compute-module"},
			Models:     []string{"Raspberry Pi 5", "Raspberry Pi Compute Module 5"},
			Barred:     map[int]string{10: bootFlash},
		}),
		{
			Name: "BeagleBone Black", Core: "Cortex-A8",
			Compatible: []string{"ti,am335x-bone-black"}, Models: []string{"TI AM335x BeagleBone Black"},
			SPI:       []string{"/dev/spidev0.0"},
			EnableSPI: "load the overlay BB-SPIDEV0-00A0.dtbo in /boot/uEnv.txt and reboot",
		},
		{
			Name: "Orange Pi Zero", Core: "Cortex-A7",
			Compatible: []string{"xunlong,orangepi-zero"}, Models: []string{"Xunlong Orange Pi Zero"},
			SPI: []string{"/dev/spidev1.0"}, Barred: map[int]string{0: bootFlash},
			EnableSPI: "add overlays=spi-spidev and param_spidev_spi_bus=1 to /boot/armbianEnv.txt and reboot",
		},
		{
			Name: "Orange Pi 5", Core: "Cortex-A76", ARM64: true,
			Compatible: []string{"xunlong,orangepi-5"}, Models: []string{"Xunlong Orange Pi 5"},
			SPI:       []string{"/dev/spidev4.1"},
			EnableSPI: "add overlays=spi4-m0-cs1-spidev to /boot/orangepiEnv.txt and reboot",
		},
		{
			Name: "Radxa ROCK 5B", Core: "Cortex-A76", ARM64: true,
			Compatible: []string{"radxa,rock-5b"}, Models: []string{"Radxa ROCK 5B", "Radxa ROCK 5 Model B"},
			SPI:       []string{"/dev/spidev0.0"},
			EnableSPI: "enable the overlay rk3588-spi0-m2-cs0-spidev with rsetup, disable any UART overlay on its pins, and reboot",
		},
		{
			Name: "Jetson Nano", Core: "Cortex-A57", ARM64: true,
			Compatible: []string{"nvidia,p3450-0000", "nvidia,jetson-nano"}, Models: []string{"NVIDIA Jetson Nano"},
			SPI: []string{"/dev/spidev0.0"}, EnableSPI: jetsonIO, Header: map[int]string{37: "tegra-gpio:12"},
		},
		{
			Name: "Jetson Orin Nano", Core: "Cortex-A78AE", ARM64: true,
			Compatible: []string{
				"nvidia,p3768-0000+p3767-0003", "nvidia,p3768-0000+p3767-0004",
				"nvidia,p3768-0000+p3767-0005", "nvidia,p3768-0000+p3767-0005-super",
			},
			Models: []string{"NVIDIA Jetson Orin Nano"},
			SPI:    []string{"/dev/spidev0.0"}, EnableSPI: jetsonIO, Header: map[int]string{37: "PY.02"},
		},
	}
}

// Describe names the board in a sentence.
func (b Board) Describe() string {
	if b.Name == "" {
		return "this computer"
	}
	return "the " + b.Name
}
