package table

import (
	"context"
	"errors"
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// Limits on input. Whatever passes one is refused before it is allocated.
const (
	// maxLine is the most bytes in a line of text.
	maxLine = 4 << 20
	// maxColumns is the most columns or features in a row.
	maxColumns = 1 << 16
	// MaxValues is the most values in a Matrix: 1 GiB of float32.
	MaxValues = 1 << 28
	// MaxEvents is the most labels, markers and gaps in a Signal.
	MaxEvents = 1 << 20
)

// ErrNoData is wrapped by the error for a file that is in no known format or
// holds no rows of numbers, as opposed to a data file with a fault.
var ErrNoData = errors.New("holds no samples")

// Rows says what the rows of a table or an array are.
type Rows string

// The kinds of row. The zero value leaves it to the file's content.
const (
	Samples  Rows = "samples"  // consecutive frames of a signal
	Windows  Rows = "windows"  // separate stretches of one channel
	Features Rows = "features" // separate examples
)

// Options supply what a file does not say. The zero value is ready for use.
type Options struct {
	// Rate is the rate of a signal that states none.
	Rate float64
	// Channels picks columns by name, by number from 1, or by range, as "2-9".
	// Where a file names no columns, as many names as it has channels name them.
	Channels []string
	// Prefer picks these channels if Channels is empty and the file has them all.
	Prefer []string
	// Rows settles what the rows are.
	Rows Rows
	// LabelColumn is the name or number of the label column, "last" or "none".
	LabelColumn string
	// Width is the number of features expected in a row, or 0 if unknown.
	Width int
	// Warn is told of anything that was assumed or passed over. It may be nil.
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

// A File holds a Signal or a Matrix, never both.
type File struct {
	// Format names the format or the program that wrote it.
	Format string
	Signal *Signal
	Matrix *Matrix
}

// A Signal is a recording that can be read any number of times, from any
// number of goroutines.
type Signal struct {
	Info        device.Info
	Annotations []dataset.Event
	// Takes is nil unless a column names the subject or the recording.
	Takes []Take
	// Unused names the columns or signals that are not among the channels.
	Unused []string
	// Unsure is set if the channels are only fit to be looked at: the file does
	// not say which of its columns are EEG, or it mixes people's rows.
	Unsure error
	// Open starts a reading at the first frame.
	Open func() (device.Source, error)
}

// A Matrix is rows that are each one example.
type Matrix struct {
	Width int
	X     []float32
	// Names names the columns, or is nil.
	Names []string
	// Labels and IDs have one entry for each row, or are nil.
	Labels, IDs []string
	// Groups names, for each row, the recording or subject that it came from.
	// It is nil if the file does not say. Without IDs, it numbers blocks of time.
	Groups []string
	// Subgroups divides a file that is all one group, by its next id or by
	// blocks of time. It is otherwise nil.
	Subgroups []string
	// Windows is set if each row is a stretch of one channel, sampled at Rate.
	Windows bool
	Rate    float64
	// Sparse is set if zeros are left out of the file, so that further columns
	// of zeros may be missing from Width.
	Sparse bool
}

// Rows is the number of rows.
func (m *Matrix) Rows() int { return len(m.X) / m.Width }

// Open recognises a file and reads as much as it takes to describe it.
func Open(ctx context.Context, path string, opts Options) (*File, error) {
	format, err := Sniff(path)
	if err != nil {
		return nil, err
	}
	file := &File{Format: string(format)}
	switch isArray := format == IDX || format == NPY; {
	case format == Text, format == ARFF, format == XLSX, isArray && opts.Rows == Samples:
		return openSheet(ctx, path, format, opts)
	case isArray && len(opts.Channels) > 0:
		err = fmt.Errorf("%s is read as rows of features, which have no channels; give --rows samples if it is a recording", path)
	case isArray:
		file.Matrix, err = readArray(path, opts)
	case format == LIBSVM && (len(opts.Channels) > 0 || opts.Rows == Samples || opts.Rows == Windows):
		err = fmt.Errorf("%s holds LIBSVM's rows of features, so neither --channels nor --rows applies", path)
	case format == LIBSVM:
		file.Matrix, err = readLIBSVM(ctx, path, opts)
	case format == Frames:
		file.Signal, err = openFrames(path, opts)
	default:
		err = fmt.Errorf("%s %w: it is %s", path, ErrNoData, format)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

func lineErrorf(path string, line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", path, line, fmt.Errorf(format, args...))
}

// checkSize refuses a matrix past the limits.
func checkSize(path string, rows, width int64) error {
	if width > maxColumns {
		return fmt.Errorf("%s has %d features in a row, and the limit is %d", path, width, maxColumns)
	}
	if rows > MaxValues || rows*width > MaxValues {
		return fmt.Errorf("%s has %d rows of %d features, and the limit is %d values", path, rows, width, MaxValues)
	}
	return nil
}
