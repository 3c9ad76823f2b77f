package table

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

const lineBuffer = 64 << 10

// A lineReader yields lines of UTF-8, without copying them.
type lineReader struct {
	path   string
	text   io.ReadCloser
	ending byte
	// line is the number of the line last returned.
	line int
	// cut is set once a last line without an ending has been returned.
	cut bool

	buffer     []byte
	begin, end int
	err        error
	// valid is set if the whole buffer is UTF-8, which is quicker to learn than line by line.
	valid bool
}

func openLines(path string, source textSource) (*lineReader, error) {
	text, err := source()
	if err != nil {
		return nil, err
	}
	r := &lineReader{path: path, text: text, ending: '\n', buffer: make([]byte, lineBuffer)}
	r.fill()
	// Excel for the Mac ends lines with CR alone, even if a cell holds an LF.
	if head := r.buffer[:r.end]; bytes.Count(head, []byte{'\r'}) > 4*bytes.Count(head, []byte{'\n'}) {
		r.ending = '\r'
	}
	return r, nil
}

func (r *lineReader) close() error { return r.text.Close() }

// next returns a line without its ending, valid until the next call, or io.EOF.
func (r *lineReader) next() ([]byte, error) {
	for {
		rest := r.buffer[r.begin:r.end]
		if i := bytes.IndexByte(rest, r.ending); i >= 0 {
			r.begin += i + 1
			r.line++
			for i > 0 && rest[i-1] == '\r' {
				i--
			}
			return r.checked(rest[:i])
		}
		switch {
		case len(rest) >= maxLine:
			return nil, lineErrorf(r.path, r.line+1, "longer than the limit of %d MiB", maxLine>>20)
		case r.err == nil:
			r.fill()
		case len(rest) > 0 && errors.Is(r.err, io.EOF):
			r.begin, r.cut = r.end, true
			r.line++
			// A crash leaves zeros at the end of a file, and DOS a Ctrl-Z.
			return r.checked(bytes.TrimRight(rest, "\r\n\x00\x1a"))
		default:
			return nil, r.err
		}
	}
}

// checked refuses a line in an older code page, since the file does not say which.
func (r *lineReader) checked(line []byte) ([]byte, error) {
	if !r.valid && !utf8.Valid(line) {
		return nil, lineErrorf(r.path, r.line, `%.60q is not UTF-8 text; save the file as "CSV UTF-8"`, line)
	}
	return line, nil
}

func (r *lineReader) fill() {
	r.end, r.begin = copy(r.buffer, r.buffer[r.begin:r.end]), 0
	if r.end == len(r.buffer) {
		r.buffer = append(r.buffer, make([]byte, len(r.buffer))...)
	}
	for r.end < len(r.buffer) && r.err == nil {
		var n int
		n, r.err = r.text.Read(r.buffer[r.end:])
		r.end += n
	}
	r.valid = utf8.Valid(r.buffer[:r.end])
}
