package table

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
)

// arrayText returns a recording that is stored as an array as tab-separated text,
// one line to a frame, so that it is understood as any other table is.
func arrayText(path string) (textSource, error) {
	a, err := loadArray(path, true)
	if err != nil {
		return nil, err
	}
	if a.isText() || len(a.shape) > 2 {
		return nil, fmt.Errorf("%s has the shape %v, and --rows samples takes numbers along two axes: time and channels", path, a.shape)
	}
	return func() (io.ReadCloser, error) { return io.NopCloser(&arrayPrinter{array: a}), nil }, nil
}

type arrayPrinter struct {
	*array
	row     int
	printed bytes.Buffer
}

func (p *arrayPrinter) Read(dst []byte) (int, error) {
	for ; p.printed.Len() < len(dst) && p.row < p.rows; p.row++ {
		line := p.printed.AvailableBuffer()
		for c := range p.width {
			i := p.row*p.width + c
			if p.columnMajor {
				i = c*p.rows + p.row
			}
			line = append(strconv.AppendFloat(line, p.number(i), 'g', -1, 64), '\t')
		}
		line[len(line)-1] = '\n'
		p.printed.Write(line)
	}
	return p.printed.Read(dst)
}
