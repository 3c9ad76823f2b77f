package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// readFloats returns the elements in row-major order.
func (a *array) readFloats(in *Input) ([]float32, error) {
	// A packed file must show that it holds all that it claims before room is made for that.
	var held [][]byte
	if in.Packed {
		if err := a.readBlocks(in, func(block []byte) { held = append(held, slices.Clone(block)) }); err != nil {
			return nil, err
		}
	}
	x, done := make([]float32, a.rows*a.width), 0
	decode := func(block []byte) {
		a.data = block
		a.decode(x, done)
		done += len(block) / a.size
	}
	if !in.Packed {
		return x, a.readBlocks(in, decode)
	}
	for _, block := range held {
		decode(block)
	}
	return x, nil
}

// decode puts the elements in hand, which start at the given one, in their places in x.
func (a *array) decode(x []float32, first int) {
	part := x[first:][:len(a.data)/a.size]
	switch {
	case a.columnMajor:
		for i := range part {
			x[(first+i)%a.rows*a.width+a.column((first+i)/a.rows)] = float32(a.number(i))
		}
	case a.kind == 'u' && a.size == 1:
		for i, b := range a.data {
			part[i] = float32(b)
		}
	case a.kind == 'f' && a.size == 4 && !a.bigEndian:
		for i := range part {
			part[i] = math.Float32frombits(binary.LittleEndian.Uint32(a.data[4*i:]))
		}
	default:
		for i := range part {
			part[i] = float32(a.number(i))
		}
	}
}

// column maps a position in a column-major row to that in a row-major one.
func (a *array) column(position int) (c int) {
	for _, length := range a.shape[1:] {
		n := int(length)
		c, position = c*n+position%n, position/n
	}
	return c
}

func readArray(path string, opts Options) (*Matrix, error) {
	in, err := OpenInput(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	a, err := describeArray(path, in, false)
	if err != nil {
		return nil, err
	}
	if a.isText() {
		return nil, fmt.Errorf("%s %w: its elements are strings", path, ErrNoData)
	}
	if opts.Rows == Windows && int64(a.width) != a.shape[len(a.shape)-1] {
		return nil, fmt.Errorf("%s has the shape %v, and --rows windows takes one channel to a row", path, a.shape)
	}
	m := &Matrix{Width: a.width, Windows: opts.Rows == Windows, Rate: opts.Rate}
	if m.X, err = a.readFloats(in); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(m.X, func(v float32) bool { return v-v != 0 }); i >= 0 {
		return nil, fmt.Errorf("%s, row %d: feature %d is NaN or infinite", path, i/m.Width+1, i%m.Width+1)
	}
	if opts.LabelColumn == "" || opts.LabelColumn == "none" {
		return m, nil
	}
	c, err := findColumn(opts.LabelColumn, nil, m.Width)
	if err != nil || m.Width == 1 {
		return nil, fmt.Errorf("%s: --label-column must be a number up to %d, or last, and leave a feature", path, m.Width)
	}
	m.takeLabels(c)
	return m, nil
}

// takeLabels turns a column of features into the labels.
func (m *Matrix) takeLabels(c int) {
	kept := m.X[:0]
	for row := range slices.Chunk(m.X, m.Width) {
		m.Labels = append(m.Labels, strconv.FormatFloat(float64(row[c]), 'f', -1, 32))
		kept = append(append(kept, row[:c]...), row[c+1:]...)
	}
	m.X, m.Width = kept, m.Width-1
}
