package features

import "slices"

// Rows are the rows of a matrix that something is fitted to.
type Rows struct {
	X     []float32
	Width int
	// Index lists them, or is nil for all.
	Index []int
	// Classes holds the class of each, if it has one, and Names names the classes.
	Classes []int
	Names   []string
	// Values holds the target of each in a regression.
	Values []float32
}

func (r Rows) len() int {
	if r.Index == nil {
		return len(r.X) / r.Width
	}
	return len(r.Index)
}

func (r Rows) row(i int) []float32 {
	if r.Index != nil {
		i = r.Index[i]
	}
	return r.X[i*r.Width:][:r.Width]
}

// members lists the rows of each class that has any. In a regression the two
// classes are the values up to the median and those above it.
func (r Rows) members() [][]int {
	classes := r.Classes
	if r.Values != nil {
		middle := median(slices.Clone(r.Values))
		classes = make([]int, len(r.Values))
		for i, v := range r.Values {
			if v > middle {
				classes[i] = 1
			}
		}
	}
	members := make([][]int, slices.Max(classes)+1)
	for i, class := range classes {
		members[class] = append(members[class], i)
	}
	return slices.DeleteFunc(members, func(rows []int) bool { return rows == nil })
}

// median reorders its values.
func median(values []float32) float32 {
	slices.Sort(values)
	return values[len(values)/2]
}
