package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// timedGroupRows is the length of the blocks that keep neighbouring rows of a
// timed table, which resemble each other, on one side of a split.
const timedGroupRows = 32

var errMissing = errors.New("is missing or NaN, and a row of features cannot have a gap; fill it in or remove the row")

// matrix reads the sheet as one example to a row.
func (p *plan) matrix(ctx context.Context, opts Options) (*Matrix, error) {
	r, err := p.openFrames()
	if err != nil {
		return nil, err
	}
	defer r.close()
	m := &Matrix{Width: len(p.picks), Names: p.names, Windows: p.rows == Windows, Rate: cmp.Or(p.rate, opts.Rate)}
	label, id := p.best(labelRole), p.best(idRole)
	if label < 0 && p.marker == nil && opts.LabelColumn != "none" {
		label = p.best(markerRole)
	}
	cache := textCache{}
	for ctx.Err() == nil {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			return m, p.finishMatrix(m, r, opts)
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
		if id >= 0 {
			m.IDs = append(m.IDs, cache.label(cells[id]))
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

func (p *plan) finishMatrix(m *Matrix, r *frameReader, opts Options) error {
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
	m.Labels, m.IDs = orNil(m.Labels), orNil(m.IDs)
	m.Groups = m.IDs
	switch {
	case m.IDs != nil && p.group != nil:
		m.Groups = make([]string, len(m.IDs))
		for row, id := range m.IDs {
			m.Groups[row] = p.group(id)
		}
	case m.IDs == nil && p.best(clockRole) >= 0 && m.Rows() >= 10*timedGroupRows:
		for row := range m.Rows() {
			m.Groups = append(m.Groups, "#"+strconv.Itoa(row/timedGroupRows))
		}
	}
	return nil
}
