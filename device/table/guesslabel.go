package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A column of whole numbers may be labels if it has no more values than this.
const mostGuessedClasses = 64

// chooseLabel leaves at most one column with the label's role.
func (p *plan) chooseLabel(ctx context.Context, opts Options) (err error) {
	label := p.best(labelRole)
	switch {
	case opts.LabelColumn == "none":
		label = -1
	case opts.LabelColumn != "":
		if label, err = findColumn(opts.LabelColumn, p.header, p.width); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
	case label < 0 && p.unsure == nil && !p.wallClock && p.best(markerRole) < 0:
		if label, err = p.guessLabel(ctx, opts); err != nil {
			return err
		}
		if label >= 0 && !p.columns[label].text {
			opts.Warnf("%s: taking %s as the labels (--label-column none if it is data)", p.path, p.columnName(label))
		}
	}
	for _, c := range p.all(labelRole) {
		p.columns[c].role = ignoredRole
	}
	if label >= 0 {
		p.columns[label].role = labelRole
	}
	return nil
}

// guessLabel returns a column of a few words or, at either end of the table, of a
// few whole numbers. It returns -1 if there is none.
func (p *plan) guessLabel(ctx context.Context, opts Options) (int, error) {
	for _, c := range slices.Backward(p.all(ignoredRole)) {
		if p.columns[c].text && p.distinct(c) <= max(3, len(p.sample)/2) && !slices.Contains(words(p.columns[c].name), "date") {
			return c, nil
		}
	}
	measured := p.all(valueRole, auxRole)
	if len(measured) < 2 || len(measured) == opts.Width {
		return -1, nil
	}
	picked, _ := Pick(opts.Channels, p.columnNames(), p.width) // pick reports the error
	for _, c := range []int{measured[len(measured)-1], measured[0]} {
		if slices.Contains(picked, c) || !p.couldBeLabels(c, measured) {
			continue
		}
		if varies, err := p.takesFewValues(ctx, c); varies || err != nil {
			return c, err
		}
	}
	return -1, nil
}

func (p *plan) couldBeLabels(c int, measured []int) bool {
	name := p.columns[c].name
	if p.columns[c].role != valueRole || isElectrode(name) || isNumberedChannel(name) || p.columns[c].unit != "" {
		return false
	}
	// f13 after f12 is one more feature.
	neighbour := p.columns[measured[max(0, min(len(measured)-2, slices.Index(measured, c)+1))]].name
	if stem := strings.TrimRight(name, "0123456789"); stem != "" && stem != name && strings.HasPrefix(neighbour, stem) {
		return false
	}
	if slices.ContainsFunc(p.numbers(c), isFraction) || p.distinct(c) > min(mostGuessedClasses, len(p.sample)/4) {
		return false
	}
	// Beside a signal, a column that jumps about is a quiet channel.
	if p.changesOften(c) {
		return !p.smoothDown(measured, -1)
	}
	return true
}

// takesFewValues reads on until a column has shown a second value, since a table
// sorted by class opens with only one.
func (p *plan) takesFewValues(ctx context.Context, c int) (bool, error) {
	r, err := p.openRows()
	if err != nil {
		return false, err
	}
	defer r.close()
	var seen []float64
	for left := sampleRows; left > 0 && ctx.Err() == nil; {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
		value, err := p.notation.parse(cells[c])
		if err == nil && !math.IsNaN(value) && !slices.Contains(seen, value) {
			if seen = append(seen, value); isFraction(value) || math.Abs(value) > 1000 || len(seen) > mostGuessedClasses {
				return false, nil
			}
		}
		if len(seen) > 1 {
			left--
		}
	}
	return len(seen) > 1, ctx.Err()
}
