// Package cell reads what one cell of a table holds: a number, a time of day, a
// label or a heading, as programs, people and spreadsheets spell them.
package cell

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	errNotNumber = errors.New("is not a number")
	errAmbiguous = errors.New("could hold a decimal mark or a thousands separator; save the file without separators")
)

// A Notation records which decimal marks a file has been seen to use. It settles
// numbers such as 1,234 and 1.234; all others mean the same in any file.
type Notation struct {
	point, comma bool
	// wary is set where neither has been seen, and the point may separate thousands.
	wary bool
}

var (
	// Any takes either mark for a decimal one.
	Any = Notation{point: true, comma: true}
	// Point is the notation of programs.
	Point = Notation{point: true}
)

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
	1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30,
}

// Parse reads a cell. A missing or infinite value is NaN.
func (n Notation) Parse(cell []byte) (float64, error) {
	mark := byte('.')
	if n.wary {
		mark = 0
	} else if n.comma && !n.point {
		mark = ','
	}
	if value, ok := parsePlain(cell, mark); ok {
		return value, nil
	}
	return n.parseSpelled(cell)
}

// IsPlain reports whether text is a number as any program reads it.
func IsPlain(text string) bool {
	_, plain := parsePlain([]byte(text), '.')
	return plain
}

// parsePlain reads nearly every number that a program writes, to within two
// units in the last place of a float64.
func parsePlain(cell []byte, mark byte) (float64, bool) {
	for len(cell) > 0 && cell[0] == ' ' {
		cell = cell[1:]
	}
	if len(cell) == 0 {
		return 0, false
	}
	// The sign of a sample is a coin toss, so it is taken without a branch.
	minus := 0
	if cell[0] == '-' {
		minus = 1
	}
	var mantissa uint64
	i := minus
	for ; i < len(cell) && cell[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(cell[i]-'0')
	}
	digits, exponent := i-minus, 0
	if i < len(cell) && cell[i] == mark {
		first := i + 1
		for i = first; i < len(cell) && cell[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(cell[i]-'0')
		}
		digits, exponent = digits+i-first, first-i
	}
	if i < len(cell) {
		power, ok := parseExponent(cell[i:])
		if !ok {
			return 0, false
		}
		exponent += power
	}
	if digits == 0 || digits > 19 || max(exponent, -exponent) >= len(powersOfTen) {
		return 0, false
	}
	value := float64(mantissa>>32)*(1<<32) + float64(uint32(mantissa))
	if exponent > 0 {
		value *= powersOfTen[exponent]
	} else {
		value /= powersOfTen[-exponent]
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(minus)<<63), true
}

func parseExponent(text []byte) (int, bool) {
	if len(text) < 2 || len(text) > 5 || text[0]|0x20 != 'e' {
		return 0, false
	}
	sign, digits := 1, text[1:]
	if digits[0] == '-' {
		sign = -1
	}
	if digits[0] == '-' || digits[0] == '+' {
		digits = digits[1:]
	}
	power, ok := Digits(digits)
	return sign * power, ok
}

// Digits reads an unsigned integer of up to nine digits.
func Digits(text []byte) (int, bool) {
	n := 0
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return n, len(text) > 0 && len(text) <= 9
}

// parseSpelled reads the numbers that people and spreadsheets write.
func (n Notation) parseSpelled(cell []byte) (float64, error) {
	cell = bytes.TrimSpace(cell)
	if IsMissing(cell) {
		return math.NaN(), nil
	}
	if len(cell) > 400 || bytes.ContainsAny(cell, "xX_:") {
		return 0, errNotNumber
	}
	text := strings.Replace(strings.TrimPrefix(width.Fold.String(string(cell)), "'"), "−", "-", 1)
	if digits, found := strings.CutSuffix(text, "-"); found {
		text = "-" + digits
	}
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text = "-" + text[1:len(text)-1]
	}
	mark, sure := decimalMark(text)
	switch {
	case sure:
	case n.wary, mark == ',' && !n.comma && !n.point:
		return 0, errAmbiguous
	case mark == ',' && !n.comma, mark == '.' && n.comma && !n.point:
		mark = 0
	}
	whole, fraction := text, ""
	if i := strings.LastIndexByte(text, mark); mark != 0 && i >= 0 {
		whole, fraction = text[:i], "."+text[i+1:]
	}
	value, err := strconv.ParseFloat(ungroup(whole)+fraction, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, errNotNumber
	}
	if math.IsInf(value, 0) {
		return math.NaN(), nil
	}
	return value, nil
}

// decimalMark returns the decimal mark of a number, or 0 if it has none. It is
// not sure of a mark that might separate thousands.
func decimalMark(text string) (mark byte, sure bool) {
	i := strings.LastIndexAny(text, ".,")
	if i < 0 || strings.IndexByte(text, text[i]) < i {
		return 0, true
	}
	whole := strings.TrimLeft(text[:i], "+-")
	_, few := Digits([]byte(whole))
	_, three := Digits([]byte(text[i+1:]))
	return text[i], !few || len(whole) > 3 || whole[0] == '0' || !three || len(text)-i != 4
}

// ungroup removes thousands separators, if they are all in their places.
func ungroup(whole string) string {
	for _, separator := range [...]string{",", ".", " ", "'", "’", "\u00a0", "\u202f"} {
		if !strings.Contains(whole, separator) {
			continue
		}
		groups := strings.Split(whole, separator)
		if first := len(strings.TrimLeft(groups[0], "+-")); first < 1 || first > 3 {
			return whole
		}
		for _, group := range groups[1:] {
			if len(group) != 3 {
				return whole
			}
		}
		return strings.Join(groups, "")
	}
	return whole
}

// LearnNotation finds the decimal marks that the cells show beyond doubt.
func LearnNotation(rows [][]string, delimiter byte) (n Notation) {
	var small, large, doubtful int
	var doubt byte
	for _, row := range rows {
		for _, cell := range row {
			mark, sure := decimalMark(cell)
			switch {
			case !IsNumber([]byte(cell)):
			case !sure:
				doubtful, doubt = doubtful+1, mark
			case mark != 0:
				n.point, n.comma = n.point || mark == '.', n.comma || mark == ','
			case len(strings.TrimLeft(cell, "+-")) > 3:
				large++
			default:
				small++
			}
		}
	}
	markedFromThousand := doubtful > 0 && large == 0 && small > 4*doubtful
	switch {
	case n.point || n.comma:
		return n
	case markedFromThousand && (doubt == ',' || delimiter == ';'):
		// Whole numbers that take a mark only from 1000 up have it for the thousands.
		return Notation{point: doubt == ',', comma: doubt == '.'}
	}
	return Notation{wary: delimiter == ';'}
}

// IsMissing reports whether a trimmed cell is one of the ways to write "no value".
func IsMissing(cell []byte) bool {
	for _, word := range [...]string{
		"", "nan", "-nan", "na", "n/a", "null", "none", "?", "-", "–", "—", "<na>",
		"#n/a", "#num!", "#value!", "#div/0!", "#ref!",
	} {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return true
		}
	}
	return false
}

// IsNumber reports whether a cell holds a number in any notation.
func IsNumber(cell []byte) bool {
	value, err := Any.Parse(cell)
	return err == nil && !math.IsNaN(value)
}

// Finite32 narrows a value, and reports whether the result is a finite number.
func Finite32(value float64) (float32, bool) {
	narrow := float32(value)
	return narrow, narrow-narrow == 0
}

// IsBlank reports whether a cell holds nothing but spaces.
func IsBlank(cell []byte) bool { return len(cell) == 0 || len(bytes.TrimSpace(cell)) == 0 }
