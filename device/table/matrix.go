package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
)

var errMissing = errors.New("is missing or NaN, and a row of features cannot have a gap; fill it in or remove the row")

// matrix reads the sheet as one example to a row.
func (p *plan) matrix(ctx context.Context, opts Options) (*Matrix, error) {
	r, err := p.openFrames()
	if err != nil {
		return nil, err
	}
	defer r.close()
	m := &Matrix{Width: len(p.picks), Names: p.names, Windows: p.rows == Windows, Rate: cmp.Or(p.rate, opts.Rate)}
	label, idColumns := p.best(labelRole), p.idColumns()
	ids := make([][]string, len(idColumns))
	if label < 0 && p.marker == nil && opts.LabelColumn != "none" {
		label = p.best(markerRole)
	}
	cache := textCache{}
	for ctx.Err() == nil {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			return m, p.finishMatrix(m, ids, r, opts)
		} else if err != nil {
			return nil, err
		}
		if r.eventOnly {
			continue
		}
		if err := p.addRow(m, r, cells); err != nil {
			return nil, err
		}
		if label >= 0 {
			m.Labels = append(m.Labels, cache.label(cells[label]))
		}
		for i, c := range idColumns {
			ids[i] = append(ids[i], cache.label(cells[c]))
		}
	}
	return nil, ctx.Err()
}

// capacity is the room for a matrix that has outgrown so many values. A small one
// doubles. A large one has its rows counted, since it could not be held twice.
func (p *plan) capacity(values, width int) int {
	const small = 1 << 22
	doubled := values + max(values, width)
	if values < small {
		return doubled
	}
	lines, err := openLines(p.path, p.text)
	if err != nil {
		return doubled
	}
	defer lines.close()
	counted := 0
	for line, err := lines.next(); err == nil && counted < MaxValues; line, err = lines.next() {
		counted += min(width, len(line))
	}
	if counted < values+width {
		return doubled
	}
	return counted
}

func (p *plan) addRow(m *Matrix, r *frameReader, cells [][]byte) error {
	begin := len(m.X)
	if err := checkSize(p.path, int64(begin/m.Width+1), int64(m.Width)); err != nil {
		return err
	}
	if cap(m.X)-begin < m.Width {
		m.X = append(make([]float32, 0, p.capacity(begin, m.Width)), m.X...)
	}
	m.X = m.X[:begin+m.Width]
	for i, c := range p.picks {
		value, err := p.notation.parse(cells[c])
		if err != nil {
			return r.cellError(cells, c, err)
		}
		var finite bool
		// In a window, a missing sample is a gap like any other.
		if m.X[begin+i], finite = finite32(value); !finite && !m.Windows {
			return r.cellError(cells, c, errMissing)
		}
	}
	return nil
}

func (p *plan) finishMatrix(m *Matrix, ids [][]string, r *frameReader, opts Options) error {
	if len(m.X) == 0 {
		return fmt.Errorf("%s %w: it has no rows of numbers", p.path, ErrNoData)
	}
	if r.dropped {
		opts.Warnf("%s, line %d: the last line is cut short, and is left out", p.path, r.first)
	}
	for _, c := range p.all(ignoredRole, channelRole) {
		if p.columns[c].text && opts.LabelColumn == "" {
			opts.Warnf("%s: %s holds text, so it is not a feature", p.path, p.columnName(c))
		}
	}
	m.Labels = orNil(m.Labels)
	p.groupRows(m, ids)
	return nil
}
