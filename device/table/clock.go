package table

import (
	"bytes"
	"math"
	"time"
)

const (
	day = 24 * 3600
	// Times without a unit are seconds if they step by less than this.
	longestBareStep = 0.1
	// Spreadsheets count days from 30 December 1899.
	spreadsheetEpochDays = 25569
)

// looksLikeClock reports whether a cell ends in a time of day.
func looksLikeClock(cell []byte) bool {
	_, ok := timeOfDay(cell)
	return ok
}

// timeOfDay reads the seconds in "12:00:53.329" or "03:58.2", after any date and
// before any zone. Dates are left alone, since their order cannot be known.
func timeOfDay(cell []byte) (float64, bool) {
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
	for end < len(cell) && (cell[end]-'0' <= 9 || cell[end] == ':' || cell[end] == '.' || cell[end] == ',') {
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
	if hasPrefixFold(suffix, "am") || hasPrefixFold(suffix, "pm") {
		seconds = math.Mod(seconds, day/2)
		if hasPrefixFold(suffix, "pm") {
			seconds += day / 2
		}
	}
	return seconds, true
}

// epochScale returns the seconds in the unit of a Unix time from 2000 to 2100, or
// 0 if the value is none.
func epochScale(value float64) float64 {
	for _, scale := range []float64{1, 1e-3, 1e-6, 1e-9} {
		if seconds := value * scale; seconds > 946684800 && seconds < 4102444800 {
			return scale
		}
	}
	return 0
}

// A clock turns the cells of a time column into seconds that do not wrap.
type clock struct {
	column   int
	notation notation
	text     bool
	// scale is the seconds in the column's unit. Unless sure, it is only assumed.
	scale float64
	sure  bool

	last, carried float64
}

func (p *plan) newClock() *clock {
	c := p.best(clockRole)
	if c < 0 {
		return nil
	}
	col, values := p.columns[c], p.numbers(c)
	k := &clock{column: c, notation: p.notation, text: col.text, scale: 1, sure: true}
	if col.text {
		return k
	}
	middle, step := median(values, identity), median(differences(values), identity)
	switch stated := max(clockScale(col.unit), clockScale(col.name)); {
	case stated != 0:
		k.scale = stated
	case epochScale(middle) != 0:
		k.scale = epochScale(middle)
	case p.format == string(XLSX) && step > 0 && step < 1e-6:
		k.scale = day
	default:
		k.sure = step < longestBareStep
	}
	return k
}

// read returns NaN for a cell that is empty.
func (k *clock) read(cell []byte) (float64, error) {
	if !k.text {
		value, err := k.notation.parse(cell)
		return value * k.scale, err
	}
	seconds, ok := timeOfDay(cell)
	if !ok && isMissing(bytes.TrimSpace(cell)) {
		return math.NaN(), nil
	} else if !ok {
		return 0, errNotTime
	}
	if k.last-seconds > day/2 {
		k.carried += day
	} else if k.last < 3600 && k.last-seconds > 3500 {
		k.carried += 3600 // Excel shows minutes and seconds only
	}
	k.last = seconds
	return seconds + k.carried, nil
}

// date returns the wall-clock time in a cell, or zero if it has none.
func (k *clock) date(cell []byte) time.Time {
	if k.text {
		for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime} {
			if when, err := time.ParseInLocation(layout, string(bytes.TrimSpace(cell)), time.Local); err == nil {
				return when
			}
		}
		return time.Time{}
	}
	seconds, _ := k.read(cell) // an unreadable time has been reported already
	if k.scale == day {
		seconds -= spreadsheetEpochDays * day
	}
	if epochScale(seconds) != 1 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// sampledRate is a rough rate from the sampled times, if their unit is known.
func (p *plan) sampledRate() (float64, bool) {
	k := p.newClock()
	if k == nil || !k.sure {
		return 0, false
	}
	var times []float64
	for _, row := range p.sample {
		if t, err := k.read([]byte(row[k.column])); err == nil && !math.IsNaN(t) {
			times = append(times, t)
		}
	}
	period := roughPeriod(times)
	return 1 / period, period > 0
}
