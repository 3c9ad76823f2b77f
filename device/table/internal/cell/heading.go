package cell

import (
	"bytes"
	"math"
	"strings"
	"unicode"

	"github.com/spindle-eeg/spindle/device"
)

// Words splits a name into its runs of letters, in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// Key is a name in lower case, with only its letters and digits.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// CutUnit separates "Fp1 (mV)", "time [ms]" or "time_ms" into name and unit.
func CutUnit(heading string) (name, unit string) {
	i := strings.LastIndexAny(heading, "([_ /")
	if i <= 0 {
		return heading, ""
	}
	unit = strings.TrimRight(heading[i+1:], ")]")
	known := Microvolts(unit) != 0 || Seconds(unit) != 0
	bracketed := heading[i] == '(' || heading[i] == '['
	// The V of "lead V" is part of its name.
	if !known || len(unit) == 1 && unit != "s" && !bracketed {
		return heading, ""
	}
	return strings.TrimSuffix(strings.TrimRight(heading[:i], " _(["), " in"), unit
}

// Microvolts returns the microvolts in a unit, or 0 if it is no voltage.
func Microvolts(unit string) float64 {
	if exponent, voltage := device.VoltExponent(unit); voltage {
		return math.Pow10(exponent)
	}
	return 0
}

// Seconds returns the seconds in a unit, or 0 if it is no time.
func Seconds(unit string) float64 {
	switch strings.ToLower(unit) {
	case "s", "sec", "secs", "seconds":
		return 1
	case "ms", "msec", "millis", "milliseconds":
		return 1e-3
	case "us", "µs", "μs", "micros", "microseconds":
		return 1e-6
	case "ns":
		return 1e-9
	}
	return 0
}

// HasPrefixFold is bytes.HasPrefix in any letter case.
func HasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

// Between returns the text after left and up to right.
func Between(text, left, right string) string {
	_, text, _ = strings.Cut(text, left)
	text, _, _ = strings.Cut(text, right)
	return text
}
