package libsvm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a file, far above any model that fits a board.
const (
	// MaxInputs bounds the features.
	MaxInputs = 1 << 20
	// maxValues bounds the vectors and their coefficients, zeros included, at 512 MB.
	maxValues = 128 << 20
	maxLine   = 32 << 20
)

// A lineReader splits text into lines of fields, and keeps the first error.
type lineReader struct {
	scanner *bufio.Scanner
	line    int
	// last is the latest line's last byte, which is a line break unless the text ended.
	last byte
	err  error
}

func newLineReader(text io.Reader) *lineReader {
	r := &lineReader{scanner: bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))}
	r.scanner.Buffer(nil, maxLine)
	r.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		if n > 0 {
			r.last = data[n-1]
		}
		return n, line, err
	})
	return r
}

// next returns the fields of the next line that has any, or nil at the end or after an error.
func (r *lineReader) next() []string {
	for r.err == nil && r.scanner.Scan() {
		r.line++
		if fields := strings.Fields(r.scanner.Text()); len(fields) > 0 {
			return fields
		}
	}
	if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		r.failf("a line is over the limit of %d MB", maxLine>>20)
	} else if err != nil {
		r.failf("%w", err)
	}
	return nil
}

func (r *lineReader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *lineReader) failLinef(format string, args ...any) {
	r.failf("line %d: %w", r.line, fmt.Errorf(format, args...))
}

func (r *lineReader) number(field string) float64 {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil || !(math.Abs(v) <= math.MaxFloat32) {
		r.failLinef("%.30q is not a finite number", field)
	}
	return v
}

func (r *lineReader) numbers(fields []string) []float32 {
	var values []float32
	for _, field := range fields {
		values = append(values, float32(r.number(field)))
	}
	return values
}

func (r *lineReader) integer(what, field string, least, most int) int {
	n, err := strconv.Atoi(field)
	if err != nil || n < least || n > most {
		r.failLinef("%s is %.30q, and must be a whole number from %d to %d", what, field, least, most)
		return least
	}
	return n
}
