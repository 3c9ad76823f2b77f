package doctor

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Computer is what the checks need to know about the machine and the binary.
type Computer struct {
	Root   fs.FS
	Arch   string
	Kernel string
	// VectorBuild is set if the binary holds vector kernels, and Forced if the environment turns them off.
	VectorBuild, Forced bool
	Clock               Clock
}

// ThisComputer describes the running program.
func ThisComputer() Computer {
	c := Computer{Root: os.DirFS("/"), Arch: runtime.GOARCH, Kernel: kernel.Name(), Forced: os.Getenv("SPINDLE_KERNEL") == "scalar"}
	c.Clock = thisClock()
	if build, ok := debug.ReadBuildInfo(); ok {
		c.VectorBuild = slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool {
			return s.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(s.Value, ","), "simd")
		})
	}
	return c
}

// Checks looks at the board, the kernels and the clock and, if spi is set, at what a shield would need.
func (c Computer) Checks(spi bool) []Check {
	board, known := boards.Detect(c.Root)
	checks := []Check{passed("board", "%s (%s)", board.Name, board.Core), c.Kernels(), c.clock(board.Name)}
	if !known {
		checks[0].Detail = cmp.Or(board.Name, "a computer") + " whose pins are not known; a wired sensor needs its ports named"
	}
	if spi && known {
		checks = append(checks, headerSPI(board), priority())
	}
	return checks
}

// headerSPI only warns, since not every sensor needs it.
func headerSPI(board boards.Board) Check {
	if failure, ok := errors.AsType[*sensors.PortError](sensors.CheckSPI(board, board.SPI[0])); ok {
		return passed("spi", "%s", failure.Problem).but(Warn, failure.Fix)
	}
	return passed("spi", "%s is there, and this user may open it", board.SPI[0])
}

func priority() Check {
	if failure, ok := errors.AsType[*sensors.PortError](sensors.CheckRealTime()); ok {
		return passed("priority", "%s", failure.Problem).but(Warn, failure.Fix)
	}
	return passed("priority", "the sensor is read at real-time priority")
}

// Kernels says which kernels are in use and, if faster ones could be, how to get them.
func (c Computer) Kernels() Check {
	scalar := func(why string) Check { return passed("kernels", "scalar, because %s", why) }
	switch {
	case c.Kernel != "scalar":
		return passed("kernels", "%s", c.Kernel)
	case c.Arch == "arm" && c.has("lib/ld-linux-aarch64.so.1"):
		return scalar("this is the 32-bit program on a 64-bit system, which costs it NEON").but(Warn, "install the arm64 build of spindle")
	case c.Arch == "arm" && c.can64():
		return scalar("a 32-bit system costs this 64-bit board its NEON").but(Warn, "install a 64-bit operating system and the arm64 build of spindle")
	case c.Arch != "amd64" && c.Arch != "arm64":
		return scalar("Go has no vector instructions for this processor")
	case c.Forced:
		return scalar("SPINDLE_KERNEL says so").but(Warn, "unset SPINDLE_KERNEL")
	case !c.VectorBuild:
		return scalar("this binary was built without the vector ones").but(Warn, "build with 'make build', which uses Go 1.27 and GOEXPERIMENT=simd")
	}
	return scalar("this processor lacks the vector instructions that the others need")
}

func (c Computer) has(path string) bool {
	_, err := fs.Stat(c.Root, path)
	return err == nil
}

// can64 goes by the cores, since a 32-bit kernel calls any of them ARMv7. Arm's
// 64-bit cores have the part numbers from 0xd02 up.
func (c Computer) can64() bool {
	if board, known := boards.Detect(c.Root); known {
		return board.ARM64
	}
	cpuinfo, _ := fs.ReadFile(c.Root, "proc/cpuinfo") // Without it the answer is no.
	for line := range strings.Lines(string(cpuinfo)) {
		if key, part, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "CPU part" && strings.TrimSpace(part) >= "0xd02" {
			return true
		}
	}
	return false
}
