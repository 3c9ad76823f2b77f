package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Select returns a table that has just the named columns, in that order. It is
// t itself if that has them so already, or if either side has no names, and
// then the order is taken as given. Letter case and spaces around a name count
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

// matchColumns returns the index in have of each name in want. A name that
// repeats is matched in order.
func matchColumns(want, have []string) ([]int, error) {
	order, taken := slices.Repeat([]int{-1}, len(want)), make([]bool, len(have))
	exact := func(name string) string { return name }
	loose := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	for _, key := range []func(string) string{exact, loose} {
		free := map[string][]int{}
		for c, name := range have {
			if !taken[c] {
				free[key(name)] = append(free[key(name)], c)
			}
		}
		for i, name := range want {
			if found := free[key(name)]; order[i] < 0 && len(found) > 0 && have[found[0]] == have[found[len(found)-1]] {
				order[i], taken[found[0]], free[key(name)] = found[0], true, found[1:]
			}
		}
	}
	if !slices.Contains(order, -1) {
		return order, nil
	}
	problem := "it lacks " + someOf(want, func(i int) bool { return order[i] < 0 })
	if slices.Contains(taken, false) {
		problem += ", and has " + someOf(have, func(c int) bool { return !taken[c] })
	}
	return nil, errors.New(problem)
}

// someOf quotes the first few of the names that are chosen.
func someOf(names []string, chosen func(i int) bool) string {
	const shown = 8
	var quoted []string
	for i, name := range names {
		if chosen(i) {
			quoted = append(quoted, fmt.Sprintf("%q", name))
		}
	}
	if len(quoted) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted[:shown], ", "), len(quoted)-shown)
	}
	return strings.Join(quoted, ", ")
}
