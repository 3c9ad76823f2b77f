package sheet

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/device/internal/input"
)

// Rows yields the rows of a sheet as cells, which last until the next row.
type Rows struct {
	*Sheet
	// Cells is the current row.
	Cells [][]byte
	// Emptied counts the rows of empty cells just above the current row.
	Emptied int
	// Restarted is set if the header came again just above the current row.
	Restarted bool

	lines    *input.Lines
	splitter splitter
	// first is the line on which the current row began.
	first int
	// comment is set if it begins as a comment does.
	comment bool
	// started is set after the first row, and totalled once one has begun "Total".
	started, totalled bool
	omissions         []omission

	joined []byte
}

// An omission counts the lines of which something was left out for one reason.
type omission struct {
	what         string
	first, count int
}

// Rows starts a reading at the first row of data.
func (s *Sheet) Rows(ctx context.Context) (*Rows, error) {
	lines, err := input.OpenLines(ctx, s.Path, s.text)
	if err != nil {
		return nil, err
	}
	for lines.Number < s.skip {
		if !lines.Scan() {
			lines.Close()
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s changed while it was being read", s.Path))
		}
	}
	r := &Rows{Sheet: s, lines: lines, splitter: s.splitter}
	r.splitter.cells, r.splitter.unquoted = nil, nil // readings share no buffers
	return r, nil
}

// Close ends the reading.
func (r *Rows) Close() error { return r.lines.Close() }

// Err is nil unless a fault has ended the reading.
func (r *Rows) Err() error { return r.lines.Err }

// Errorf returns an error that names the current row's line.
func (r *Rows) Errorf(format string, args ...any) error {
	return input.LineErrorf(r.Path, r.first, format, args...)
}

// CellError says why a cell cannot be read.
func (r *Rows) CellError(cells [][]byte, c int, cause error) error {
	return r.Errorf("%.40q in %s %w", bytes.TrimSpace(cells[c]), r.ColumnName(c), cause)
}

// Warn tells what has been left out so far that might have been data.
func (r *Rows) Warn(warnf func(format string, args ...any)) {
	for _, o := range r.omissions {
		more := ""
		if o.count > 1 {
			more = fmt.Sprintf(", and %d more", o.count-1)
		}
		warnf("%s, line %d: %s is left out%s", r.Path, o.first, o.what, more)
	}
}

func (r *Rows) omit(what string) {
	i := slices.IndexFunc(r.omissions, func(o omission) bool { return o.what == what })
	if i < 0 {
		i, r.omissions = len(r.omissions), append(r.omissions, omission{what: what, first: r.first})
	}
	r.omissions[i].count++
}

// Scan moves to the next row of data, which has at least the sheet's width. It
// reports false at the end, or at a fault.
func (r *Rows) Scan() bool {
	r.Emptied, r.Restarted = 0, false
	for r.scanCells() {
		cells, n := r.Cells, filled(r.Cells)
		switch {
		case r.comment && (n > r.Width || len(cells) < r.fewest || !looksLikeData(cells)):
			continue
		case r.comment && !r.textFirst:
			r.omit("a row that begins as a comment")
			continue
		case n == 0 && (len(cells) > 1 || r.Width > 1 || r.dialect == Grid):
			r.Emptied++
			continue
		case n > 0 && isTotal(cells[0]) && r.isSum(cells):
			r.omit("a row of totals")
			continue
		case len(cells) < r.fewest && (!r.started && r.Header == nil || r.lines.AtEnd()):
			r.started = true
			r.omit("a line that is cut short")
			continue
		case len(cells) < r.fewest, n > r.most:
			r.lines.Err = r.Errorf("%d values, where the table has %d columns", max(n, min(len(cells), r.Width)), r.Width)
			return false
		case n > r.Width:
			r.omit("a cell past the last column")
		case r.repeatsHeader(cells):
			r.Restarted = true
			continue
		}
		for len(cells) < r.Width {
			cells = append(cells, nil)
		}
		r.Cells, r.splitter.cells, r.started = cells, cells, true
		return true
	}
	return false
}

func isTotal(text []byte) bool {
	return len(text) >= len("total") && text[0]|0x20 == 't' && bytes.EqualFold(bytes.TrimRight(text, "sS: "), []byte("total"))
}

// isSum tells a spreadsheet's last row from one of a class that is called Total.
func (r *Rows) isSum(cells [][]byte) bool {
	if !r.textFirst || r.totalled {
		return !r.textFirst
	}
	for c := range cells {
		cells[c] = bytes.Clone(cells[c]) // to outlast the look ahead
	}
	r.totalled = true
	return r.lines.AtEnd()
}

// repeatsHeader finds the seam between files that were put end to end.
func (r *Rows) repeatsHeader(cells [][]byte) bool {
	last := len(r.Header) - 1
	if last < 0 || last >= len(cells) || len(cells[last]) < len(r.Header[last]) {
		return false
	}
	for c := last; c >= max(0, last-3); c-- {
		if string(bytes.TrimSpace(cells[c])) != r.Header[c] {
			return false
		}
	}
	return true
}

// scanCells splits the next line that is not blank.
func (r *Rows) scanCells() bool {
	for r.lines.Scan() {
		line := r.lines.Line
		if len(line) == 0 || line[0] == ' ' && len(bytes.TrimLeft(line, " ")) == 0 {
			continue
		}
		r.first, r.comment = r.lines.Number, IsComment(line) && !r.isNumberSignColumn(line)
		var closed bool
		if r.dialect == ARFF && bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
			r.Cells, r.lines.Err = r.expandSparse(line)
		} else if r.Cells, closed = r.splitter.split(line); !closed && !r.comment {
			r.joinQuoted(line)
		}
		return r.lines.Err == nil
	}
	return false
}

// isNumberSignColumn tells a header whose first column is called # from a comment.
func (r *Rows) isNumberSignColumn(line []byte) bool {
	return len(line) > 2 && line[0] == '#' && line[1] == r.splitter.delimiter && line[1] != ' ' && line[2] != line[1]
}

// joinQuoted reads on to the end of a cell that holds line breaks.
func (r *Rows) joinQuoted(line []byte) {
	const mostLines = 100
	r.joined = append(r.joined[:0], line...)
	for r.lines.Number-r.first < mostLines && len(r.joined) <= input.MaxLine && r.lines.Scan() {
		r.joined = append(append(r.joined, '\n'), r.lines.Line...)
		if cells, closed := r.splitter.split(r.joined); closed {
			r.Cells = cells
			return
		}
	}
	r.lines.Err = cmp.Or(r.lines.Err, r.Errorf("a quote is never closed"))
}

// Records passes each row of a small file to yield, with its cells trimmed, and
// says whether it begins as a comment does. A delimiter of 0 is found from the
// content. An error from yield is returned with the file and line.
func Records(ctx context.Context, path string, delimiter byte, yield func(cells []string, comment bool) error) (err error) {
	s := &Sheet{Path: path, text: input.File(path, nil), splitter: splitter{delimiter: delimiter}}
	if delimiter == 0 {
		if s.splitter, err = findSplitter(ctx, path, s.text); err != nil {
			return err
		}
	}
	r, err := s.Rows(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	for r.scanCells() {
		if filled(r.Cells) == 0 {
			continue
		}
		if err := yield(newHeadRow(r.Cells, 0, 0).cells, r.comment); err != nil {
			return r.Errorf("%w", err)
		}
	}
	return r.Err()
}
