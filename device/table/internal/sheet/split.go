package sheet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// A splitter cuts lines into cells. Cells alias the line or the splitter, and
// last until the next call. It stands in for encoding/csv, which allocates for
// every row and knows neither runs of spaces nor ARFF's quotes.
type splitter struct {
	// delimiter ' ' stands for any run of spaces and tabs.
	delimiter byte
	// spaced is set if only a delimiter before a space counts.
	spaced bool
	// singleQuotes allows those too, and backslash escapes.
	singleQuotes bool

	cells    [][]byte
	unquoted []byte
}

// split reports false if the line ends inside quotes.
func (s *splitter) split(line []byte) ([][]byte, bool) {
	s.cells = s.cells[:0]
	switch {
	case bytes.IndexByte(line, '"') >= 0, s.singleQuotes && bytes.IndexByte(line, '\'') >= 0:
		closed := s.splitQuoted(line)
		return s.cells, closed
	case s.delimiter == ' ':
		s.cells = AppendFields(s.cells, line)
	case s.spaced:
		s.cells = slices.AppendSeq(s.cells, bytes.SplitSeq(line, []byte{s.delimiter, ' '}))
	default:
		s.splitPlain(line)
	}
	return s.cells, true
}

// splitPlain finds the delimiters eight bytes at a time.
func (s *splitter) splitPlain(line []byte) {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	cells, pattern := s.cells, uint64(s.delimiter)*ones
	begin, i := 0, 0
	for ; i+8 <= len(line); i += 8 {
		x := binary.LittleEndian.Uint64(line[i:]) ^ pattern
		for found := ^((x&low7 + low7) | x | low7); found != 0; found &= found - 1 {
			end := i + bits.TrailingZeros64(found)/8
			cells, begin = append(cells, line[begin:end]), end+1
		}
	}
	for ; i < len(line); i++ {
		if line[i] == s.delimiter {
			cells, begin = append(cells, line[begin:i]), i+1
		}
	}
	s.cells = append(cells, line[begin:])
}

// AppendFields appends the parts of a line that lie between spaces and tabs.
func AppendFields(fields [][]byte, line []byte) [][]byte {
	for i := 0; i < len(line); i++ {
		begin := i
		for i < len(line) && !isSpace(line[i]) {
			i++
		}
		if i > begin {
			fields = append(fields, line[begin:i])
		}
	}
	return fields
}

func (s *splitter) splitQuoted(line []byte) (closed bool) {
	if cap(s.unquoted) < len(line) {
		s.unquoted = make([]byte, 0, 2*len(line))
	}
	s.unquoted = s.unquoted[:0]
	for i := 0; ; i++ {
		for i < len(line) && isSpace(line[i]) && (line[i] != s.delimiter || s.delimiter == ' ') {
			i++
		}
		if i >= len(line) && s.delimiter == ' ' {
			return true
		}
		begin := len(s.unquoted)
		if i < len(line) && (line[i] == '"' || s.singleQuotes && line[i] == '\'') {
			if i, closed = s.unquote(line, i); !closed {
				return false
			}
		}
		for ; i < len(line) && line[i] != s.delimiter && (s.delimiter != ' ' || line[i] != '\t'); i++ {
			s.unquoted = append(s.unquoted, line[i])
		}
		s.cells = append(s.cells, s.unquoted[begin:])
		if i >= len(line) {
			return true
		}
	}
}

// escapes reports whether b makes the next byte of quoted text a plain one.
func (s *splitter) escapes(b, next, quote byte) bool {
	return b == quote && next == quote || s.singleQuotes && b == '\\'
}

// unquote copies the quoted text that opens at line[i], and returns where it ends.
func (s *splitter) unquote(line []byte, i int) (int, bool) {
	quote := line[i]
	for i++; i < len(line); i++ {
		if i+1 < len(line) && s.escapes(line[i], line[i+1], quote) {
			i++
		} else if line[i] == quote {
			return i + 1, true
		}
		s.unquoted = append(s.unquoted, line[i])
	}
	return i, false
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// filled is the number of cells up to the last that is not blank.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && cell.IsBlank(cells[n-1]) {
		n--
	}
	return n
}
