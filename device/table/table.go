package table

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/exports"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// Limits on input. Whatever passes one is refused before it is allocated.
const (
	// MaxValues is the most values in a Matrix: 1 GiB of float32.
	MaxValues = sheet.MaxValues
	// MaxEvents is the most labels, markers and gaps in a Signal.
	MaxEvents = 1 << 20
)

var (
	// ErrNoData is wrapped by the error for a file that is in no known format or
	// holds no rows of numbers, as opposed to a data file with a fault.
	ErrNoData = sheet.ErrNoData
	// ErrNoColumn is wrapped by the error for a LabelColumn or Target that a file lacks.
	ErrNoColumn = schema.ErrNoColumn
)

// Rows says what the rows of a table or an array are.
type Rows = schema.Rows

// The kinds of row. The zero value leaves it to the file's content.
const (
	Samples  = schema.Samples  // consecutive frames of a signal
	Windows  = schema.Windows  // separate stretches of one channel
	Features = schema.Features // separate examples
)

// A Progress is told that a reading has passed done of a file's total bytes.
type Progress func(done, total int64)

// Options supply what a file does not say. The zero value is ready for use.
type Options struct {
	// Rate is the rate of a signal that states none, in a title or by times of a known unit.
	Rate float64
	// Channels picks columns by name, by number from 1, or by range, as "2-9".
	// Where a file names no columns, as many names as it has channels name them.
	Channels []string
	// Rows settles what the rows are.
	Rows Rows
	// LabelColumn is the name or number of the label column, "last" or "none".
	LabelColumn string
	// Target names, in the same way, a column of numbers to read in place of labels.
	Target string
	// KeepMissing makes a missing feature NaN, and not an error.
	KeepMissing bool

	// Prefer picks a model's channels or features, if Channels is empty and the file has them all.
	Prefer []string
	// PreferRate is a model's rate, for a signal of which nothing else gives one.
	PreferRate float64
	// Width is the number of features that a model takes in a row, or 0.
	Width int

	// Workbook reads an xlsx file. It is xlsx.Text, or nil to refuse such files.
	Workbook func(ctx context.Context, path string, warn func(string)) ([]byte, error)
	// Warn is told of anything doubtful that was assumed or passed over. It may be nil.
	Warn func(string)
	// Progress is told how many of a file's bytes each pass has reached. It may be nil.
	Progress Progress
}

// Warnf passes a formatted note to Warn.
func (o Options) Warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// column is what the options ask for as labels or values, or "".
func (o Options) column() string { return cmp.Or(o.Target, o.LabelColumn) }

// A File holds a Signal or a Matrix, never both.
type File struct {
	// Format names the format or the program that wrote it.
	Format string
	// Assumed says in a few lines what each column or signal was taken for, and why any was left out.
	Assumed []string
	// Signal's events are its labels, markers and breaks. With Options.Target, each
	// label is a number, and lasts while the column has that value.
	Signal *device.Signal
	Matrix *Matrix
	// Origin is the time of a signal's first row by its own clock, or 0, and Seconds its length.
	Origin, Seconds float64
	// Takes is nil unless a column of a signal names the subject or the recording.
	Takes []Take
	// Unsure is set if a signal's channels are only fit to be looked at: the file does
	// not say which of its columns are EEG, or it mixes people's rows.
	Unsure error
}

func (f *File) assume(format string, args ...any) {
	f.Assumed = append(f.Assumed, fmt.Sprintf(format, args...))
}

// Open recognises a file and reads as much as it takes to describe it.
func Open(ctx context.Context, path string, opts Options) (*File, error) {
	format, err := Sniff(path)
	if err != nil {
		return nil, err
	}
	file := &File{Format: string(format)}
	switch isArray := format == IDX || format == NPY; {
	case format == Text, format == ARFF, format == XLSX, isArray && opts.Rows == Samples:
		err = file.readSheet(ctx, path, format, opts)
	case isArray:
		file.Matrix, err = readArray(ctx, path, opts)
	case format == LIBSVM:
		file.Matrix, err = readLIBSVM(ctx, path, opts)
	case format == Frames, format == CytonSD:
		err = file.readDump(ctx, path, format, opts)
	default:
		err = fmt.Errorf("%s %w: it is %s", path, ErrNoData, format)
	}
	if err != nil {
		return nil, err
	}
	if file.Matrix != nil && !file.Matrix.Windows && opts.Rate > 0 {
		return nil, fmt.Errorf("%s is read as rows of features, to which Options.Rate does not apply; if they are not, give Options.Rows samples or windows", path)
	}
	return file, nil
}

func (f *File) readSheet(ctx context.Context, path string, format Format, opts Options) error {
	text, dialect, err := sheetText(ctx, path, format, opts)
	if err != nil {
		return err
	}
	parsed, err := sheet.Open(ctx, path, text, dialect)
	if err != nil {
		return err
	}
	s := exports.Recognise(parsed)
	err = s.Settle(ctx, schema.Request{
		Rate: opts.Rate, PreferRate: opts.PreferRate, Channels: opts.Channels, Prefer: opts.Prefer, Rows: opts.Rows,
		LabelColumn: opts.LabelColumn, Target: opts.Target, Width: opts.Width, Warnf: opts.Warnf,
	})
	if err != nil {
		return err
	}
	f.Format = cmp.Or(s.Program, f.Format)
	if s.Rows != Samples {
		return f.readMatrix(ctx, s, opts)
	}
	err = f.readSignal(ctx, s, opts)
	s.Sample = nil // a signal keeps its schema, and a data set may have thousands
	return err
}

func sheetText(ctx context.Context, path string, format Format, opts Options) (input.Text, sheet.Dialect, error) {
	switch format {
	case XLSX:
		if opts.Workbook == nil {
			return nil, 0, fmt.Errorf("%s is a workbook, which this program does not read; save it as CSV", path)
		}
		text, err := opts.Workbook(ctx, path, opts.Warn)
		return input.Bytes(text), sheet.Grid, err
	case NPY, IDX:
		a, err := array.Open(ctx, path, true)
		if err != nil {
			return nil, 0, err
		}
		defer a.Close()
		text, err := a.Text()
		return text, sheet.Grid, err
	case ARFF:
		return input.File(path, opts.Progress), sheet.ARFF, nil
	}
	return input.File(path, opts.Progress), sheet.Delimited, nil
}

// assumeLabels says which column gave the labels, the markers or the target.
func (f *File) assumeLabels(s *schema.Schema, c int, opts Options) {
	switch {
	case c < 0:
	case opts.Target != "":
		f.assume("target: %s", s.List([]int{c}))
	case s.GuessedLabel:
		f.assume("labels: %s, a guess (Options.LabelColumn none if it is data)", s.List([]int{c}))
	default:
		f.assume("labels: %s", s.List([]int{c}))
	}
}

// assumeRate settles the rate, given the one that a file states and that of its kind. Either may be 0.
func (f *File) assumeRate(stated, usual float64, opts Options) float64 {
	if stated == 0 && opts.Rate == 0 && usual > 0 {
		f.assume("rate: %g Hz, as is usual for such a file (Options.Rate gives another)", usual)
	}
	return cmp.Or(stated, opts.Rate, usual, opts.PreferRate)
}

// Label returns the one spelling of a label: with single spaces, composed accents
// and, for a whole number, plain, so that "+1", "1" and "1.0" are one class.
func Label(text string) string { return cell.Label(text) }

// Pick returns the indices among count columns or signals of those that Options.Channels
// asks for. Names may be nil.
func Pick(asked, names []string, count int) ([]int, error) { return schema.Pick(asked, names, count) }
