package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
)

// ReadLabels reads one label for each of a matrix's rows from a file of their
// own: an IDX or npy vector, one-hot rows, or text with a label on each line.
func ReadLabels(path string, rows int) ([]string, error) {
	format, err := Sniff(path)
	if err != nil {
		return nil, err
	}
	var labels []string
	if format == IDX || format == NPY {
		labels, err = arrayLabels(path)
	} else {
		labels, err = textLabels(path, rows)
	}
	if err == nil && len(labels) != rows {
		err = fmt.Errorf("%s has %d labels for %d rows", path, len(labels), rows)
	}
	return labels, err
}

func arrayLabels(path string) ([]string, error) {
	a, err := loadArray(path, false)
	if err != nil {
		return nil, err
	}
	labels := make([]string, a.rows)
	if a.width > 1 && !a.isText() {
		x := make([]float32, a.rows*a.width)
		a.decode(x, 0)
		for i := range labels {
			row := x[i*a.width:][:a.width]
			hot := slices.Index(row, 1)
			if hot >= 0 {
				row[hot] = 0
			}
			if hot < 0 || slices.ContainsFunc(row, func(v float32) bool { return v != 0 }) {
				return nil, fmt.Errorf("%s, row %d: %d values that are not one label", path, i+1, a.width)
			}
			labels[i] = strconv.Itoa(hot)
		}
		return labels, nil
	}
	if a.width > 1 {
		return nil, fmt.Errorf("%s has %d strings in a row, not one label", path, a.width)
	}
	for i := range labels {
		if a.isText() {
			labels[i] = Label(a.text(i))
		} else if value := a.number(i); !math.IsNaN(value) {
			labels[i] = Label(strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	return labels, nil
}

// textLabels takes the last cell of each line, and one line too many as a header.
func textLabels(path string, rows int) ([]string, error) {
	var labels []string
	cache := textCache{}
	err := ReadRecords(path, ',', func(cells []string) error {
		if len(labels) > rows {
			return fmt.Errorf("more labels than the %d rows", rows)
		}
		labels = append(labels, cache.label([]byte(cells[len(cells)-1])))
		return nil
	})
	if len(labels) == rows+1 && !slices.Contains(labels[1:], labels[0]) {
		labels = labels[1:]
	}
	return labels, err
}

// ReadRecords passes each row of a small text table to yield, with its cells
// trimmed. A delimiter of 0 is found from the content. An error from yield is
// returned with the file and line.
func ReadRecords(path string, delimiter byte, yield func(cells []string) error) (err error) {
	s := &sheet{path: path, text: fileText(path, nil), splitter: splitter{delimiter: delimiter}}
	if delimiter == 0 {
		if s.splitter.delimiter, err = findDelimiter(path, s.text); err != nil {
			return err
		}
	}
	r, err := s.openRows()
	if err != nil {
		return err
	}
	defer r.close()
	for {
		cells, err := r.nextCells()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if filled(cells) == 0 {
			continue
		}
		if err := yield(newHeadRow(cells, 0, 0).cells); err != nil {
			return r.errorf("%w", err)
		}
	}
}
