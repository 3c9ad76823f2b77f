package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// mostStages is more than any scheme of sleep scoring has.
const mostStages = 16

var errNoEvents = errors.New("it has no column called onset or start, nor a sleep stage on each line; add a header, such as onset,duration,label")

// bareRows is what the rows that begin with a time show of a file of events without a header.
type bareRows struct {
	// above is the width of the last other row. One as wide as the rows is an unknown header.
	rows, above int
	// name is the column after the times, and named is set if that has held a word.
	name  int
	named bool
	// doubtful is set if the rows differ in shape, and uncounted unless they are numbered one by one.
	doubtful, uncounted bool
	// short is set if a second time cannot be an end, and varied if those are not all the same.
	short, varied bool
	first, second float64
}

func (b *bareRows) add(cells []string) {
	if len(cells) < 2 || !isValue(cells[0]) {
		b.above = len(cells)
		return
	}
	isName := func(text string) bool { return text != "" && !isValue(text) }
	name := min(2, len(cells)-1)
	if !isValue(cells[1]) {
		name = 1
	}
	first, _ := cell.Any.Parse([]byte(cells[0])) // a time of day counts as 0
	second, _ := cell.Any.Parse([]byte(cells[1]))
	b.named = b.named || isName(cells[name])
	headed := b.rows == 0 && b.above >= len(cells)
	b.doubtful = b.doubtful || headed || b.rows > 0 && name != b.name || slices.ContainsFunc(cells[name+1:], isName)
	b.uncounted = b.uncounted || b.rows > 0 && first != b.first+1
	b.short = b.short || second < first || cell.IsTime([]byte(cells[0])) != cell.IsTime([]byte(cells[1]))
	b.varied = b.varied || b.rows > 0 && cells[1] != "" && (second != b.second || second == 0)
	b.rows, b.name, b.first, b.second = b.rows+1, name, first, second
}

// header is nil if the rows could mean several things.
func (b *bareRows) header() []string {
	hasEnds := b.name == 2 && !b.short && (b.varied || b.rows == 1)
	switch {
	case b.doubtful, b.rows > 1 && !b.uncounted, !b.named && !hasEnds:
		return nil
	case b.name == 1:
		return []string{"onset", "label"}
	case hasEnds:
		return []string{"start", "end", "label"}
	}
	return []string{"onset", "duration", "label"}
}

// readBare reads a file that has no header, and says what its columns were taken for.
func (r *eventReader) readBare(ctx context.Context, path string, bare *bareRows) (assumed string, err error) {
	if r.opts.LabelColumn != "" {
		return "", fmt.Errorf("%s: Options.LabelColumn %s: %w", path, r.opts.LabelColumn, ErrNoColumn)
	}
	if bare.rows == 0 {
		return "", r.readStages(ctx, path)
	}
	header := bare.header()
	if header == nil {
		return "", fmt.Errorf("%s is not a table of events: %w", path, errNoEvents)
	}
	r.header, r.units, r.names = header, make([]string, len(header)), []int{bare.name}
	r.onset, r.duration, r.end = 0, slices.Index(header, "duration"), slices.Index(header, "end")
	return "its columns taken for " + strings.Join(header, ", "), sheet.Records(ctx, path, 0, func(cells []string, comment bool) error {
		// Audacity gives a label's frequencies a line of their own.
		if isTitle := r.rows == 0 && (len(cells) < 2 || !isValue(cells[0])); isTitle || cells[0] == `\` {
			return nil
		}
		return r.addRow(cells, comment)
	})
}

// readStages reads a stage, or a target's value, from each line.
func (r *eventReader) readStages(ctx context.Context, path string) error {
	r.onset, r.epoch, r.names = -1, -1, []int{0}
	stages := map[string]bool{}
	return sheet.Records(ctx, path, '\t', func(cells []string, comment bool) error {
		line := strings.Trim(strings.Join(cells, ";"), ",;")
		key := cell.Key(line)
		isHeading := slices.Contains(nameHeadings, key) || strings.HasPrefix(key, "hypnogram") || r.opts.Target != "" && key == cell.Key(r.opts.Target)
		if comment || line == "" || r.rows == 0 && isHeading {
			return nil
		}
		if r.opts.Target == "" {
			// A stage is one name or whole number, where a list of times has fractions.
			if stages[cell.Label(line)] = true; len(stages) > mostStages || strings.ContainsAny(cell.Label(line), ",;.") {
				return fmt.Errorf("not a table of events: %w", errNoEvents)
			}
		}
		return r.addRow([]string{line}, false)
	})
}
