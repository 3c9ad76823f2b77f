package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// pick settles the channels or features.
func (s *Schema) pick(r Request) error {
	if s.Picks = s.All(Value); s.Rows == Features {
		s.Picks = s.All(Value, Aux)
	} else if s.Picks == nil {
		s.Picks = slices.DeleteFunc(s.All(Aux), func(c int) bool { return s.Columns[c].Unit == "" })
	}
	names := s.ColumnNames()
	switch {
	case len(r.Channels) > 0 && s.Rows == Windows:
		return errors.New("each row is a window of one channel, so Options.Channels does not apply")
	case len(r.Channels) > 0:
		picks, err := Pick(r.Channels, names, s.Width)
		namesEach := names == nil && len(r.Channels) == len(s.Picks) && !isNumeral(r.Channels[0])
		if err != nil && namesEach && s.Unsure == nil {
			s.Names = r.Channels
			return nil
		} else if err != nil {
			return err
		}
		s.Picks, s.Unsure = picks, nil
	case s.Inputs && s.preferInputs(r.Prefer):
		return nil
	case names == nil && r.Width > len(s.Picks) && r.Width == len(s.All(Value, Aux, Counter, Clock)):
		s.Picks = s.All(Value, Aux, Counter, Clock) // the model was made with them
	case len(r.Prefer) > 0 && names != nil && s.Rows != Windows:
		// A model gets the columns that it was made from, even one that would now be
		// left out. But times or labels must not answer to a channel's name.
		offered := slices.Clone(names)
		for _, c := range s.All(Label, Clock) {
			if s.Rows == Samples || s.Columns[c].Role == Label && len(s.Picks) >= len(r.Prefer) {
				offered[c] = ""
			}
		}
		if picks, err := dataset.MatchChannels(r.Prefer, offered); err == nil {
			s.Picks = picks
		}
	}
	for _, c := range s.Picks {
		if names == nil || names[c] == "" {
			s.Names = nil
			break
		}
		s.Names = append(s.Names, names[c])
	}
	return nil
}

func (s *Schema) checkPicks() error {
	if len(s.Picks) == 0 {
		return fmt.Errorf("%s %w: no column of it looks like a signal or a feature (Options.Channels picks columns)", s.Path, sheet.ErrNoData)
	}
	if s.Rows == Samples && len(s.Picks) > device.MaxChannels {
		return fmt.Errorf("%s has %d channels, and the limit is %d; if each row is an example, give Options.Rows windows or Options.Rows features, and if it is a channel, transpose the table",
			s.Path, len(s.Picks), device.MaxChannels)
	}
	return nil
}

// preferInputs picks a board's inputs by the names that they have live: ch1 is the
// first, even where the file counts from 0.
func (s *Schema) preferInputs(names []string) bool {
	var picks []int
	for _, name := range names {
		number, ok := cell.Digits([]byte(strings.TrimPrefix(name, "ch")))
		if !ok || number < 1 || number > len(s.Picks) {
			return false
		}
		picks = append(picks, s.Picks[number-1])
	}
	if picks != nil {
		s.Picks, s.Names = picks, names
	}
	return picks != nil
}

// Pick returns the indices among count columns or signals of those that the
// user asked for: by name, or else by number from 1 or by a range such as "2-9".
// Names may be nil.
func Pick(asked, names []string, count int) ([]int, error) {
	var picks []int
	allNumbers := true
	for _, item := range asked {
		low, high, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			high = low
		}
		first, ok1 := cell.Digits([]byte(low))
		last, ok2 := cell.Digits([]byte(high))
		if allNumbers = ok1 && ok2 && !slices.Contains(names, item); !allNumbers {
			break
		}
		if first < 1 || last < first || last > count {
			return nil, fmt.Errorf("Options.Channels %s: the numbers run from 1 to %d", item, count)
		}
		for c := first - 1; c < last; c++ {
			if slices.Contains(picks, c) {
				return nil, fmt.Errorf("Options.Channels names number %d twice", c+1)
			}
			picks = append(picks, c)
		}
	}
	switch {
	case allNumbers:
		return picks, nil
	case names == nil:
		return nil, fmt.Errorf("its %d columns have no names, so Options.Channels takes their numbers, as in 2-9, or one name for each channel", count)
	}
	return dataset.MatchChannels(asked, names)
}

// ErrNoColumn is wrapped by the error for a column that was asked for and is not there.
var ErrNoColumn = errors.New("there is no such column")

// FindColumn resolves what an option asks for: a column's name, its number from 1,
// "first" or "last".
func FindColumn(option, asked string, header []string, width int) (int, error) {
	for _, same := range []func(string) bool{
		func(heading string) bool { return heading == asked },
		func(heading string) bool { return cell.Key(heading) == cell.Key(asked) },
		func(heading string) bool { name, _ := cell.CutUnit(heading); return cell.Key(name) == cell.Key(asked) },
	} {
		if c := slices.IndexFunc(header, same); c >= 0 {
			return c, nil
		}
	}
	switch n, err := strconv.Atoi(asked); {
	case asked == "first":
		return 0, nil
	case asked == "last":
		return width - 1, nil
	case err == nil && n >= 1 && n <= width:
		return n - 1, nil
	case header != nil && width <= 12:
		return 0, fmt.Errorf("%s %s: %w among %.40q", option, asked, ErrNoColumn, header)
	}
	return 0, fmt.Errorf("%s %s: %w among the %d", option, asked, ErrNoColumn, width)
}
