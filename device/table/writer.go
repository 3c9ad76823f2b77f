package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// A Heading describes the rows that a Writer is to take.
type Heading struct {
	// IDs names the columns of text that come first. Only CSV holds them.
	IDs []string
	// Columns names the features. If it is nil, they are numbered.
	Columns []string
	Width   int
	// Label names the last column, or is "" if the rows have no labels. npy holds none.
	Label string
	// Rows is the number of rows, which only npy needs, and only if the output is no io.WriterAt.
	Rows int
}

// A Writer writes rows of features as they come.
type Writer struct {
	out     io.Writer
	format  Format
	heading Heading
	buffer  []byte
	rows    int
	// zeroRow and blankRow are the last rows, from 1, with the label 0 and with none.
	zeroRow, blankRow int
}

// NewWriter returns a writer of Text, which is CSV, of LIBSVM, or of NPY.
func NewWriter(out io.Writer, format Format, heading Heading) *Writer {
	w := &Writer{out: out, format: format, heading: heading}
	switch format {
	case NPY:
		w.buffer = w.npyHeader(heading.Rows)
	case Text:
		names := slices.Concat(heading.IDs, heading.Columns)
		for c := len(heading.Columns); c < heading.Width; c++ {
			names = append(names, fmt.Sprint("feature", c+1))
		}
		w.appendCSV(names, nil, heading.Label)
	}
	return w
}

// Write takes a row with a text for each of the heading's IDs. In LIBSVM's format its
// label must be a number, and a row without one gets 0, unless that is a class.
func (w *Writer) Write(ids []string, x []float32, label string) (err error) {
	w.rows++
	switch w.format {
	case NPY:
		for _, value := range x {
			w.buffer = binary.LittleEndian.AppendUint32(w.buffer, math.Float32bits(value))
		}
	case LIBSVM:
		err = w.appendLIBSVM(x, label)
	default:
		w.appendCSV(ids, x, label)
	}
	if err == nil {
		w.buffer, err = flush(w.out, w.buffer)
	}
	return err
}

// Flush writes what is left, after the last row.
func (w *Writer) Flush() error {
	file, seeks := w.out.(io.WriterAt)
	misstated := w.format == NPY && w.rows != w.heading.Rows
	if misstated && !seeks {
		return fmt.Errorf("%d rows came, where the header says %d", w.rows, w.heading.Rows)
	}
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	if misstated && err == nil {
		_, err = file.WriteAt(w.npyHeader(w.rows), 0)
	}
	return err
}

// npyHeader is padded to the same length for any number of rows.
func (w *Writer) npyHeader(rows int) []byte {
	return array.NPYHeader("<f4", fmt.Sprintf("(%d, %d)", rows, w.heading.Width))
}

func (w *Writer) appendCSV(texts []string, x []float32, label string) {
	for _, text := range texts {
		w.buffer = append(appendCell(w.buffer, text), ',')
	}
	for _, value := range x {
		w.buffer = append(appendFloat(w.buffer, value), ',')
	}
	if w.heading.Label != "" {
		w.buffer = append(appendCell(w.buffer, label), ',')
	}
	w.buffer[len(w.buffer)-1] = '\n'
}

func (w *Writer) appendLIBSVM(x []float32, label string) error {
	switch label {
	case "0":
		w.zeroRow = w.rows
	case "":
		label, w.blankRow = "0", w.rows
	}
	if w.zeroRow > 0 && w.blankRow > 0 {
		return fmt.Errorf("row %d has no label, which LIBSVM's format cannot tell from the label 0", w.blankRow)
	}
	if !cell.IsPlain(label) {
		return fmt.Errorf("LIBSVM's labels are numbers, and %q is not one", label)
	}
	w.buffer = append(w.buffer, label...)
	for c, value := range x {
		// The last feature is written even if it is 0, so that the width survives.
		if value != 0 || c == len(x)-1 {
			w.buffer = appendFloat(append(strconv.AppendInt(append(w.buffer, ' '), int64(c+1), 10), ':'), value)
		}
	}
	w.buffer = append(w.buffer, '\n')
	return nil
}

// Write writes the matrix's features and labels as a Writer does.
func (m *Matrix) Write(out io.Writer, format Format) error {
	w := NewWriter(out, format, Heading{Columns: m.Columns, Width: m.Width, Rows: m.Rows(), Label: "label"})
	for row := range m.Rows() {
		if err := w.Write(nil, m.Row(row), m.LabelAt(row)); err != nil {
			return err
		}
	}
	return w.Flush()
}

// LabelAt returns a row's label or target as text, or "" if it has none.
func (m *Matrix) LabelAt(row int) string {
	switch {
	case m.Y[row] == dataset.Unlabelled, m.Classes == nil && m.Values == nil:
		return ""
	case m.Values != nil:
		return string(appendFloat(nil, m.Values[row]))
	}
	return m.Classes[m.Y[row]]
}

// WriteNPYLabels writes the matrix's labels as a NumPy array of strings, or its targets
// as one of numbers. It needs no X. Saved beside NAME.npy as NAME.labels.npy, they are found
// when that is read.
func (m *Matrix) WriteNPYLabels(out io.Writer) (err error) {
	longest := 1
	for _, class := range m.Classes {
		longest = max(longest, utf8.RuneCountInString(class))
	}
	kind := fmt.Sprint("<U", longest)
	if m.Values != nil {
		kind = "<f4"
	}
	data := array.NPYHeader(kind, fmt.Sprintf("(%d,)", m.Rows()))
	for row := 0; row < m.Rows() && err == nil; row++ {
		if m.Values != nil {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(m.Values[row]))
		} else {
			runes := []rune(m.LabelAt(row))
			data, _ = binary.Append(data, binary.LittleEndian, append(runes, make([]rune, longest-len(runes))...)) // runes have a fixed size
		}
		data, err = flush(out, data)
	}
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}
