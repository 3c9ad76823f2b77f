package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The sample of rows from which a sheet's shape is judged.
const (
	sampleRows     = 512
	sampleCells    = 32 << 10
	fewestSampled  = 12
	mostTitleLines = 4096
)

// A sheet is a text of rows and columns, whatever file it came from.
type sheet struct {
	path     string
	format   string
	text     textSource
	splitter splitter
	notation notation

	// titles are the comments and titles above the data.
	titles []string
	// header names the columns, and units gives their units. Either may be nil.
	header, units []string
	// skip is the number of lines above the data.
	skip int
	// width is the number of columns, and needed how many of them a row must have.
	width, needed int
	// totals is set if a row headed "Total" is a sum rather than data.
	totals bool
	// sample holds the first rows of data, each of full width.
	sample [][]string
	// nominal holds the values that each ARFF column may take, or nil.
	nominal [][]string
}

// A headRow is one of the first rows of a sheet.
type headRow struct {
	cells []string
	// above is the number of lines above the row, and last that of its last line.
	above, last int
	// values counts the cells that hold numbers or times, and words the other text.
	values, words int
}

func openSheet(ctx context.Context, path string, format Format, opts Options) (*File, error) {
	s, err := readSheet(path, format, opts)
	if err != nil {
		return nil, err
	}
	p, err := s.plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	file := &File{Format: p.format}
	if p.rows == Samples {
		file.Signal, err = p.signal(ctx, opts)
	} else {
		file.Matrix, err = p.matrix(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	s.sample = nil // a signal keeps its plan, and a data set may have thousands
	return file, nil
}

func readSheet(path string, format Format, opts Options) (*sheet, error) {
	s := &sheet{path: path, format: string(format), text: fileText(path, opts.Progress)}
	var err error
	switch format {
	case ARFF:
		err = s.readARFFHeader()
	case XLSX:
		s.splitter.delimiter, s.notation.point = '\t', true
		s.text, err = xlsxText(path, opts)
	case NPY, IDX:
		s.splitter.delimiter, s.notation.point = '\t', true
		s.text, err = arrayText(path)
	default:
		s.splitter.delimiter, err = findDelimiter(path, s.text)
	}
	if err != nil {
		return nil, err
	}
	rows, err := s.readHead()
	if err != nil {
		return nil, err
	}
	if format != ARFF {
		rows = s.findHeader(rows)
	}
	if err := s.takeSample(rows); err != nil {
		return nil, err
	}
	if format == XLSX {
		s.needed = 0 // a spreadsheet does not store empty cells
	}
	return s, nil
}

func (s *sheet) readHead() ([]headRow, error) {
	r, err := s.openRows()
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.comment = func(line []byte) {
		if len(s.titles) < mostTitleLines {
			s.titles = append(s.titles, string(line))
		}
	}
	var rows []headRow
	for size := 0; len(rows) < sampleRows && (size < sampleCells || len(rows) < fewestSampled); {
		cells, err := r.nextCells()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(cells) > maxColumns {
			return nil, r.errorf("%d columns, and the limit is %d", len(cells), maxColumns)
		}
		if filled(cells) > 0 {
			rows, size = append(rows, newHeadRow(cells, r.first-1, r.lines.line)), size+len(cells)
		}
	}
	return rows, nil
}

func newHeadRow(cells [][]byte, above, last int) headRow {
	row := headRow{cells: make([]string, len(cells)), above: above, last: last}
	for i, cell := range cells {
		cell = bytes.TrimSpace(cell)
		row.cells[i] = string(cell)
		switch {
		case len(cell) == 0:
		case looksNumeric(cell), isMissing(cell), looksLikeClock(cell):
			row.values++
		default:
			row.words++
		}
	}
	return row
}

// takeSample settles the sheet's width and notation from its first rows of data.
func (s *sheet) takeSample(rows []headRow) error {
	if !slices.ContainsFunc(rows, func(r headRow) bool { return r.values > 0 }) {
		return fmt.Errorf("%s %w: it has no rows of numbers", s.path, ErrNoData)
	}
	var used []int // for each column, how many rows reach it
	for _, row := range rows {
		for c, cell := range row.cells {
			if c == len(used) {
				used = append(used, 0)
			}
			if cell != "" {
				used[c]++
			}
		}
	}
	if !s.notation.point {
		s.notation = learnNotation(rows, s.splitter.delimiter)
	}
	s.width = len(s.header)
	lengths := median(rows, func(r headRow) int { return len(r.cells) })
	for c, n := range used {
		if s.header == nil && n > 0 && c < lengths {
			s.width = c + 1
		}
		if 10*n > 9*len(rows) {
			s.needed = c + 1
		}
	}
	s.width = max(s.width, 1)
	if s.header != nil && s.needed == s.width+1 && startWithRowNames(rows) {
		s.header, s.width = append([]string{""}, s.header...), s.width+1 // R and pandas print row names without a heading
	}
	s.needed = min(s.needed, s.width)
	s.totals = share(rows, func(r headRow) bool { return isTotal([]byte(r.cells[0])) })*float64(len(rows)) < 1.5
	for _, row := range rows {
		if s.totals && isTotal([]byte(row.cells[0])) && len(rows) > 1 {
			continue
		}
		cells := append(row.cells, make([]string, max(0, s.width-len(row.cells)))...)
		s.sample = append(s.sample, cells[:s.width])
	}
	return nil
}

func startWithRowNames(rows []headRow) bool {
	first, last := rows[0].cells[0], rows[len(rows)-1].cells[0]
	return !looksNumeric([]byte(first)) || first == "1" && last == strconv.Itoa(len(rows)) || first == "0" && last == strconv.Itoa(len(rows)-1)
}

// title returns what follows key in the titles, in lower case.
func (s *sheet) title(key string) (string, bool) {
	for _, title := range s.titles {
		if _, rest, found := strings.Cut(strings.ToLower(title), key); found {
			return strings.TrimLeft(rest, " \t:=,;"), true
		}
	}
	return "", false
}

// columnName names a column in a message.
func (s *sheet) columnName(c int) string {
	if s.header == nil || s.header[c] == "" {
		return fmt.Sprintf("column %d", c+1)
	}
	return fmt.Sprintf("column %q", s.header[c])
}
