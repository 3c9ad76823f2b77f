package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// isSparseRow recognises "label index:value …", with or without the label.
func isSparseRow(line []byte) bool {
	line, _, _ = bytes.Cut(line, []byte("#"))
	_, _, pairs := cutSparseRow(bytes.Fields(line))
	for _, pair := range pairs[:min(len(pairs), 2)] {
		index, value, found := bytes.Cut(pair, []byte(":"))
		if !found || len(index) == 0 || len(bytes.Trim(index, "-0123456789")) > 0 || bytes.ContainsAny(value, ":;") {
			return false
		}
	}
	return len(pairs) > 0 && bytes.Count(line, []byte(",")) <= bytes.Count(line, []byte(":"))
}

// cutSparseRow returns a row's label and query id, which may be nil, and its index:value pairs.
func cutSparseRow(fields [][]byte) (label, query []byte, pairs [][]byte) {
	if len(fields) > 0 && bytes.IndexByte(fields[0], ':') < 0 {
		label, fields = bytes.Trim(fields[0], `"`), fields[1:]
	}
	if len(fields) > 0 && bytes.HasPrefix(fields[0], []byte("qid:")) {
		query, fields = fields[0][len("qid:"):], fields[1:]
	}
	return label, query, fields
}

// readLIBSVM reads the file twice: for its shape, and then into a matrix of just that size.
func readLIBSVM(ctx context.Context, path string, opts Options) (*Matrix, error) {
	if len(opts.Channels) > 0 || opts.Rows == Samples || opts.Rows == Windows {
		return nil, fmt.Errorf("%s holds LIBSVM's rows of features, so neither Options.Channels nor Options.Rows applies", path)
	}
	if !slices.Contains([]string{"", "none", "first", "1"}, opts.LabelColumn) {
		return nil, fmt.Errorf("%s has its labels first, as LIBSVM does: Options.LabelColumn %s: %w", path, opts.LabelColumn, ErrNoColumn)
	}
	// scikit-learn counts from 0 by default.
	rows, first, last := 0, 1, 0
	err := eachSparseRow(ctx, path, opts, func(_, _ []byte, pairs [][]byte) error {
		for _, pair := range pairs {
			index, _, err := cutIndex(pair)
			if err != nil {
				return err
			}
			first, last = min(first, index), max(last, index)
		}
		rows++
		return nil
	})
	width := last + 1 - first
	if err = cmp.Or(err, checkSparseSize(path, rows, width)); err != nil {
		return nil, err
	}
	m := &Matrix{Table: dataset.Table{Width: width, X: make([]float32, rows*width), Y: make([]int, rows)}, Sparse: true}
	labels, queries, filledBy := m.newLabeller(cell.Any, opts), idReader{}, make([]int, width)
	err = eachSparseRow(ctx, path, opts, func(label, query []byte, pairs [][]byte) error {
		row := m.Rows()
		for _, pair := range pairs {
			index, text, _ := cutIndex(pair)
			number, err := cell.Any.Parse(text)
			value, finite := cell.Finite32(number)
			switch c := index - first; {
			case row == rows || c < 0 || c >= width:
				return errors.New("the file changed while it was being read")
			case err != nil || !finite && !opts.KeepMissing:
				return fmt.Errorf("feature %d is %.40q, not a finite number (NaN and infinity cannot be classified)", index, text)
			case filledBy[c] == row+1:
				return errors.New("an index comes twice")
			default:
				m.X[row*width+c], filledBy[c] = value, row+1
			}
		}
		if queries.codes = append(queries.codes, queries.code(query)); opts.LabelColumn == "none" {
			label = nil
		}
		if err := labels.add(label); err != nil {
			return fmt.Errorf("%.40q %w", label, err)
		}
		return nil
	})
	if queries.texts != nil {
		m.IDs = []ID{{Name: "group", Texts: queries.texts, Codes: queries.codes}}
	}
	return m, err
}

// checkSparseSize also refuses a small file whose zeros would fill the memory.
func checkSparseSize(path string, rows, width int) error {
	if width == 0 {
		return fmt.Errorf("%s %w: no row has a feature", path, ErrNoData)
	}
	if err := sheet.CheckSize(path, int64(rows), int64(width)); err != nil {
		return err
	}
	if stat, err := os.Stat(path); err == nil && int64(rows)*int64(width) > input.UnpackedLimit(stat.Size()) {
		return fmt.Errorf("%s has %d rows of %d features, nearly all 0, and is too sparse to be held with its zeros", path, rows, width)
	}
	return nil
}

func eachSparseRow(ctx context.Context, path string, opts Options, yield func(label, query []byte, pairs [][]byte) error) error {
	lines, err := input.OpenLines(ctx, path, input.File(path, opts.Progress))
	if err != nil {
		return err
	}
	defer lines.Close()
	var fields [][]byte
	for lines.Scan() {
		line, _, _ := bytes.Cut(lines.Line, []byte("#"))
		if fields = sheet.AppendFields(fields[:0], line); len(fields) == 0 {
			continue
		}
		if err := yield(cutSparseRow(fields)); err != nil {
			return input.LineErrorf(path, lines.Number, "%w", err)
		}
	}
	return lines.Err
}

func cutIndex(pair []byte) (index int, value []byte, err error) {
	colon := bytes.IndexByte(pair, ':')
	index, ok := cell.Digits(pair[:max(0, colon)])
	if !ok || index > sheet.MaxColumns {
		return 0, nil, fmt.Errorf("%.40q is not index:value with an index up to the limit of %d", pair, sheet.MaxColumns)
	}
	return index, pair[colon+1:], nil
}
