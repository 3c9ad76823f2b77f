package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

const (
	// mostLabels is far more than any model takes, and bounds what their names cost.
	mostLabels = 1 << 16
	// mostRowNames is the most rows whose own identifiers are kept.
	mostRowNames = 1 << 18
)

var (
	errMissing    = errors.New("is missing or NaN, and a row of features cannot have a gap; fill it in or remove the row")
	errManyLabels = fmt.Errorf("is past the limit of %d different labels; if they are values, give Options.Target", mostLabels)
)

// A Matrix is rows that are each one example. In its Table, Y indexes Classes or, with
// Options.Target, is 0 where Values has a number. Groups and Parts are left unset.
type Matrix struct {
	dataset.Table
	// Classes lists the labels in the order that they first occur, or is nil.
	Classes []string
	// IDs holds the columns that say where rows came from, the widest unit first.
	IDs []ID
	// Timed is set if the rows have times, so that neighbours may resemble each other.
	Timed bool
	// Windows is set if each row is a stretch of one channel, sampled at Rate.
	Windows bool
	Rate    float64
	// Sparse is set if zeros are left out of the file, so that further columns
	// of zeros may be missing from Width.
	Sparse bool
}

// An ID is a column of identifiers.
type ID struct {
	Name string
	// Subject is set if they name people.
	Subject bool
	// Derived is set if they are a part of the next ID's, and no column of the file.
	Derived bool
	Texts   []string
	// Codes holds each row's index in Texts, or -1 where it has none.
	Codes []int32
}

// At returns a row's identifier, or "".
func (id *ID) At(row int) string {
	if id.Codes[row] < 0 {
		return ""
	}
	return id.Texts[id.Codes[row]]
}

// A dictionary numbers the labels in some cells, in the order that they first occur.
type dictionary struct {
	texts []string
	// codes holds cells as they are spelled, as well as their labels.
	codes map[string]int32
}

// code is -1 for a missing value.
func (d *dictionary) code(text []byte) int32 {
	if code, known := d.codes[string(text)]; known {
		return code
	}
	if d.codes == nil {
		d.codes = map[string]int32{"": -1}
	}
	label := cell.Class(text)
	code, known := d.codes[label]
	if !known {
		code, d.texts = int32(len(d.texts)), append(d.texts, label)
		d.codes[label] = code
	}
	if label != string(text) && len(d.codes) < mostLabels {
		d.codes[string(text)] = code
	}
	return code
}

// A labeller gives a matrix's rows their classes, or their targets, one by one.
type labeller struct {
	*Matrix
	numeric  bool
	notation cell.Notation
	classes  dictionary
}

func (m *Matrix) newLabeller(notation cell.Notation, opts Options) *labeller {
	m.Y, m.Values, m.Classes = m.Y[:0], nil, nil
	return &labeller{Matrix: m, numeric: opts.Target != "", notation: notation}
}

func (l *labeller) add(text []byte) error {
	class := dataset.Unlabelled
	if l.numeric {
		number, err := l.notation.Parse(text)
		if err != nil {
			return err
		}
		value, finite := cell.Finite32(number)
		if l.Values = append(l.Values, value); finite {
			class = 0
		}
	} else if len(text) > 0 {
		if class = int(l.classes.code(text)); class >= mostLabels {
			return errManyLabels
		}
		l.Classes = l.classes.texts
	}
	l.Y = append(l.Y, class)
	return nil
}

// A matrixReader reads a sheet as one example to a row.
type matrixReader struct {
	*labeller
	rows        *frameRows
	label       int
	keepMissing bool
	// room is the number of rows that the matrix has been sized for.
	room int
	ids  []*idReader
}

type idReader struct {
	column int
	dictionary
	codes []int32
}

func (f *File) readMatrix(ctx context.Context, s *schema.Schema, opts Options) error {
	rows, err := openFrameRows(ctx, s)
	if err != nil {
		return err
	}
	defer rows.Close()
	m := &Matrix{Table: dataset.Table{Width: len(s.Picks), Columns: s.Names}, Timed: s.Best(schema.Clock) >= 0, Windows: s.Rows == Windows}
	// In a window, a missing sample is a gap like any other.
	r := &matrixReader{labeller: m.newLabeller(s.Notation, opts), rows: rows, label: s.Best(schema.Label), keepMissing: m.Windows || opts.KeepMissing}
	for _, c := range s.Ranked(schema.Subject, schema.Recording, schema.Block) {
		r.ids = append(r.ids, &idReader{column: c})
	}
	if err := r.readAll(ctx); err != nil {
		return err
	}
	rows.Warn(opts.Warnf)
	r.finishIDs()
	if f.Matrix = m; m.Windows {
		f.assume("samples of a window: %s", s.List(s.Picks))
		m.Rate = f.assumeRate(s.Rate, s.UsualRate, opts)
	} else {
		f.assume("features: %s", s.List(s.Picks))
	}
	f.assumeLabels(s, r.label, opts)
	f.Assumed = append(f.Assumed, s.LeftOut([]int{r.label})...)
	if !m.Windows && opts.Width == 0 {
		if deciding := m.decidingColumns(s.Picks); deciding != nil {
			opts.Warnf("%s: the label can be read off one column alone: %s. If it is an identifier or was made from the label, leave it out with Options.Channels",
				s.Path, s.List(deciding))
		}
	}
	return nil
}

func (r *matrixReader) readAll(ctx context.Context) error {
	for r.rows.scanFrame() {
		if r.Rows() == r.room {
			if err := r.grow(ctx); err != nil {
				return err
			}
		}
		if err := r.addRow(r.rows.Cells); err != nil {
			return err
		}
	}
	if r.Rows() == 0 {
		return cmp.Or(r.rows.Err(), fmt.Errorf("%s %w: it has no rows of numbers", r.rows.Path, ErrNoData))
	}
	return r.rows.Err()
}

// grow makes room for more rows. A small matrix doubles. A large one has its rows
// counted, since it could not be held twice.
func (r *matrixReader) grow(ctx context.Context) error {
	const smallValues = 1 << 22
	// A class costs as much as two values, and an identifier as one.
	rows, width := r.Rows(), r.Width+2+len(r.ids)
	if r.room = max(2*rows, 16); rows*width >= smallValues/2 {
		counted, err := r.rows.CountLines(ctx, MaxValues/r.Width+1)
		if err != nil {
			return err
		}
		r.room = max(counted, rows+1)
	}
	if err := sheet.CheckSize(r.rows.Path, int64(r.room), int64(r.Width)); err != nil {
		return err
	}
	r.X, r.Y = withRoom(r.X, r.room*r.Width), withRoom(r.Y, r.room)
	if r.numeric {
		r.Values = withRoom(r.Values, r.room)
	}
	for _, id := range r.ids {
		id.codes = withRoom(id.codes, r.room)
	}
	return nil
}

// withRoom is slices.Grow without the rounding up.
func withRoom[T any](items []T, room int) []T { return append(make([]T, 0, room), items...) }

func (r *matrixReader) addRow(cells [][]byte) error {
	begin := len(r.X)
	r.X = r.X[:begin+r.Width]
	row := r.X[begin:]
	for i, c := range r.rows.schema.Picks {
		value, err := r.notation.Parse(cells[c])
		if err != nil {
			return r.rows.CellError(cells, c, err)
		}
		var finite bool
		if row[i], finite = cell.Finite32(value); !finite && !r.keepMissing {
			return r.rows.CellError(cells, c, errMissing)
		}
	}
	for _, id := range r.ids {
		id.codes = append(id.codes, id.code(cells[id.column]))
	}
	// One name for each row groups nothing, and would cost more than the rows.
	if r.Rows() == mostRowNames {
		r.ids = slices.DeleteFunc(r.ids, func(id *idReader) bool { return len(id.texts) > mostRowNames/10*9 })
	}
	if r.label < 0 {
		return r.add(nil)
	}
	if err := r.add(cells[r.label]); err != nil {
		return r.rows.CellError(cells, r.label, err)
	}
	return nil
}

func (r *matrixReader) finishIDs() {
	s := r.rows.schema
	for _, from := range r.ids {
		col := s.Columns[from.column]
		id := ID{Name: cmp.Or(col.Name, "id"), Subject: col.Role == schema.Subject, Texts: from.texts, Codes: from.codes}
		if s.RecordingOf != nil && from.column == s.Best(schema.Block) {
			var recordings dictionary
			codes := make([]int32, r.Rows())
			for row := range codes {
				codes[row] = recordings.code([]byte(s.RecordingOf(id.At(row))))
			}
			r.IDs = append(r.IDs, ID{Name: "recording", Derived: true, Texts: recordings.texts, Codes: codes})
		}
		if id.Texts != nil {
			r.IDs = append(r.IDs, id)
		}
	}
}
