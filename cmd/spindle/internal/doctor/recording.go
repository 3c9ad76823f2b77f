package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/recorder"
)

// usualSamples is the samples a second of a PiEEG, which stands in for a sensor that was not opened.
const usualSamples = 8 * 250

// Disk checks that a folder can be written to, and has room for a day of a number of samples
// a second, or of a PiEEG's if that is 0. It fails only if the folder is wanted.
func Disk(folder string, wanted bool, samples float64) Check {
	free, err := recorder.FreeSpace(folder)
	if err == nil {
		err = writable(folder)
	}
	if err == nil {
		return room(folder, wanted, free, samples)
	}
	status := Warn
	if wanted {
		status = Fail
	}
	return passed("disk", "cannot record to %s: %v", folder, err).but(status, "give --record a folder that this user may write to")
}

// writable asks of the folder, or of the nearest that it would be made in.
func writable(folder string) error {
	err := unix.Access(folder+"/.", unix.W_OK)
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		return writable(parent)
	}
	return err
}

func room(folder string, wanted bool, free int64, samples float64) Check {
	const fix = "move old recordings off it, or give --record a folder on another disk"
	// Beside its samples, a second has 600 bytes of annotations, and a decision in the log.
	const bytesPerSample, bytesPerSecond = 3, 1000
	of := "this sensor"
	if samples == 0 {
		samples, of = usualSamples, "8 channels at 250 Hz"
	}
	hours := float64(free) / ((samples*bytesPerSample + bytesPerSecond) * 3600)
	check := passed("disk", "%.0f MB are free for %s, or about %.0f h of %s", float64(free)/1e6, folder, hours, of)
	switch {
	case hours < 1 && wanted:
		return check.but(Fail, fix)
	case hours < 24:
		return check.but(Warn, fix)
	}
	return check
}

// A Clock is what is known about the wall clock, which dates the recordings.
type Clock struct {
	// Installed is the date of this program's file.
	Now, Installed time.Time
	Synchronised   bool
}

func thisClock() Clock {
	var status unix.Timex
	state, err := unix.Adjtimex(&status)
	c := Clock{Now: time.Now(), Synchronised: err == nil && state != unix.TIME_ERROR}
	if program, err := os.Stat("/proc/self/exe"); err == nil {
		c.Installed = program.ModTime()
	}
	return c
}

func (c Computer) clock(board string) Check {
	const fix = "let it reach a time server before recording, or fit a real-time clock with a battery"
	now := c.Clock.Now.Format("2006-01-02 15:04 MST")
	switch {
	case c.Clock.Synchronised:
		return passed("clock", "%s, from a time server", now)
	case c.Clock.Now.Before(c.Clock.Installed):
		return passed("clock", "%s, which is before this program was made, so recordings would have wrong dates", now).but(Warn, fix)
	// A Pi 5 has such a chip, but is sold without its battery.
	case c.has("sys/class/rtc/rtc0") && board != "Raspberry Pi 5":
		return passed("clock", "%s, from the computer's own clock chip", now)
	}
	return passed("clock", "%s, which no time server has set, and which may have stopped while the power was off", now).but(Warn, fix)
}
