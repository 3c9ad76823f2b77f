package schema

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

const (
	// ShortestRun is the fewest rows, on average, for which a label must hold to cover any window.
	ShortestRun = 8
	// mostCodes is the most values that a column of labels or flags is guessed to have.
	mostCodes = 64
	// fewestJudged is the fewest values from which a clock or a flag is recognised.
	fewestJudged = 16
)

// checkRoles corrects the roles that headings gave by the columns' values, and finds
// the counters, clocks and identifiers among those that have none.
func (s *Schema) checkRoles() {
	timed := slices.ContainsFunc(s.All(Clock), func(c int) bool { return isSteady(s.Numbers(c)) })
	for c := range s.Columns {
		col := &s.Columns[c]
		if col.Text {
			s.checkText(c)
		} else if role := s.numericRole(c, timed); role != col.Role {
			col.Role, col.Rank = role, deviceCounterRank
			if s.isPandasIndex(c) {
				col.Rank = lastRank
			}
			timed = timed || role == Clock
		}
	}
	// Where there is nothing else, "y" or "sample" is the signal.
	if last := &s.Columns[s.Width-1]; s.Width <= 2 && s.All(Value) == nil && !last.Text && last.Role != Clock {
		last.Role = Value
	}
}

func (s *Schema) isPandasIndex(c int) bool { return c == 0 && s.Header != nil && s.Header[0] == "" }

func (s *Schema) checkText(c int) {
	col := &s.Columns[c]
	measured := col.Role == Value || col.Role == Aux
	switch {
	case (measured || col.Role == Clock) && cell.IsTime([]byte(s.Sample[len(s.Sample)/2][c])):
		col.Role, col.Rank = Clock, lastRank
	case col.Role == Counter, measured && c == 0 && isNumeral(col.Name) && s.distinct(c) > len(s.Sample)/2:
		col.Role, col.Rank = Block, lastRank
	case measured, col.Role == Clock:
		col.Role = Ignored
	}
}

// numericRole is the role of a column of numbers. If timed, the sheet has a clock already.
func (s *Schema) numericRole(c int, timed bool) Role {
	col, values := &s.Columns[c], s.Numbers(c)
	fractions := slices.ContainsFunc(values, stats.IsFraction)
	countsRows := timeline.Counts(values) && len(stats.Changes(values)) > len(values)*9/10
	switch col.Role {
	case ChannelName:
		return Value
	case Clock:
		if !isSteady(values) {
			return Aux
		}
	case Counter:
		// An index that has been shuffled still gives each row its own number.
		if !strings.HasPrefix(cell.Key(col.Name), "unnamed") && (fractions || !isSteady(values) && s.distinct(c) < len(values)) {
			return Value
		}
	case Subject, Recording, Block:
		if countsRows {
			return Counter
		} else if fractions && s.distinct(c) > len(values)/2 {
			return Value
		}
	case Label, Marker:
		if col.Rank == lastRank && !s.isCoded(c) {
			return Value
		} else if fractions && s.distinct(c) > mostCodes {
			return Aux
		}
	case Value, Aux:
		mayBeClock := c == 0 && !col.isChannel() || col.Role == Aux
		switch {
		case s.Width == 1 || col.isEEG() || col.occasional:
		case countsRows, s.isPandasIndex(c) && !fractions:
			return Counter
		case len(values) >= fewestJudged && UnixScale(values) != 0, !timed && mayBeClock && isTicking(values):
			return Clock
		case s.isPandasIndex(c):
			return Counter
		}
	}
	return col.Role
}

// isSteady reports whether values go one way far more often than the other.
func isSteady(values []float64) bool {
	up := stats.Share(stats.Changes(values), func(d float64) bool { return d > 0 })
	return min(up, 1-up) <= 0.2
}

// UnixScale returns the seconds in the unit of values that are Unix times, and otherwise 0.
func UnixScale(values []float64) float64 {
	if len(values) < 3 || values[len(values)-1] <= values[0] || !isSteady(values) {
		return 0
	}
	return cell.EpochScale(stats.Median(values))
}

// isTicking reports whether values rise evenly, be it only once for each packet of rows.
func isTicking(values []float64) bool {
	changes := stats.Changes(values)
	step := stats.Median(changes)
	return len(changes) >= fewestJudged-1 && slices.IsSorted(values) && !timeline.Counts(values) &&
		stats.Share(changes, func(d float64) bool { return stats.Near(d, step, 0.5) }) > 0.95
}

func (s *Schema) distinct(c int) int {
	seen := map[string]bool{}
	for _, row := range s.Sample {
		seen[row[c]] = true
	}
	return len(seen)
}

// isCoded reports whether a column's sampled values are a few whole numbers.
func (s *Schema) isCoded(c int) bool {
	return !slices.ContainsFunc(s.Numbers(c), stats.IsFraction) && s.distinct(c) <= mostCodes
}

// changesOften reports whether a column's sampled values come in runs too short
// to label a signal.
func (s *Schema) changesOften(c int) bool {
	changes := 0
	for i := 1; i < len(s.Sample); i++ {
		if s.Sample[i][c] != s.Sample[i-1][c] {
			changes++
		}
	}
	return changes > 1 && changes*ShortestRun > len(s.Sample)
}

// codes is what a column holds beyond the sample, which may show only one value or none.
type codes struct {
	// seen is nil once the column is known to hold measurements.
	seen      map[string]bool
	low, high float64
	// left counts down the rows that are read after the second value.
	left int
	last []byte
}

// fitStatusWord reports whether there are several codes, all of 16 bits and no sign.
func (k *codes) fitStatusWord() bool {
	return len(k.seen) > 1 && k.low >= 0 && k.high <= math.MaxUint16
}

// scanCodes reads on until each column has shown whether it holds a few codes. That
// is the whole sheet for one that never changes.
func (s *Schema) scanCodes(ctx context.Context, columns []int) error {
	open := slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return s.Columns[c].codes != nil })
	if len(open) == 0 {
		return nil
	}
	for _, c := range open {
		s.Columns[c].codes = &codes{seen: map[string]bool{}, left: sheet.SampleRows}
	}
	r, err := s.Sheet.Rows(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	for len(open) > 0 && r.Scan() {
		open = slices.DeleteFunc(open, func(c int) bool { return s.Columns[c].codes.add(r.Cells[c], s.Notation) })
	}
	return r.Err()
}

// add reports whether enough has been seen.
func (k *codes) add(text []byte, notation cell.Notation) bool {
	if !bytes.Equal(text, k.last) {
		k.last = append(k.last[:0], text...)
		value, err := notation.Parse(text)
		if err != nil || !math.IsNaN(value) {
			k.seen[cell.Label(string(text))], k.low, k.high = true, min(k.low, value), max(k.high, value)
			if stats.IsFraction(value) || len(k.seen) > mostCodes {
				k.seen = nil
			}
		}
	}
	if len(k.seen) > 1 {
		k.left--
	}
	return k.seen == nil || k.left == 0
}
