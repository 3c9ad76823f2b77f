package cell

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// Label returns the one spelling of a label: with single spaces, composed accents
// and, for a whole number, plain, so that "+1", "1" and "1.0" are one class.
func Label(text string) string {
	if _, plain := Digits([]byte(text)); plain {
		return text
	}
	text = strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(strings.TrimRight(text, "\x00")))), " ")
	if _, plain := Digits([]byte(text)); plain {
		return text
	}
	value, err := Any.Parse([]byte(text))
	if err == nil && value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	return text
}

// Class is the Label in a cell, or "" for a missing value.
func Class(cell []byte) string {
	label := Label(dataset.UnguardFormula(string(cell)))
	// "none" is as good a class as any.
	if IsMissing([]byte(label)) && !strings.EqualFold(label, "none") {
		return ""
	}
	return label
}

// AppendQuoted appends a cell, in quotes if any reader could take it apart.
func AppendQuoted(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, ",;\t\"\r\n#%") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
