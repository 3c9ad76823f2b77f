package dataset

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Select returns a table that has just the named columns, in that order. It is
// t itself if that has them so already, or if either side has no names, and
// then the order is taken as given. Letter case, spaces and the kind of punctuation count
// only where they tell two columns apart.
func (t *Table) Select(columns []string) (*Table, error) {
	if columns == nil || t.Columns == nil || slices.Equal(columns, t.Columns) {
		return t, nil
	}
	order, err := matchColumns(columns, t.Columns)
	if err != nil {
		return nil, err
	}
	selected := *t
	selected.Width, selected.Columns = len(columns), columns
	selected.X = make([]float32, 0, len(t.X)/t.Width*len(columns))
	for row := range slices.Chunk(t.X, t.Width) {
		for _, c := range order {
			selected.X = append(selected.X, row[c])
		}
	}
	return &selected, nil
}

// identifier spells a name as skl2onnx does those of its inputs.
func identifier(name string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, strings.TrimSpace(name)), "_")
}

// withoutUnit also drops a last word in brackets, as the reader of tables does a unit.
func withoutUnit(name string) string {
	name = identifier(name)
	open, closed := strings.CutSuffix(name, "_")
	if at := strings.LastIndexByte(open, '_'); closed && at >= 0 && at < len(open)-1 {
		return strings.TrimRight(open[:at], "_")
	}
	return name
}

func matchColumns(want, have []string) ([]int, error) {
	order, err := match(want, have, func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }, identifier, withoutUnit)
	missing := unmatched(want, order)
	if err != nil || missing == nil {
		return order, err
	}
	var spare []string
	for c, name := range have {
		if !slices.Contains(order, c) {
			spare = append(spare, name)
		}
	}
	problem := "it lacks " + list(missing)
	if spare != nil {
		problem += ", and has " + list(spare)
	}
	return nil, errors.New(problem)
}
