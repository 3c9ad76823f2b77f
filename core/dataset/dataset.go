// Package dataset holds labelled data in the two forms that training takes:
// recordings, which are filtered and cut into windows, and tables of feature
// rows, which are used as they are.
//
// Matrices are row-major float32 slices. A class is an index into Set.Classes.
package dataset

import (
	"context"
	"reflect"
	"sort"
	"time"
)

// Unlabelled is the class of a row or window that has none.
const Unlabelled = -1

// A Set holds recordings or a table, never both.
type Set struct {
	Classes []string
	// Target names the value to learn in a regression, which has no Classes.
	// Whatever has a value is then of class 0.
	Target string
	// Channels names the channels to learn from where the recordings hold others:
	// a reference, or the electrodes of a pair. It is otherwise nil.
	Channels   []string
	Recordings []Recording
	Table      *Table
}

// A Table is rows of features.
type Table struct {
	// Width is the number of features in a row.
	Width int
	// Columns names the features, or is nil if they are not stated.
	Columns []string
	// X holds the rows.
	X []float32
	// Y holds each row's class.
	Y []int
	// Values holds each row's target in a regression, and is nil otherwise.
	Values []float32
	// Groups numbers, for each row, the unit that validation keeps on one side
	// of a split. It is nil if the rows are independent.
	Groups []int
	// Parts names the files that the rows came from, in order.
	Parts []Part
}

// A Part is the run of a table's rows that one file gave.
type Part struct {
	Name string
	Rows int
}

// Rows is the number of rows.
func (t *Table) Rows() int { return len(t.Y) }

// Row returns row i without copying it.
func (t *Table) Row(i int) []float32 { return t.X[i*t.Width : (i+1)*t.Width] }

// A Layout says what the frames of a signal hold.
type Layout struct {
	// Rate is in frames a second, or 0 if not stated.
	Rate float64
	// Channels is the number of values in a frame.
	Channels int
	// Names names the channels, or is nil if they are not stated.
	Names []string
	// Kinds and Units say what each channel measures, and in what: "" for
	// microvolts. Each is nil if it would hold nothing else.
	Kinds []Kind
	Units []string
	// Rails holds each channel's converter limits, or is nil if unknown.
	Rails []Rails
}

// Rails are the lowest and highest microvolts that a converter can give. Both
// are 0 if unknown. Step is the microvolts of one count.
type Rails struct{ Low, High, Step float32 }

// A Chunk is a run of consecutive frames. A jump in Index from one chunk's end
// to the next one's start is a gap.
type Chunk struct {
	// Index is the index of the first frame.
	Index int64
	// Samples holds whole frames in microvolts.
	Samples []float32
	// LeadOff has bit c set if the sensor reports channel c's electrode off.
	LeadOff uint64
	// Break is set if these frames do not continue the last ones, whatever
	// their index: the two belong to different recordings.
	Break bool
	// Events holds the markers that became known with these frames. One may be
	// dated a little before them, or after.
	Events []Event
}

// A Recording is one continuous signal, apart from its gaps. It is played
// rather than held, so its length costs no memory.
type Recording struct {
	Name string
	// Group names the unit that validation keeps on one side of a split: the
	// recording itself, or its subject.
	Group string
	// Takes, unless nil, divides a file that holds several recordings end to end,
	// with a gap between each two. Their groups replace Group.
	Takes  []Take
	Layout Layout
	// Start is the wall-clock time of frame 0, or the zero time if unknown.
	Start time.Time
	// Precut is set if the recording is a single window cut by someone else.
	Precut bool
	// Spans lists the labelled stretches, ordered by start.
	Spans []Span
	// Bad lists, by onset, the stretches that no labelled window may touch.
	Bad []Event
	// Markers lists, by onset, the events that a locked model decides on,
	// whether or not they have a class.
	Markers []Event
	// Epoch is what each span covers if the spans are trials laid from markers,
	// and the zero Epoch otherwise.
	Epoch Epoch
	// Play passes the signal to yield from its start, and stops at yield's
	// first error. A chunk is valid only during the call. Play may be called
	// many times, and from several goroutines at once.
	Play func(ctx context.Context, yield func(Chunk) error) error
}

// CutLike reports whether a stream that cuts one recording can cut the other.
func (r *Recording) CutLike(other *Recording) bool {
	return r.Epoch == other.Epoch && reflect.DeepEqual(r.Layout, other.Layout)
}

// Replay is Play with the Markers in the first chunk, as a stream takes them.
func (r *Recording) Replay(ctx context.Context, yield func(Chunk) error) error {
	markers := r.Markers
	return r.Play(ctx, func(c Chunk) error {
		c.Events, markers = markers, nil
		return yield(c)
	})
}

// A Take lasts from Start, in seconds from frame 0, until the next.
type Take struct {
	Start float64
	Group string
}

// TakeAt returns the index of the take that holds a time, or 0 if there are none.
func (r *Recording) TakeAt(seconds float64) int {
	return max(sort.Search(len(r.Takes), func(i int) bool { return r.Takes[i].Start > seconds })-1, 0)
}

// GroupAt returns the group that a time belongs to.
func (r *Recording) GroupAt(seconds float64) string {
	if r.Takes == nil {
		return r.Group
	}
	return r.Takes[r.TakeAt(seconds)].Group
}

// A Span gives one class to the time from Start up to End, in seconds from
// frame 0. A span that covers a whole recording ends at +Inf.
type Span struct {
	Start, End float64
	Class      int
	// Value is the target in a regression.
	Value float32
}

// An Epoch is the time from Start up to End, in seconds from a marker.
type Epoch struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}
