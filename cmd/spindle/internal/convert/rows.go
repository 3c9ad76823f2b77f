package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// RowIDs heads the columns that say where a window came from. A table that opens
// with them is read back as rows of features, in those groups.
var RowIDs = []string{"recording", "group", "start"}

// Rows describes a table of features that is to be written.
type Rows struct {
	// IDs names the columns of text that come before the features.
	IDs []string
	// Columns names the features, or is nil.
	Columns []string
	Width   int
	// Classes is nil if the rows have none, and Target is "" unless they have values.
	Classes []string
	Target  string
}

// A Row is valid only during the call that it is passed to.
type Row struct {
	IDs []string
	X   []float32
	// Class indexes Rows.Classes, or is dataset.Unlabelled. A row with a value is of class 0.
	Class int
	Value float32
}

// TableFormat goes by the extension of a file of features.
func TableFormat(path string) (table.Format, error) {
	switch extension(path) {
	case ".csv":
		return table.Text, nil
	case ".npy":
		return table.NPY, nil
	case ".libsvm", ".svm":
		return table.LIBSVM, nil
	}
	return "", fmt.Errorf("rows of examples are not a recording, so %s must end in .csv, .npy or .libsvm", path)
}

// Outputs lists a file and those that are written or removed along with it.
func Outputs(path string) []string {
	switch format, _ := TableFormat(path); format {
	case table.NPY:
		return []string{path, path + files.GroupsSuffix, labelsPath(path)}
	case table.LIBSVM:
		return []string{path, path + files.GroupsSuffix}
	}
	return []string{path}
}

func labelsPath(path string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + ".labels.npy"
}

// Write stores the rows that produce passes on, as they come. What the format
// cannot hold goes in files beside it, and there the IDs must be RowIDs. An earlier
// table's are removed, since they would be read as belonging to this one.
func (r Rows) Write(path string, produce func(write func(Row) error) error) (Result, error) {
	format, err := TableFormat(path)
	if err != nil {
		return Result{}, err
	}
	w := &rowWriter{Rows: r, path: path, format: format, labels: table.Matrix{Classes: r.Classes}}
	err = atomicfile.WriteFile(path, func(file *os.File) error {
		if format == table.Text || r.IDs == nil {
			return w.fill(file, produce)
		}
		return atomicfile.Write(path+files.GroupsSuffix, func(out io.Writer) error {
			w.groups = table.NewWriter(out, table.Text, table.Heading{IDs: RowIDs, Columns: []string{"row"}, Width: 1})
			if err := w.fill(file, produce); err != nil {
				return err
			}
			return w.groups.Flush()
		})
	})
	names := map[table.Format]string{table.Text: "CSV", table.NPY: "npy", table.LIBSVM: "LIBSVM"}
	return Result{Format: names[format], Rows: w.count, Features: r.Width}, err
}

type rowWriter struct {
	Rows
	path   string
	format table.Format
	count  int
	// groups is nil unless the IDs go in a file of their own.
	main, groups *table.Writer
	// labels gathers those of an npy file.
	labels table.Matrix
}

func (w *rowWriter) fill(file *os.File, produce func(write func(Row) error) error) error {
	heading := table.Heading{IDs: w.IDs, Columns: w.Columns, Width: w.Width, Label: w.Target}
	if w.Classes != nil {
		heading.Label = "label"
	}
	w.main = table.NewWriter(file, w.format, heading)
	if err := produce(w.write); err != nil {
		return err
	}
	if err := w.main.Flush(); err != nil {
		return err
	}
	for _, beside := range Outputs(w.path)[1:] {
		var err error
		if beside == labelsPath(w.path) && heading.Label != "" {
			err = atomicfile.Write(beside, w.labels.WriteNPYLabels)
		} else if beside == labelsPath(w.path) || w.groups == nil {
			err = os.Remove(beside)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (w *rowWriter) write(row Row) error {
	label := ""
	switch {
	case row.Class == dataset.Unlabelled:
	case w.Target != "":
		label = strconv.FormatFloat(float64(row.Value), 'g', -1, 32)
	case w.Classes != nil:
		label = w.Classes[row.Class]
	}
	if w.format == table.NPY && (w.Target != "" || w.Classes != nil) {
		if w.labels.Y = append(w.labels.Y, row.Class); w.Target != "" {
			w.labels.Values = append(w.labels.Values, row.Value)
		}
	}
	if w.count++; w.groups != nil {
		if err := w.groups.Write(row.IDs, []float32{float32(w.count)}, ""); err != nil {
			return err
		}
	}
	return w.main.Write(row.IDs, row.X, label)
}

// writeMatrix stores a table that was read. LIBSVM's labels are numbers, so names
// are numbered in order, with a warning.
func writeMatrix(ctx context.Context, path string, m *table.Matrix, opts files.Options) (Result, error) {
	format, err := TableFormat(path)
	if err != nil {
		return Result{}, err
	}
	rows := Rows{Columns: m.Columns, Width: m.Width, Classes: m.Classes}
	if format == table.LIBSVM {
		rows.Classes = numberLabels(m.Classes, opts)
	}
	ids := slices.DeleteFunc(slices.Clone(m.IDs), func(id table.ID) bool { return id.Derived })
	for _, id := range ids {
		rows.IDs = append(rows.IDs, id.Name)
	}
	// Outside CSV, a row's number stands in for its start.
	numbered := len(ids) > 0 && (format != table.Text || m.Timed && len(ids) == len(RowIDs)-1)
	if numbered {
		rows.IDs, ids = RowIDs, []table.ID{m.IDs[min(1, len(m.IDs)-1)], m.IDs[0]}
	}
	return rows.Write(path, func(write func(Row) error) error {
		var texts []string
		for row, class := range m.Y {
			texts = texts[:0]
			for _, id := range ids {
				texts = append(texts, id.At(row))
			}
			if numbered {
				texts = append(texts, strconv.Itoa(row))
			}
			if err := cmp.Or(ctx.Err(), write(Row{IDs: texts, X: m.Row(row), Class: class})); err != nil {
				return err
			}
		}
		return nil
	})
}

func numberLabels(labels []string, opts files.Options) []string {
	if !slices.ContainsFunc(labels, func(name string) bool { return strings.Trim(name, "-.0123456789") != "" }) {
		return labels
	}
	names := slices.Sorted(slices.Values(labels))
	numbers := make([]string, len(labels))
	for i, label := range labels {
		numbers[i] = strconv.Itoa(slices.Index(names, label) + 1)
	}
	opts.Warnf("LIBSVM's labels are numbers: from 1, they stand for %q", names)
	return numbers
}
