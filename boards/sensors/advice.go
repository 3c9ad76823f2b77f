package sensors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A PortError is a port that would not open, with what to do about it.
type PortError struct {
	Problem, Fix string
}

func (e *PortError) Error() string { return e.Problem + ": " + e.Fix }

// explain turns the usual failures to open a port into advice. node is its device file.
func explain(err error, name, node, ifMissing string) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &PortError{name + " does not exist", ifMissing}
	case errors.Is(err, fs.ErrPermission):
		var stat unix.Stat_t
		_ = unix.Stat(node, &stat) // If it fails, no group is named.
		return &PortError{"this user may not open " + name, permit(stat)}
	case errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EWOULDBLOCK):
		return &PortError{name + " is in use", "stop the other program, which may be the spindle service"}
	case err != nil:
		return &PortError{fmt.Sprintf("%s cannot be opened (%v)", name, err), "check the name against the wiring"}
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
	return explain(unix.Access(path, unix.R_OK|unix.W_OK), path, path, enableSPI(board))
}

const (
	unknownLine = "find its name or CHIP:OFFSET with gpioinfo"
	// All GPIO chips have one group.
	gpioNode = "/dev/gpiochip0"
)

func explainLine(err error, name string) error {
	return explain(err, "GPIO line "+name, gpioNode, unknownLine)
}

// CheckRealTime returns a *PortError unless a wired converter would be read at real-time priority.
func CheckRealTime() error {
	if err := port.CheckRealTime(); err != nil {
		return &PortError{
			err.Error() + ", so a busy computer will lose a sample now and then",
			"run the spindle service, or put 'USER - rtprio 50' in /etc/security/limits.conf and log in again",
		}
	}
	return nil
}

// timed is Supervised for a converter that must be read within each period.
func timed(ctx context.Context, open supervise.Opener, o Options) (*Source, error) {
	source, err := Supervised(ctx, open, supervise.Options{OnChange: o.OnChange})
	if err != nil {
		return nil, err
	}
	if refusal := CheckRealTime(); refusal != nil && o.Warn != nil {
		o.Warn(refusal.Error())
	}
	return source, nil
}
