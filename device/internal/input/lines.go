package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// MaxLine is the most bytes in a line.
const MaxLine = 4 << 20

const (
	lineBuffer = 64 << 10
	// A crash leaves zeros at the end of a file, and DOS a Ctrl-Z.
	padding = "\r\n\x00\x1a"
)

// Lines yields lines of UTF-8, without copying them.
type Lines struct {
	// Ending is the byte that ends a line.
	Ending byte
	// Line is the current one, without its ending, and Number counts it from 1.
	Line   []byte
	Number int
	// Err is the fault that ended the reading, or nil.
	Err error

	ctx        context.Context
	path       string
	text       io.ReadCloser
	buffer     []byte
	begin, end int
	readErr    error
	// valid is set if the whole buffer is UTF-8, which is quicker to learn than line by line.
	valid bool
}

// OpenLines starts at the first line of a text, which errors call path.
func OpenLines(ctx context.Context, path string, source Text) (*Lines, error) {
	text, err := source(ctx)
	if err != nil {
		return nil, err
	}
	r := &Lines{ctx: ctx, path: path, text: text, Ending: '\n', buffer: make([]byte, lineBuffer)}
	r.fill()
	// Excel for the Mac ends lines with CR alone, even if a cell holds an LF.
	if head := r.buffer[:r.end]; bytes.Count(head, []byte{'\r'}) > 4*bytes.Count(head, []byte{'\n'}) {
		r.Ending = '\r'
	}
	return r, nil
}

// Close closes the text.
func (r *Lines) Close() error { return r.text.Close() }

// Scan moves to the next line. It reports false at the end, or at a fault.
func (r *Lines) Scan() bool {
	for r.Err == nil {
		rest := r.buffer[r.begin:r.end]
		if i := bytes.IndexByte(rest, r.Ending); i >= 0 {
			r.begin += i + 1
			for i > 0 && rest[i-1] == '\r' {
				i--
			}
			return r.take(rest[:i])
		}
		switch {
		case len(rest) >= MaxLine:
			r.Err = LineErrorf(r.path, r.Number+1, "longer than the limit of %d MiB", MaxLine>>20)
		case r.readErr == nil:
			r.fill()
		case !errors.Is(r.readErr, io.EOF):
			r.Err = r.readErr
		default:
			r.begin = r.end
			return len(rest) > 0 && r.take(bytes.TrimRight(rest, padding))
		}
	}
	return false
}

// AtEnd reports whether only blank lines and empty cells follow. It may read on,
// after which the last line is no longer valid.
func (r *Lines) AtEnd() bool {
	blank := func() bool { return len(bytes.TrimLeft(r.buffer[r.begin:r.end], padding+" \t,;")) == 0 }
	for blank() && r.readErr == nil && r.end-r.begin < MaxLine {
		r.fill()
	}
	return blank() && errors.Is(r.readErr, io.EOF)
}

// LineErrorf returns an error that names a file and a line.
func LineErrorf(path string, line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", path, line, fmt.Errorf(format, args...))
}

// take refuses a line in an older code page, since the file does not say which.
func (r *Lines) take(line []byte) bool {
	r.Line, r.Number = line, r.Number+1
	if !r.valid && !utf8.Valid(line) {
		r.Err = LineErrorf(r.path, r.Number, `%.60q is not UTF-8 text; save the file as "CSV UTF-8"`, line)
	}
	return r.Err == nil
}

func (r *Lines) fill() {
	r.end, r.begin = copy(r.buffer, r.buffer[r.begin:r.end]), 0
	if r.end == len(r.buffer) {
		r.buffer = append(r.buffer, make([]byte, len(r.buffer))...)
	}
	for r.end < len(r.buffer) && r.readErr == nil {
		var n int
		n, r.readErr = r.text.Read(r.buffer[r.end:])
		r.end, r.readErr = r.end+n, cmp.Or(r.readErr, r.ctx.Err())
	}
	r.valid = utf8.Valid(r.buffer[:r.end])
}
