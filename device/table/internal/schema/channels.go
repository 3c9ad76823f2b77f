package schema

import (
	"context"
	"regexp"
	"slices"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// EEG strays from its middle by about 2e-5 in volts, and by 2e-2 in millivolts.
const widestInVolts = 5e-4

var endsInBrackets = regexp.MustCompile(`^(.+?) ?[(\[]([^()\[\]]+)[)\]]$`)

// settleExamples lets a marker column be the labels if there are no others, and
// otherwise a feature.
func (s *Schema) settleExamples(r Request) {
	if c := s.Best(Marker); c >= 0 && s.Best(Label) < 0 && s.Columns[c].Rewrite == nil && r.LabelColumn != "none" {
		s.Columns[c].Role = Label
	}
	for _, c := range s.All(Value, Aux, Marker) {
		switch col := &s.Columns[c]; {
		case col.empty && s.Rows == Features && len(s.Sample) >= fewestJudged, col.empty && isNumeral(col.Name):
			col.Role, col.why = Ignored, "empty in the first rows"
		case col.Role == Marker && !col.Text && !col.occasional && s.Rows == Features:
			col.Role = Aux
		}
	}
}

// settleSignal leaves the role of Value to channels alone.
func (s *Schema) settleSignal(ctx context.Context, r Request) error {
	for c := range s.Columns {
		col := &s.Columns[c]
		match := endsInBrackets.FindStringSubmatch(col.Name)
		switch {
		case col.Unit == "" && match != nil && (device.IsOtherUnit(match[2]) || match[2] == device.NoUnit):
			col.Name, col.Unit, col.Role = match[1], match[2], max(col.Role, Aux)
		case col.Role <= Aux && col.Unit == "" && marking.MatchString(col.Name) && s.isCoded(c) && !s.changesOften(c):
			col.Role, col.Rank = Marker, lastRank
		case col.Role == Block && col.Rank == lastRank && timeline.Counts(s.Numbers(c)): // "packet_id"
			col.Role, col.Rank = Counter, deviceCounterRank
		}
	}
	// As many names as columns leave no doubt about any of them.
	if values := s.All(Value); s.ColumnNames() != nil || len(r.Channels) != len(values) && len(r.Prefer) != len(values) {
		if err := s.setAsideOthers(ctx, values); err != nil {
			return err
		}
	}
	s.recogniseVolts(r)
	return nil
}

// setAsideOthers finds the counters, clocks, flags and unused columns among those that
// might be channels. If all are such, they are a signal after all.
func (s *Schema) setAsideOthers(ctx context.Context, values []int) error {
	doubtful := slices.DeleteFunc(slices.Clone(values), func(c int) bool {
		col := &s.Columns[c]
		rises := timeline.Counts(s.Numbers(c)) || !col.isChannel() && isTicking(s.Numbers(c))
		return !col.empty && (col.isEEG() || !col.occasional && !s.couldBeFlag(c) && !rises)
	})
	if len(doubtful) == len(values) {
		doubtful = slices.DeleteFunc(doubtful, func(c int) bool { return !s.Columns[c].empty })
	}
	if len(doubtful) == len(values) {
		return nil
	}
	if err := s.scanCodes(ctx, doubtful); err != nil {
		return err
	}
	sure := slices.DeleteFunc(values, func(c int) bool { _, found := slices.BinarySearch(doubtful, c); return found })
	for _, c := range doubtful {
		col := &s.Columns[c]
		codes, unnamed := col.codes.seen, isNumeral(col.Name)
		// An input that never changes is a dead channel.
		input := col.isChannel() || unnamed && sure[0] < c && c < sure[len(sure)-1]
		switch {
		case codes != nil && len(codes) == 0:
			col.Role, col.why = Ignored, "empty"
		case col.occasional && col.isChannel():
		case col.occasional && unnamed && codes != nil:
			col.Role, col.Rank = Marker, lastRank
		case col.occasional: // it would make gaps of all the other rows
			col.Role, col.why = Aux, "mostly empty"
		case timeline.Counts(s.Numbers(c)):
			col.Role, col.Rank = Counter, deviceCounterRank
		case !col.isChannel() && isTicking(s.Numbers(c)):
			col.Role, col.Rank = Clock, lastRank
		case codes != nil && (!input || col.codes.fitStatusWord()):
			col.Role, col.why = Aux, "a flag"
		}
	}
	return nil
}

// couldBeFlag tells a few codes from a quiet channel's few counts, which jump about.
func (s *Schema) couldBeFlag(c int) bool {
	return len(s.Sample) >= fewestJudged && s.isCoded(c) && (s.distinct(c) <= 2 || !s.changesOften(c))
}

// recogniseVolts finds a signal that states no unit and is far too small for
// microvolts, as are the arrays that MNE hands out.
func (s *Schema) recogniseVolts(r Request) {
	values := s.All(Value)
	spread := stats.MedianOf(values, func(c int) float64 { return stats.Spread(s.Numbers(c)) })
	if spread == 0 || spread > widestInVolts || slices.ContainsFunc(values, func(c int) bool { return s.Columns[c].Unit != "" }) {
		return
	}
	r.Warnf("%s: taking its values to be in volts, as they vary by only %.2g (a heading such as \"Cz (uV)\" states the unit)", s.Path, spread)
	for _, c := range values {
		s.Columns[c].Unit = "V"
	}
}
