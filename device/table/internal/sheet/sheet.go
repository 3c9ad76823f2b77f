// Package sheet parses text into rows and columns. It finds the delimiter, the
// titles, the header and the notation of numbers, and knows nothing of what the
// columns mean.
package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// Limits on a table. Whatever passes one is refused before it is allocated.
const (
	MaxColumns = 1 << 16
	MaxValues  = 1 << 28
)

// The sample of rows from which a sheet's shape is judged.
const (
	SampleRows     = 512
	sampleCells    = 32 << 10
	fewestSampled  = 12
	mostTitleLines = 4096
)

// ErrNoData is wrapped by the error for a file without rows of numbers.
var ErrNoData = errors.New("holds no samples")

// CheckSize refuses a table that cannot be held as float32, with a class and a group for each row.
func CheckSize(path string, rows, width int64) error {
	if width > MaxColumns {
		return fmt.Errorf("%s has %d features in a row, and the limit is %d", path, width, MaxColumns)
	}
	if rows > MaxValues || rows*width > MaxValues {
		return fmt.Errorf("%s has %d rows of %d features, and the limit is %d values", path, rows, width, MaxValues)
	}
	return input.CheckMemory(path, rows*(4*width+2*strconv.IntSize/8))
}

// A Dialect is a way of writing rows as text.
type Dialect int

// The dialects.
const (
	Delimited Dialect = iota // as a person or any program wrote it
	ARFF                     // Weka's
	Grid                     // tabs, decimal points, and no empty cells at a row's end
)

// A Sheet is a text of rows and columns, whatever file it came from.
type Sheet struct {
	Path     string
	Notation cell.Notation
	// Titles are the comments and titles above the data.
	Titles []string
	// Header names the columns, and Units gives their units. Either may be nil.
	Header, Units []string
	// Width is the number of columns.
	Width int
	// Sample holds the first rows of data, each of full width.
	Sample [][]string
	// Nominal holds the values that each ARFF column may take, or nil.
	Nominal [][]string

	text     input.Text
	dialect  Dialect
	splitter splitter
	// skip is the number of lines above the data.
	skip int
	// A row has from fewest to most cells.
	fewest, most int
	// textFirst is set if rows begin with text, which may then be "#1" or "Total".
	textFirst bool
}

// A headRow is one of the first rows of a sheet.
type headRow struct {
	cells []string
	// above is the number of lines above the row, and last that of its last line.
	above, last int
	// values counts the cells that hold numbers or times, and words the other text.
	values, words int
	// comment is set if the row begins as a comment does.
	comment bool
}

// Open reads the first rows of a text, which errors call path.
func Open(ctx context.Context, path string, text input.Text, dialect Dialect) (*Sheet, error) {
	s := &Sheet{Path: path, Notation: cell.Point, text: text, dialect: dialect, splitter: splitter{delimiter: '\t'}}
	var err error
	switch dialect {
	case ARFF:
		s.splitter = splitter{delimiter: ',', singleQuotes: true}
		err = s.readARFFHeader(ctx)
	case Delimited:
		s.splitter, err = findSplitter(ctx, path, text)
	}
	if err != nil {
		return nil, err
	}
	rows, err := s.readHead(ctx)
	if err != nil {
		return nil, err
	}
	if rows = s.dropComments(rows); dialect != ARFF {
		rows = s.findHeader(rows)
	}
	if !slices.ContainsFunc(rows, func(r headRow) bool { return r.values > 0 }) {
		return nil, fmt.Errorf("%s %w: it has no rows of numbers", path, ErrNoData)
	}
	s.measureWidth(rows)
	s.takeSample(rows)
	return s, nil
}

// readHead returns the first rows, and among them the comments that look like rows.
func (s *Sheet) readHead(ctx context.Context) ([]headRow, error) {
	r, err := s.Rows(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var rows []headRow
	for plain, size := 0, 0; plain < SampleRows && (size < sampleCells || plain < fewestSampled) && r.scanCells(); {
		cells := r.Cells
		if r.comment && len(s.Titles) < mostTitleLines {
			s.Titles = append(s.Titles, string(r.lines.Line))
		}
		if len(cells) > MaxColumns {
			return nil, r.Errorf("%d columns, and the limit is %d", len(cells), MaxColumns)
		}
		sampled := len(rows) >= SampleRows || size >= sampleCells
		if filled(cells) == 0 || r.comment && (sampled || !looksLikeData(cells)) {
			continue
		}
		row := newHeadRow(cells, r.first-1, r.lines.Number)
		if row.comment = r.comment; !row.comment {
			plain++
		}
		rows, size = append(rows, row), size+len(cells)
	}
	return rows, r.Err()
}

func looksLikeData(cells [][]byte) bool {
	return len(cells) > 1 && stats.Share(cells[1:], cell.IsNumber) >= 0.5
}

// dropComments keeps those that are rows with a label such as "#1" or "% max":
// they are as wide as the other rows, which also begin with text.
func (s *Sheet) dropComments(rows []headRow) []headRow {
	data := slices.DeleteFunc(slices.Clone(rows), func(r headRow) bool { return r.values == 0 || r.comment })
	if len(data) == 0 {
		data = rows
	}
	s.textFirst = s.dialect != ARFF && stats.Share(data, func(r headRow) bool { return isWord([]byte(r.cells[0])) }) > 0.5
	width := stats.MedianOf(data, func(r headRow) int { return len(r.cells) })
	return slices.DeleteFunc(rows, func(r headRow) bool { return r.comment && (!s.textFirst || len(r.cells) != width) })
}

func isWord(text []byte) bool {
	return !cell.IsNumber(text) && !cell.IsMissing(text) && !cell.IsTime(text)
}

func newHeadRow(cells [][]byte, above, last int) headRow {
	row := headRow{cells: make([]string, len(cells)), above: above, last: last}
	for i, text := range cells {
		text = bytes.TrimSpace(text)
		row.cells[i] = string(text)
		if isWord(text) {
			row.words++
		} else if len(text) > 0 {
			row.values++
		}
	}
	return row
}

// measureWidth settles the number of columns, and how long a row may be.
func (s *Sheet) measureWidth(rows []headRow) {
	var used []int // for each column, how many rows fill it
	for _, row := range rows {
		for c, text := range row.cells {
			if c == len(used) {
				used = append(used, 0)
			}
			if text != "" {
				used[c]++
			}
		}
	}
	usual := stats.MedianOf(rows, func(r headRow) int { return len(r.cells) })
	s.Width = max(len(s.Header), 1)
	for c, n := range used {
		// Some sensors are read only every few rows, and the other rows stop short.
		if recurs := n > 2 && 20*n > len(rows) && !s.textFirst; s.Header == nil && (n > 0 && c < usual || recurs) {
			s.Width = c + 1
		}
		if 10*n > 9*len(rows) {
			s.fewest = c + 1
		}
	}
	if s.Header != nil && s.fewest == s.Width+1 && startWithRowNames(rows) {
		s.Header, s.Width = append([]string{""}, s.Header...), s.Width+1 // R and pandas print row names without a heading
	}
	// Cells past the last column are notes if they are rare. If not, a decimal
	// comma may have been taken for a delimiter.
	s.most = s.Width
	if len(used) > s.Width && 2*used[s.Width] < len(rows) || len(used) <= s.Width {
		if s.most = max(s.Width, usual); s.dialect == Grid {
			s.most = MaxColumns
		}
	}
	if s.fewest = min(s.fewest, s.Width); s.dialect == Grid {
		s.fewest = 0
	}
}

func startWithRowNames(rows []headRow) bool {
	first, last := rows[0].cells[0], rows[len(rows)-1].cells[0]
	return !cell.IsNumber([]byte(first)) || first == "1" && last == strconv.Itoa(len(rows)) || first == "0" && last == strconv.Itoa(len(rows)-1)
}

func (s *Sheet) takeSample(rows []headRow) {
	for i, row := range rows {
		total := isTotal([]byte(row.cells[0])) && (!s.textFirst || i == len(rows)-1)
		if (len(row.cells) >= s.fewest && !total) || (i == len(rows)-1 && s.Sample == nil) {
			cells := append(row.cells, make([]string, max(0, s.Width-len(row.cells)))...)
			s.Sample = append(s.Sample, cells[:s.Width])
		}
	}
	if s.dialect == Delimited {
		s.Notation = cell.LearnNotation(s.Sample, s.splitter.delimiter)
	}
}

// Title returns what follows a phrase in the titles, in lower case.
func (s *Sheet) Title(phrase string) (string, bool) {
	_, rest, found := strings.Cut(strings.ToLower(strings.Join(s.Titles, "\n")), phrase)
	rest, _, _ = strings.Cut(rest, "\n")
	return strings.Trim(rest, " \t:=,;"), found
}

// ColumnName names a column in a message.
func (s *Sheet) ColumnName(c int) string {
	if s.Header == nil || s.Header[c] == "" {
		return fmt.Sprintf("column %d", c+1)
	}
	return fmt.Sprintf("column %q", s.Header[c])
}

// Numbers returns the sampled values of a column, without the missing ones.
func (s *Sheet) Numbers(c int) []float64 {
	values := make([]float64, 0, len(s.Sample))
	for _, row := range s.Sample {
		if value, err := s.Notation.Parse([]byte(row[c])); err == nil && !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

// CountLines returns the number of lines of data, which it stops counting at most.
func (s *Sheet) CountLines(ctx context.Context, most int) (int, error) {
	r, err := s.Rows(ctx)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	count := 0
	for count < most && r.lines.Scan() {
		count += min(len(r.lines.Line), 1)
	}
	return count, r.Err()
}
