package array

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spindle-eeg/spindle/device/internal/input"
)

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
