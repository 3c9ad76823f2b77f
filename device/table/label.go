package table

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Label returns the one spelling of a label: with single spaces, composed accents
// and, for a whole number, plain, so that "+1", "1" and "1.0" are one class.
func Label(text string) string {
	if _, plain := parseDigits([]byte(text)); plain {
		return text
	}
	text = strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(text))), " ")
	if _, plain := parseDigits([]byte(text)); plain {
		return text
	}
	value, err := anyNotation.parse([]byte(text))
	if err == nil && value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	return text
}

// A textCache turns cells into labels, sharing one string among equal cells.
type textCache map[string]string

// label returns "" for a missing value.
func (t textCache) label(cell []byte) string {
	if len(cell) == 0 {
		return ""
	}
	if label, ok := t[string(cell)]; ok {
		return label
	}
	label := Label(unguard(string(cell)))
	// "none" is as good a class as any.
	if isMissing([]byte(label)) && !strings.EqualFold(label, "none") {
		label = ""
	}
	if len(t) < 1<<12 {
		t[string(cell)] = label
	}
	return label
}
