package device

import (
	"strings"
)

var otherUnit = pattern{text: `(?i)^(?:(?:deg|°) ?[cf]?(?:/s)?|%|m?g|bpm|mmhg|cmh2o|mbar|l/(?:s|min)|m/s\^?[2²]|k?(?:ohms?|Ω)|[uµμ]s|lux)$`}

// IsOtherUnit reports whether a unit is known to measure something other than a
// voltage. Counts and arbitrary units may still be EEG.
func IsOtherUnit(unit string) bool { return otherUnit.MatchString(unit) }

// VoltExponent returns the power of ten that turns a unit, however it is
// spelled, into microvolts.
func VoltExponent(unit string) (exponent int, voltage bool) {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "nv", "nanovolt":
		return -3, true
	case "uv", "µv", "μv", "ƒêv", "microv", "microvolt": // the fourth is Shift JIS, read as Windows-1252
		return 0, true
	case "mv", "millivolt":
		return 3, true
	case "v", "volt":
		return 6, true
	}
	return 0, false
}
