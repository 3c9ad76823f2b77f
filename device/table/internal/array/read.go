package array

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// Floats returns the elements in row-major order.
func (a *Array) Floats() ([]float32, error) {
	if a.isText() {
		return nil, fmt.Errorf("%s %w: its elements are strings", a.path, sheet.ErrNoData)
	}
	x, done := make([]float32, a.Rows*a.Width), 0
	return x, a.readBlocks(func(block []byte) {
		a.data = block
		a.decode(x, done)
		done += len(block) / a.size
	})
}

// decode puts the elements in hand, which start at the given one, in their places in x.
func (a *Array) decode(x []float32, first int) {
	part := x[first:][:len(a.data)/a.size]
	switch {
	case a.columnMajor:
		for i := range part {
			x[(first+i)%a.Rows*a.Width+a.column((first+i)/a.Rows)] = float32(a.number(i))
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
func (a *Array) column(position int) (c int) {
	for _, length := range a.Shape[1:] {
		n := int(length)
		c, position = c*n+position%n, position/n
	}
	return c
}

// Labels passes each row's label to yield: a number, a string, or the place of the 1
// in a one-hot row.
func (a *Array) Labels(yield func(label []byte) error) error {
	if a.Width > 1 {
		return a.oneHotLabels(yield)
	}
	err := a.load()
	var label []byte
	for i := 0; i < a.Rows && err == nil; i++ {
		if a.isText() {
			label = []byte(a.text(i))
		} else {
			label = strconv.AppendFloat(label[:0], a.number(i), 'f', -1, 64)
		}
		err = yield(label)
	}
	return err
}

func (a *Array) oneHotLabels(yield func(label []byte) error) error {
	x, err := a.Floats()
	for i := 0; i < a.Rows && err == nil; i++ {
		row := x[i*a.Width:][:a.Width]
		hot := slices.Index(row, 1)
		if hot >= 0 {
			row[hot] = 0
		}
		if hot < 0 || slices.ContainsFunc(row, func(v float32) bool { return v != 0 }) {
			return fmt.Errorf("%s, row %d: %d values that are not one label", a.path, i+1, a.Width)
		}
		err = yield([]byte(strconv.Itoa(hot)))
	}
	return err
}

// Text returns a recording that is stored as an array as tab-separated text,
// one line to a frame, so that it is understood as any other table is.
func (a *Array) Text() (input.Text, error) {
	if a.isText() || len(a.Shape) > 2 {
		return nil, fmt.Errorf("%s has the shape %v, and Options.Rows samples takes numbers along two axes: time and channels", a.path, a.Shape)
	}
	return func(context.Context) (io.ReadCloser, error) { return io.NopCloser(&printer{Array: a}), nil }, a.load()
}

type printer struct {
	*Array
	row     int
	printed bytes.Buffer
}

func (p *printer) Read(dst []byte) (int, error) {
	for ; p.printed.Len() < len(dst) && p.row < p.Rows; p.row++ {
		line := p.printed.AvailableBuffer()
		for c := range p.Width {
			i := p.row*p.Width + c
			if p.columnMajor {
				i = c*p.Rows + p.row
			}
			line = append(strconv.AppendFloat(line, p.number(i), 'g', -1, 64), '\t')
		}
		line[len(line)-1] = '\n'
		p.printed.Write(line)
	}
	return p.printed.Read(dst)
}
