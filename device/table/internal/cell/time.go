package cell

import (
	"bytes"
	"errors"
	"math"
	"time"
)

// Day is in seconds.
const Day = 24 * 3600

// ErrNotTime says why a cell cannot be read.
var ErrNotTime = errors.New("is not a time")

// IsTime reports whether a cell ends in a time of day.
func IsTime(cell []byte) bool {
	_, ok := TimeOfDay(cell)
	return ok
}

// TimeOfDay reads the seconds in "12:00:53.329" or "03:58.2", after any date and
// before any zone. Dates are left alone, since their order cannot be known.
func TimeOfDay(cell []byte) (float64, bool) {
	colon := bytes.IndexByte(cell, ':')
	if colon < 1 {
		return 0, false
	}
	begin := colon
	for begin > 0 && cell[begin-1]-'0' <= 9 {
		begin--
	}
	// The only word allowed is one inside a date, as in "31-Mar-2024" or "0 days".
	if word := bytes.Trim(cell[:begin], "0123456789-/. T"); len(word) > len("days") || len(word) > 0 && cell[0]-'0' > 9 {
		return 0, false
	}
	end := colon
	for end < len(cell) && isClockByte(cell[end]) {
		end++
	}
	suffix := bytes.TrimSpace(cell[end:])
	if len(bytes.Trim(suffix, "0123456789:+-Z APMapmUTC")) > 0 {
		return 0, false
	}
	seconds, fields := 0.0, 0
	for field := range bytes.SplitSeq(cell[begin:end], []byte(":")) {
		value, ok := parsePlain(field, '.')
		if !ok {
			value, ok = parsePlain(field, ',')
		}
		if fields++; !ok || fields > 3 || fields > 1 && value >= 61 {
			return 0, false
		}
		seconds = seconds*60 + value
	}
	if HasPrefixFold(suffix, "am") || HasPrefixFold(suffix, "pm") {
		seconds = math.Mod(seconds, Day/2)
		if HasPrefixFold(suffix, "pm") {
			seconds += Day / 2
		}
	}
	return seconds, true
}

func isClockByte(b byte) bool { return b-'0' <= 9 || b == ':' || b == '.' || b == ',' }

// Date reads a date and time in the order of ISO 8601. One that names no zone is in the given one.
func Date(cell []byte, zone *time.Location) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime} {
		if when, err := time.ParseInLocation(layout, string(bytes.TrimSpace(cell)), zone); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}

// EpochScale returns the seconds in the unit of a Unix time from 2000 to 2100, or
// 0 if the value is none.
func EpochScale(value float64) float64 {
	for _, scale := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if seconds := value * scale; seconds > 946684800 && seconds < 4102444800 {
			return scale
		}
	}
	return 0
}
