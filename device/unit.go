package device

import "strings"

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
