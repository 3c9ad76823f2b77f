package edf

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// The separators of a time-stamped annotation list (TAL).
const (
	textEnd       = 0x14
	durationStart = 0x15
)

// parseTALs passes each text in one record's annotation bytes to visit, empty
// ones too, and reports whether it understood everything.
func parseTALs(data []byte, visit func(onset, duration float64, text []byte)) (sound bool) {
	sound = true
	for data = bytes.TrimRight(data, "\x00"); len(data) > 0; {
		var list []byte
		if list, data, _ = bytes.Cut(data, []byte{0}); len(list) > 0 && !parseTAL(list, visit) {
			sound = false
		}
	}
	return sound
}

func parseTAL(list []byte, visit func(onset, duration float64, text []byte)) bool {
	stamp, rest, _ := bytes.Cut(list, []byte{textEnd})
	onset, duration, ok := parseStamp(stamp)
	if !ok {
		return false
	}
	for len(rest) > 0 {
		var text []byte
		text, rest, _ = bytes.Cut(rest, []byte{textEnd})
		visit(onset, duration, text)
		// Nihon Kohden leaves out the zero that ends the time-keeping list.
		if next, after, _ := bytes.Cut(rest, []byte{textEnd}); len(text) == 0 && len(after) > 0 {
			if o, d, ok := parseStamp(next); ok {
				onset, duration, rest = o, d, after
			}
		}
	}
	return true
}

func parseStamp(stamp []byte) (onset, duration float64, ok bool) {
	if len(stamp) == 0 || stamp[0] != '+' && stamp[0] != '-' {
		return 0, 0, false
	}
	from, length, _ := bytes.Cut(stamp, []byte{durationStart})
	onset, err := strconv.ParseFloat(string(from), 64)
	if err == nil && len(length) > 0 {
		duration, err = strconv.ParseFloat(string(length), 64)
	}
	return onset, duration, err == nil && math.Abs(onset) <= maxSeconds && duration >= 0 && duration <= maxSeconds
}

// Times are written as whole ticks of 100 ns, to which EDFlib checks that one
// record starts where the last ended.
const ticksPerSecond = 10_000_000

func ticks(seconds float64) int64 { return int64(math.Round(seconds * ticksPerSecond)) }

// maxStampSize is the most bytes that a TAL takes beside its text.
const maxStampSize = 2*len("+10000000000.0000000") + 3

func appendTAL(dst []byte, onset, duration int64, text string) []byte {
	sign := byte('+')
	if onset < 0 {
		sign, onset = '-', -onset
	}
	dst = appendTicks(append(dst, sign), onset)
	if duration > 0 {
		dst = appendTicks(append(dst, durationStart), duration)
	}
	return append(append(append(dst, textEnd), text...), textEnd, 0)
}

func appendTicks(dst []byte, t int64) []byte {
	dst = strconv.AppendInt(dst, t/ticksPerSecond, 10)
	if t%ticksPerSecond == 0 {
		return dst
	}
	// A leading 1 keeps the fraction's zeros, and then becomes the point.
	point := len(dst)
	dst = strconv.AppendInt(dst, ticksPerSecond+t%ticksPerSecond, 10)
	dst[point] = '.'
	return bytes.TrimRight(dst, "0")
}

// cleanText makes text valid UTF-8 that cannot end or forge a TAL. Line breaks
// go too, although the format allows them, since MNE drops such annotations.
func cleanText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
