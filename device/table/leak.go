package table

import (
	"cmp"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// The number of rows from which a column is judged to decide the label. With fewer
// for each class, chance could do it.
const (
	mostLeakRows     = 1024
	fewestLeakRows   = 32
	fewestLeakRepeat = 4
)

// decidingColumns returns the numbers of those columns from which alone each row's
// class can be told.
func (m *Matrix) decidingColumns(numbers []int) (deciding []int) {
	type point struct {
		value float32
		class int
	}
	// A prime stride visits rows all over the table, in step with no pattern of labels.
	const stride = 1_000_003
	var rows []int
	counts := make([]int, len(m.Classes))
	for i := range min(m.Rows(), mostLeakRows) {
		if row := int(int64(i) * stride % int64(m.Rows())); m.Classes != nil && m.Y[row] != dataset.Unlabelled {
			rows = append(rows, row)
			counts[m.Y[row]]++
		}
	}
	counts = slices.DeleteFunc(counts, func(n int) bool { return n == 0 })
	if len(rows) < fewestLeakRows || len(rows)-slices.Max(counts) < fewestLeakRows/4 {
		return nil
	}
	points := make([]point, len(rows))
	for c, number := range numbers {
		for i, row := range rows {
			points[i] = point{m.X[row*m.Width+c], m.Y[row]}
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.value, b.value) })
		values, stretches, mixed := 1, 1, false
		for i, p := range points[1:] {
			sameValue, sameClass := cmp.Compare(p.value, points[i].value) == 0, p.class == points[i].class
			if mixed = mixed || sameValue && !sameClass; !sameValue {
				values++
			}
			if !sameClass {
				stretches++
			}
		}
		// Each class has a range of its own, or each of a few values has one class.
		if !mixed && min(stretches, values)*fewestLeakRepeat <= len(rows) && (stretches == len(counts) || values*fewestLeakRepeat <= len(rows)) {
			deciding = append(deciding, number)
		}
	}
	return deciding
}
