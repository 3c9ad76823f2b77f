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

// Labels turns cells into labels, sharing one string among equal cells.
type Labels map[string]string

// Of returns "" for a missing value.
func (t Labels) Of(cell []byte) string {
	if len(cell) == 0 {
		return ""
	}
	if label, ok := t[string(cell)]; ok {
		return label
	}
	label := Label(dataset.UnguardFormula(string(cell)))
	// "none" is as good a class as any.
	if IsMissing([]byte(label)) && !strings.EqualFold(label, "none") {
		label = ""
	}
	if t != nil && len(t) < 1<<12 {
		t[string(cell)] = label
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
