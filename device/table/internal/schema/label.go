package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// largestClass bounds the numbers that are guessed to be labels.
const largestClass = 1000

// chooseLabel leaves at most one column with the role of Label. In a regression it
// holds the target.
func (s *Schema) chooseLabel(ctx context.Context, r Request) (err error) {
	label := s.Best(Label)
	// Of those that only mention a label, the last is the likeliest.
	if all := s.All(Label); label >= 0 && s.Columns[label].Rank == lastRank {
		label = all[len(all)-1]
	}
	switch {
	case r.Target != "":
		label, err = FindColumn("Options.Target", r.Target, s.Header, s.Width)
	case r.LabelColumn == "none":
		label = -1
	case r.LabelColumn != "":
		label, err = FindColumn("Options.LabelColumn", r.LabelColumn, s.Header, s.Width)
	case label < 0 && s.Unsure == nil && !s.WallClock && s.Best(Marker) < 0:
		if label, err = s.guessLabel(ctx, r); err != nil {
			return err
		}
		s.GuessedLabel = label >= 0
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	for _, c := range s.All(Label) {
		switch col := &s.Columns[c]; {
		case c == label:
		case col.Text, s.isCoded(c) && !slices.Contains(vagueLabels, cell.Key(col.Name)):
			col.Role, col.why = Ignored, "other labels"
		default:
			col.Role = Aux
		}
	}
	if label >= 0 {
		s.Columns[label].Role = Label
	}
	return nil
}

// guessLabel returns a column of a few words or, at either end of the table, of a
// few whole numbers. It returns -1 if there is none.
func (s *Schema) guessLabel(ctx context.Context, r Request) (int, error) {
	for _, c := range slices.Backward(s.All(Ignored)) {
		if col := &s.Columns[c]; col.Text && s.distinct(c) <= max(3, len(s.Sample)/2) && !slices.Contains(cell.Words(col.Name), "date") {
			return c, nil
		}
	}
	measured := s.All(Value, Aux)
	if len(measured) < 2 || len(measured) == r.Width {
		return -1, nil
	}
	picked, _ := Pick(r.Channels, s.ColumnNames(), s.Width) // pick reports the error
	ends := slices.DeleteFunc([]int{measured[len(measured)-1], measured[0]}, func(c int) bool {
		return slices.Contains(picked, c) || !s.couldBeLabels(c, measured)
	})
	for i, c := range ends {
		// A table that is sorted by class opens with only one.
		if err := s.scanCodes(ctx, ends[i:][:1]); err != nil {
			return -1, err
		}
		if k := s.Columns[c].codes; len(k.seen) > 1 && max(k.high, -k.low) <= largestClass {
			return c, nil
		}
	}
	return -1, nil
}

func (s *Schema) couldBeLabels(c int, measured []int) bool {
	col := &s.Columns[c]
	headedAsOther := col.Role != Value || col.isChannel() || col.Unit != ""
	if headedAsOther || !s.isCoded(c) || s.distinct(c) > len(s.Sample)/4 {
		return false
	}
	// f13 after f12 is one more feature.
	neighbour := s.Columns[measured[max(0, min(len(measured)-2, slices.Index(measured, c)+1))]].Name
	if stem := strings.TrimRight(col.Name, "0123456789"); stem != "" && stem != col.Name && strings.HasPrefix(neighbour, stem) {
		return false
	}
	// Beside a signal, a column that counts numbers its packets, and one that jumps about is a quiet channel.
	others := slices.DeleteFunc(slices.Clone(measured), func(other int) bool { return other == c })
	if timeline.Counts(s.Numbers(c)) && (s.Best(Clock) >= 0 || s.namesChannels(others)) {
		return false
	}
	return !s.changesOften(c) || !s.smoothDown(measured, -1)
}
