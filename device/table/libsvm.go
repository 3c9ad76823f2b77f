package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// isSparseRow recognises "label index:value …", with or without the label.
func isSparseRow(line []byte) bool {
	fields := bytes.Fields(line)
	if !bytes.Contains(fields[0], []byte(":")) {
		fields = fields[1:]
	}
	if len(fields) > 0 && bytes.HasPrefix(fields[0], []byte("qid:")) {
		fields = fields[1:]
	}
	for i, field := range fields[:min(len(fields), 2)] {
		index, value, found := bytes.Cut(field, []byte(":"))
		if i > 0 && field[0] == '#' {
			break
		}
		if !found || len(index) == 0 || len(bytes.Trim(index, "-0123456789")) > 0 || bytes.ContainsAny(value, ":;") {
			return false
		}
	}
	return len(fields) > 0 && (bytes.Count(line, []byte(",")) <= bytes.Count(line, []byte(":")) || bytes.Contains(line, []byte("#")))
}

// A sparseMatrix gathers LIBSVM rows until their width is known.
type sparseMatrix struct {
	labels, groups []string
	indices        []int32
	values         []float32
	ends           []int
	width          int
	// zeroBased is set by an index of 0, which scikit-learn writes by default.
	zeroBased bool
	cache     textCache
}

func readLIBSVM(ctx context.Context, path string, opts Options) (*Matrix, error) {
	lines, err := openLines(path, fileText(path, opts.Progress))
	if err != nil {
		return nil, err
	}
	defer lines.close()
	sparse, s := sparseMatrix{cache: textCache{}}, splitter{delimiter: ' '}
	for ctx.Err() == nil {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return sparse.dense(path)
		} else if err != nil {
			return nil, err
		}
		line, _, _ = bytes.Cut(line, []byte("#"))
		if fields, _ := s.split(line); len(fields) > 0 {
			if err := sparse.add(fields); err != nil {
				return nil, lineErrorf(path, lines.line, "%w", err)
			}
		}
		if err := checkSize(path, int64(len(sparse.ends)), int64(sparse.width)); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (m *sparseMatrix) add(fields [][]byte) error {
	label, group := "", ""
	if bytes.IndexByte(fields[0], ':') < 0 {
		label, fields = m.cache.label(fields[0]), fields[1:]
	}
	if len(fields) > 0 && bytes.HasPrefix(fields[0], []byte("qid:")) {
		group, fields = string(fields[0][len("qid:"):]), fields[1:]
	}
	begin, ordered := len(m.indices), true
	for _, field := range fields {
		colon := bytes.IndexByte(field, ':')
		index, ok := parseDigits(field[:max(0, colon)])
		if !ok || index > maxColumns {
			return fmt.Errorf("%.40q is not index:value with an index up to the limit of %d", field, maxColumns)
		}
		number, err := anyNotation.parse(field[colon+1:])
		value, finite := finite32(number)
		if err != nil || !finite {
			return fmt.Errorf("feature %d is %.40q, not a finite number (NaN and infinity cannot be classified)", index, field[colon+1:])
		}
		ordered = ordered && (len(m.indices) == begin || int32(index) > m.indices[len(m.indices)-1])
		m.indices, m.values = append(m.indices, int32(index)), append(m.values, value)
		m.width, m.zeroBased = max(m.width, index), m.zeroBased || index == 0
	}
	if row := m.indices[begin:]; !ordered && len(slices.Compact(slices.Sorted(slices.Values(row)))) < len(row) {
		return errors.New("an index comes twice")
	}
	m.labels, m.groups, m.ends = append(m.labels, label), append(m.groups, group), append(m.ends, len(m.indices))
	return nil
}

func (m *sparseMatrix) dense(path string) (*Matrix, error) {
	first := 1
	if m.zeroBased {
		first = 0
	}
	width := m.width + 1 - first
	if width == 0 {
		return nil, fmt.Errorf("%s %w: no row has a feature", path, ErrNoData)
	}
	out := &Matrix{Width: width, X: make([]float32, width*len(m.ends)), Labels: orNil(m.labels), Groups: orNil(m.groups), Sparse: true}
	out.IDs = out.Groups
	begin := 0
	for row, end := range m.ends {
		for i := begin; i < end; i++ {
			out.X[row*width+int(m.indices[i])-first] = m.values[i]
		}
		begin = end
	}
	return out, nil
}

// orNil returns nil in place of a list of empty strings.
func orNil(texts []string) []string {
	if slices.ContainsFunc(texts, func(s string) bool { return s != "" }) {
		return texts
	}
	return nil
}
