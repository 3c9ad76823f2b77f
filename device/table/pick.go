package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// pick settles the channels or features.
func (p *plan) pick(opts Options) error {
	if p.picks == nil && p.rows == Samples {
		p.picks = p.all(valueRole)
	} else if p.picks == nil {
		p.picks = p.all(valueRole, auxRole)
	}
	names := p.columnNames()
	switch {
	case len(opts.Channels) > 0 && p.rows != Windows:
		picks, err := Pick(opts.Channels, names, p.width)
		if err != nil && names == nil && len(opts.Channels) == len(p.picks) && p.unsure == nil && !isNumeral(opts.Channels[0]) {
			p.names = opts.Channels
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
		p.picks, p.unsure = picks, nil
	case p.inputs && p.preferInputs(opts.Prefer):
		return nil
	case len(opts.Prefer) > 0 && names != nil && p.rows == Samples:
		// A column of times or labels must not answer to a channel's name.
		offered := slices.Clone(names)
		for c, col := range p.columns {
			if col.role != valueRole && col.role != auxRole {
				offered[c] = ""
			}
		}
		if picks, err := dataset.MatchChannels(opts.Prefer, offered); err == nil {
			p.picks = picks
		}
	}
	if len(p.picks) == 0 {
		return fmt.Errorf("%s %w: no column of it looks like a signal or a feature (--channels picks columns)", p.path, ErrNoData)
	}
	if p.rows == Samples && len(p.picks) > device.MaxChannels {
		return fmt.Errorf("%s has %d channels, and the limit is %d; if each row is an example, give --rows windows or --rows features, and if it is a channel, transpose the table",
			p.path, len(p.picks), device.MaxChannels)
	}
	for _, c := range p.picks {
		if names == nil || names[c] == "" {
			p.names = nil
			break
		}
		p.names = append(p.names, names[c])
	}
	return nil
}

// preferInputs picks a board's inputs by the names that they have live: ch1 is the
// first, even where the file counts from 0.
func (p *plan) preferInputs(names []string) bool {
	var picks []int
	for _, name := range names {
		number, ok := parseDigits([]byte(strings.TrimPrefix(name, "ch")))
		if !ok || number < 1 || number > len(p.picks) {
			return false
		}
		picks = append(picks, p.picks[number-1])
	}
	if picks != nil {
		p.picks, p.names = picks, names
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
		first, ok1 := parseDigits([]byte(low))
		last, ok2 := parseDigits([]byte(high))
		if allNumbers = ok1 && ok2 && !slices.Contains(names, item); !allNumbers {
			break
		}
		if first < 1 || last < first || last > count {
			return nil, fmt.Errorf("--channels %s: the numbers run from 1 to %d", item, count)
		}
		for c := first - 1; c < last; c++ {
			if slices.Contains(picks, c) {
				return nil, fmt.Errorf("--channels names number %d twice", c+1)
			}
			picks = append(picks, c)
		}
	}
	switch {
	case allNumbers:
		return picks, nil
	case names == nil:
		return nil, fmt.Errorf("its %d columns have no names, so --channels takes their numbers, as in 2-9, or one name for each channel", count)
	}
	return dataset.MatchChannels(asked, names)
}

// findColumn resolves a column's name, its number from 1, "first" or "last".
func findColumn(asked string, header []string, width int) (int, error) {
	if c := slices.IndexFunc(header, func(name string) bool { return key(name) == key(asked) }); c >= 0 {
		return c, nil
	}
	switch n, err := strconv.Atoi(asked); {
	case asked == "first":
		return 0, nil
	case asked == "last":
		return width - 1, nil
	case err == nil && n >= 1 && n <= width:
		return n - 1, nil
	}
	return 0, fmt.Errorf("--label-column %s: there is no such column among the %d", asked, width)
}
