package sensors

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/boards"
)

// A PortError is a port that would not open, with what to do about it.
type PortError struct {
	Problem, Fix string
}

func (e *PortError) Error() string { return e.Problem + ": " + e.Fix }

// explain turns the usual failures to open a port into advice. node is its device file.
func explain(err error, port, node, ifMissing string) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &PortError{port + " does not exist", ifMissing}
	case errors.Is(err, fs.ErrPermission):
		var stat unix.Stat_t
		_ = unix.Stat(node, &stat) // If it fails, no group is named.
		return &PortError{"this user may not open " + port, permit(stat)}
	case errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EWOULDBLOCK):
		return &PortError{port + " is in use", "stop the other program, which may be the spindle service"}
	case err != nil:
		return &PortError{fmt.Sprintf("%s cannot be opened (%v)", port, err), "check the name against the wiring"}
	}
	return nil
}

// permit says how to get at a device. Its group differs between systems, and many give it none.
func permit(stat unix.Stat_t) string {
	if stat.Gid == 0 || stat.Mode&0o060 != 0o060 {
		return "no group may either, so add the udev rule in docs/sensors.md"
	}
	group, member := strconv.FormatUint(uint64(stat.Gid), 10), "$USER"
	if named, err := user.LookupGroupId(group); err == nil {
		group = named.Name
	}
	if current, err := user.Current(); err == nil {
		member = current.Username
	}
	return fmt.Sprintf("run 'sudo usermod -aG %s %s', and log in or start the service again", group, member)
}

func enableSPI(board boards.Board) string {
	return cmp.Or(board.EnableSPI, "enable SPI in the board's device tree and reboot")
}

// CheckSPI returns a *PortError unless this user could open an SPI device. It does not open it.
func CheckSPI(board boards.Board, path string) error {
	return explain(access(path), path, path, enableSPI(board))
}

const (
	unknownLine = "find its name or CHIP:OFFSET with gpioinfo"
	// All GPIO chips have one group.
	gpioNode = "/dev/gpiochip0"
)

func explainLine(err error, name string) error {
	return explain(err, "GPIO line "+name, gpioNode, unknownLine)
}
