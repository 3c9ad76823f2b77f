package boards

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func tree(model, compatible string) fstest.MapFS {
	return fstest.MapFS{
		"proc/device-tree/model":      {Data: []byte(model + "\x00")},
		"proc/device-tree/compatible": {Data: []byte(strings.ReplaceAll(compatible, " ", "\x00") + "\x00")},
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct{ model, compatible, want string }{
		{"Raspberry Pi 5 Model B Rev 1.0", "raspberrypi,5-model-b brcm,bcm2712", "Raspberry Pi 5"},
		{"Raspberry Pi Zero W Rev 1.1", "", "Raspberry Pi Zero"},
		{"Raspberry Pi Zero 2 W Rev 1.0", "", "Raspberry Pi Zero 2 W"},
		{"Raspberry Pi Zero 2 Rev 1.0", "raspberrypi,model-zero-2 brcm,bcm2837", "Raspberry Pi Zero 2 W"},
		{"Raspberry Pi 400 Rev 1.0", "raspberrypi,400 brcm,bcm2711", "Raspberry Pi 4"},
		{"Raspberry Pi Model B Plus Rev 1.2", "", "Raspberry Pi 1"},
		{"Raspberry Pi 2 Model B Rev 1.1", "raspberrypi,2-model-b brcm,bcm2836", "Raspberry Pi 2"},
		{"Raspberry Pi 2 Model B Rev 1.2", "raspberrypi,2-model-b-rev2 brcm,bcm2837", "Raspberry Pi 2 v1.2"},
		{"Raspberry Pi Compute Module 3 Plus Rev 1.0", "raspberrypi,3-compute-module brcm,bcm2837", "Raspberry Pi 3"},
		{"RK3588 reworded by a vendor", "radxa,rock-5b rockchip,rk3588", "Radxa ROCK 5B"},
		{"NVIDIA Jetson Nano Developer Kit", "nvidia,tegra210", "Jetson Nano"},
		{"Xunlong Orange Pi Zero", "", "Orange Pi Zero"},
		{"Xunlong Orange Pi 5 Plus", "xunlong,orangepi-5-plus rockchip,rk3588", ""},
		{"Xunlong Orange Pi Zero Plus", "", ""},
	} {
		board, known := Detect(tree(c.model, c.compatible))
		if known != (c.want != "") || known && board.Name != c.want || !known && (board.Name != c.model || board.SPI != nil) {
			t.Errorf("%q is detected as %q (known: %v)", c.model, board.Name, known)
		}
	}
	if board, known := Detect(fstest.MapFS{}); known || board.Name != "" {
		t.Errorf("no device tree is detected as %q", board.Name)
	}
}

func TestEveryBoardIsSound(t *testing.T) {
	for _, b := range All() {
		if b.Core == "" || b.EnableSPI == "" || len(b.SPI) == 0 || len(b.Compatible) == 0 || len(b.Models) == 0 {
			t.Errorf("%s is incomplete", b.Name)
		}
		var trees []fstest.MapFS
		for _, entry := range b.Compatible {
			trees = append(trees, tree("", entry))
		}
		for _, model := range b.Models {
			trees = append(trees, tree(model, ""))
		}
		for _, root := range trees {
			if got, _ := Detect(root); got.Name != b.Name {
				t.Errorf("%s is taken for %s", b.Name, got.Name)
			}
		}
		for bus := range b.Barred {
			if strings.HasPrefix(b.SPI[0], fmt.Sprintf("/dev/spidev%d.", bus)) {
				t.Errorf("%s offers a bus that it bars", b.Name)
			}
		}
		if lines := slices.Sorted(maps.Values(b.Header)); len(slices.Compact(lines)) != len(b.Header) {
			t.Errorf("two pins of %s share a line", b.Name)
		}
	}
}

func TestShields(t *testing.T) {
	for _, s := range Shields() {
		taken := []int{0, 19, 21, 23, 24, 26} // SPI's own
		for _, chip := range s.Chips {
			if slices.Contains(taken, chip.Ready) || slices.Contains(taken[1:], chip.Select) || chip.Ready == chip.Select {
				t.Errorf("pins of %s clash", s.Name)
			}
			if taken = append(taken, chip.Ready); chip.Select != 0 {
				taken = append(taken, chip.Select)
			}
		}
		if _, err := s.On(Board{}); err == nil {
			t.Errorf("%s was given a bus on an unknown computer", s.Name)
		}
	}
}

// A bus needs its module as well as its device tree entry.
func TestModulesAreLoaded(t *testing.T) {
	unit, err := os.ReadFile("packaging/spindle.service")
	if err != nil {
		t.Fatal(err)
	}
	if escaped := regexp.MustCompile(`modprobe@\w*-\S*`).Find(unit); escaped != nil {
		t.Errorf("an older systemd cannot start %s", escaped)
	}
	if advice := pi(Board{}).EnableI2C; !strings.Contains(advice, "i2c-dev") {
		t.Errorf("%q would not make /dev/i2c-1 appear", advice)
	}
}
