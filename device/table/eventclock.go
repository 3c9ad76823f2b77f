package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// latestEvent bounds an event's times, in seconds.
const latestEvent = 1e12

// cutTimeUnit returns the key and the unit of a heading such as "onset_ms", "Start (samples)" or "Time [hh:mm:ss]".
func cutTimeUnit(heading string) (key, unit string) {
	if stem, found := strings.CutSuffix(strings.TrimSuffix(cell.Key(heading), "s"), "sample"); found {
		return cmp.Or(stem, "sample"), "samples"
	}
	name, unit := cell.CutUnit(heading)
	return strings.TrimSuffix(cell.Key(name), "hhmmss"), unit
}

// An eventClock turns the times in a file of events into seconds of a recording.
type eventClock struct {
	device.Info
	// assumed says how times such as 22:30:00 are read, once one has been.
	assumed string
	// wall is set if they are times of day, and last is the latest, from the start.
	wall bool
	last float64
}

// length reads a number, or hours, minutes and seconds. It is NaN for an empty cell.
func (k *eventClock) length(text []byte, unit string) (float64, error) {
	if seconds, ok := cell.TimeOfDay(text); ok && bytes.Count(text, []byte(":")) > 1 {
		return seconds, nil
	}
	value, err := cell.Any.Parse(text)
	if unit == "samples" && k.Rate == 0 {
		return 0, errors.New("is in samples, and the recording states no rate: give Options.Rate")
	} else if unit == "samples" {
		value /= k.Rate
	}
	if value *= cmp.Or(cell.Seconds(unit), 1); err != nil || math.Abs(value) > latestEvent {
		return 0, fmt.Errorf("%w in seconds", cell.ErrNotTime)
	}
	return value, nil
}

// instant reads a length from the recording's start, a date, a Unix time or a time of day.
func (k *eventClock) instant(text []byte, unit string) (float64, error) {
	when, dated := cell.Date(text, k.Start.Location())
	if value, _ := cell.Any.Parse(text); unit == "" && cell.EpochScale(value) != 0 {
		when, dated = time.UnixMicro(int64(value*cell.EpochScale(value)*1e6)), true
	}
	switch {
	case dated && when.Year() == 1970: // as MNE writes it for a recording without a date
		return when.Sub(time.Date(1970, 1, 1, 0, 0, 0, 0, when.Location())).Seconds(), nil
	case dated && k.Start.IsZero():
		return 0, errors.New("is a date, and the recording does not say when it began")
	case dated:
		return when.Sub(k.Start).Seconds(), nil
	}
	seconds, err := k.length(text, unit)
	if err != nil || !cell.IsTime(text) {
		return seconds, err
	}
	return k.fromClockFace(seconds)
}

// fromClockFace places a time such as 00:30:00. The first one settles whether they are
// times of day or count from the start: only one reading may put it near the start.
func (k *eventClock) fromClockFace(seconds float64) (float64, error) {
	const hour = 3600
	began, _ := cell.TimeOfDay([]byte(k.Start.Format("15:04:05.000")))
	// Events run forwards, though one may begin a little before the last ended.
	ofDay := seconds - began + cell.Day*math.Ceil((k.last-hour-seconds+began)/cell.Day)
	for _, near := range []float64{5 * 60, 12 * hour} {
		if k.assumed == "" && (began == 0 || seconds < near != (math.Abs(ofDay) < near)) {
			k.wall = began > 0 && seconds >= near
			k.assumed = map[bool]string{true: ", at times of day", false: ", at times from the start"}[k.wall]
		}
	}
	switch {
	case k.assumed == "":
		return 0, fmt.Errorf("may be a time of day, or count from the start at %s; give seconds, or whole dates", k.Start.Format(time.TimeOnly))
	case k.wall:
		k.last = ofDay
		return ofDay, nil
	}
	return seconds, nil
}
