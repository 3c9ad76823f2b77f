package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A rowReader yields the rows of a sheet as cells, which last until the next row.
type rowReader struct {
	*sheet
	lines    *lineReader
	splitter splitter
	// first is the line on which the current row began.
	first int
	// emptied counts the rows of empty cells just above the current row.
	emptied int
	// restarted is set if the header came again just above the current row.
	restarted bool
	// dropped is set once a cut last line has been passed over.
	dropped bool
	// comment, if set, is given each comment.
	comment func([]byte)

	joined []byte
	dense  [][]byte
}

func (s *sheet) openRows() (*rowReader, error) {
	lines, err := openLines(s.path, s.text)
	if err != nil {
		return nil, err
	}
	for lines.line < s.skip {
		if _, err := lines.next(); err != nil {
			lines.close()
			return nil, fmt.Errorf("%s changed while it was being read", s.path)
		}
	}
	return &rowReader{sheet: s, lines: lines, splitter: splitter{delimiter: s.splitter.delimiter, arff: s.splitter.arff}}, nil
}

func (r *rowReader) close() error { return r.lines.close() }

func (r *rowReader) errorf(format string, args ...any) error {
	return lineErrorf(r.path, r.first, format, args...)
}

// cellError says why a cell cannot be read.
func (r *rowReader) cellError(cells [][]byte, c int, cause error) error {
	return r.errorf("%.40q in %s %w", bytes.TrimSpace(cells[c]), r.columnName(c), cause)
}

// next returns a row of data with at least the sheet's width, or io.EOF.
func (r *rowReader) next() ([][]byte, error) {
	r.emptied, r.restarted = 0, false
	for {
		cells, err := r.nextCells()
		if err != nil {
			return nil, err
		}
		n := filled(cells)
		switch {
		case n == 0 && (len(cells) > 1 || r.width > 1 || r.format == string(XLSX)):
			r.emptied++
			continue
		case r.totals && n > 0 && isTotal(cells[0]):
			continue
		case n > r.width:
			return nil, r.errorf("%d values, where the table has %d columns", n, r.width)
		case len(cells) < r.needed && r.lines.cut:
			r.dropped = true
			return nil, io.EOF
		case len(cells) < r.needed:
			return nil, r.errorf("%d values, where the table has %d columns", len(cells), r.width)
		case r.repeatsHeader(cells):
			r.restarted = true
			continue
		}
		for len(cells) < r.width {
			cells = append(cells, nil)
		}
		r.splitter.cells = cells
		return cells, nil
	}
}

func isTotal(cell []byte) bool {
	return len(cell) >= len("total") && cell[0]|0x20 == 't' && bytes.EqualFold(bytes.TrimRight(cell, "sS: "), []byte("total"))
}

// repeatsHeader finds the seam between files that were put end to end.
func (r *rowReader) repeatsHeader(cells [][]byte) bool {
	last := len(r.header) - 1
	if last < 0 || last >= len(cells) || len(cells[last]) < len(r.header[last]) {
		return false
	}
	for c := last; c >= max(0, last-3); c-- {
		if string(bytes.TrimSpace(cells[c])) != r.header[c] {
			return false
		}
	}
	return true
}

// nextCells splits the next line that is neither blank nor a comment.
func (r *rowReader) nextCells() ([][]byte, error) {
	for {
		line, err := r.lines.next()
		if err != nil {
			return nil, err
		}
		r.first = r.lines.line
		switch {
		case len(line) == 0 || line[0] == ' ' && len(bytes.TrimLeft(line, " ")) == 0:
			continue
		case isComment(line) && !r.isNumberSignColumn(line):
			if r.comment != nil {
				r.comment(line)
			}
			continue
		case r.splitter.arff && bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")):
			return r.expandSparse(line)
		}
		if cells, closed := r.splitter.split(line); closed {
			return cells, nil
		}
		return r.joinQuoted(line)
	}
}

// isNumberSignColumn tells a header whose first column is called # from a comment.
func (r *rowReader) isNumberSignColumn(line []byte) bool {
	return len(line) > 2 && line[0] == '#' && line[1] == r.splitter.delimiter && line[1] != ' ' && line[2] != line[1]
}

// joinQuoted reads on to the end of a cell that holds line breaks.
func (r *rowReader) joinQuoted(line []byte) ([][]byte, error) {
	const mostLines = 100
	r.joined = append(r.joined[:0], line...)
	for range mostLines {
		more, err := r.lines.next()
		if errors.Is(err, io.EOF) || len(r.joined) > maxLine {
			break
		} else if err != nil {
			return nil, err
		}
		r.joined = append(append(r.joined, '\n'), more...)
		if cells, closed := r.splitter.split(r.joined); closed {
			return cells, nil
		}
	}
	return nil, r.errorf("a quote is never closed")
}
