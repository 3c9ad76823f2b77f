package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// The headings of a table of events, as keys, best first.
var (
	onsetHeadings    = strings.Fields("onset recordingonset onsettime starttime start begin from time timestamp sample")
	durationHeadings = strings.Fields("duration length")
	endHeadings      = strings.Fields("stoptime endtime stop end to offset")
	stageHeadings    = strings.Fields("stage sleepstage hypnogram")
	nameHeadings     = slices.Concat(strings.Fields("trialtype eventtype label description annotation condition class"), stageHeadings,
		strings.Fields("value type event marker trigger markervalue code identifier state task activity name text"))
)

// stageSeconds is the length of the epochs in which sleep is scored.
const stageSeconds = 30

// ReadEvents reads the labels of a recording from a text file: a table with a time
// and a name in each row, a sleep stage on each line, or a CHB-MIT summary. With
// Options.Target, each event's text is that column's number. An event without a name is
// left out. It also returns a line that says what was assumed.
func ReadEvents(ctx context.Context, path string, recording device.Info, opts Options) (events []dataset.Event, assumed string, err error) {
	r := &eventReader{opts: opts, clock: eventClock{Info: recording}}
	summary, bare := &seizureSummary{recording: recording.Name}, new(bareRows)
	err = sheet.Records(ctx, path, 0, func(cells []string, comment bool) error {
		if r.header != nil {
			return r.addRow(cells, comment)
		}
		if known, err := summary.addLine(strings.Join(cells, " ")); known || err != nil {
			return err
		}
		if !comment {
			bare.add(cells)
		}
		return r.takeHeader(cells, comment)
	})
	switch {
	case err != nil:
	case summary.found && opts.column() != "":
		err = fmt.Errorf("%s: %s %s: %w", path, labelOption(opts), opts.column(), ErrNoColumn)
	case summary.found:
		return summary.finish(), "its seizures, and background between them", nil
	case r.header == nil:
		assumed, err = r.readBare(ctx, path, bare)
	}
	if err != nil {
		return nil, "", err
	}
	if r.untimed > 0 {
		opts.Warnf("%s: events without an onset are left out (%d)", path, r.untimed)
	}
	// A file that labels each channel apart repeats its events.
	dataset.SortByOnset(r.events)
	return slices.Compact(r.events), cmp.Or(assumed, r.assumed()) + r.clock.assumed, nil
}

type eventReader struct {
	opts  Options
	clock eventClock

	header, units []string
	// The columns, or -1. Without onset, rows are stages, which epoch may number.
	onset, duration, end, epoch int
	names                       []int
	firstEpoch                  float64

	events        []dataset.Event
	rows, untimed int
}

// takeHeader does nothing unless the cells head a table of events.
func (r *eventReader) takeHeader(cells []string, comment bool) (err error) {
	if len(cells) == 1 { // as MNE's "# onset, duration, description" is, above no rows
		cells = strings.Split(cells[0], ",")
	}
	keys, units := make([]string, len(cells)), make([]string, len(cells))
	for c, heading := range cells {
		keys[c], units[c] = cutTimeUnit(heading)
	}
	find := func(headings ...string) (columns []int) {
		for _, key := range headings {
			if c := slices.Index(keys, key); c >= 0 {
				columns = append(columns, c)
			}
		}
		return columns
	}
	first := func(headings ...string) int { return append(find(headings...), -1)[0] }
	onset := first(onsetHeadings...)
	// Emotiv's latency is in seconds, where EEGLAB's may be in any unit.
	if latency := first("latency"); latency >= 0 && (units[latency] != "" || first("markervalue") >= 0) {
		onset = latency
	}
	namesEvents := onset >= 0 || !comment && first(stageHeadings...) >= 0
	// A title may be "Start,12:30" too.
	isTitle := slices.ContainsFunc(cells, isValue) || comment && len(cells) < 2
	if !namesEvents || isTitle {
		return nil
	}
	r.header, r.units, r.names = cells, units, find(nameHeadings...)
	r.onset, r.duration, r.end, r.epoch = onset, first(durationHeadings...), first(endHeadings...), first("epoch")
	if asked := r.opts.column(); asked != "" {
		r.names = make([]int, 1)
		r.names[0], err = schema.FindColumn(labelOption(r.opts), asked, cells, len(cells))
	}
	return err
}

func isValue(text string) bool { return cell.IsNumber([]byte(text)) || cell.IsTime([]byte(text)) }

func (r *eventReader) addRow(cells []string, comment bool) error {
	if comment && (r.onset < 1 || len(cells) != len(r.header)) { // or else the name is such as "#1"
		return nil
	}
	if r.rows == 0 && r.onset >= 0 && sheet.IsUnitRow(cells) && !slices.ContainsFunc(cells, isValue) {
		copy(r.units, cells)
		return nil
	}
	event, err := r.place(cells)
	if err != nil {
		return err
	}
	r.rows++
	for _, c := range r.names {
		if r.opts.Target == "" {
			event.Text = cmp.Or(event.Text, cell.Class(cellAt(cells, c)))
		} else if event.Text, err = targetText(cell.Any, cellAt(cells, c)); err != nil {
			return fmt.Errorf("the target %.40q %w", cellAt(cells, c), err)
		}
	}
	switch {
	case event.Text == "":
	case math.IsNaN(event.Onset):
		r.untimed++
	case len(r.events) == MaxEvents:
		return fmt.Errorf("more events than the limit of %d", MaxEvents)
	default:
		r.events = append(r.events, event)
	}
	return nil
}

func cellAt(cells []string, c int) []byte {
	if c < 0 || c >= len(cells) {
		return nil
	}
	return []byte(cells[c])
}

// place returns a row's event without its text. An onset that is missing is NaN.
func (r *eventReader) place(cells []string) (event dataset.Event, err error) {
	if r.onset < 0 {
		epoch, numbered := cell.Digits(cellAt(cells, r.epoch))
		if !numbered {
			return dataset.Event{Onset: float64(r.rows) * stageSeconds, Duration: stageSeconds}, nil
		}
		if r.rows == 0 { // they count from 0 or from 1
			r.firstEpoch = min(float64(epoch), 1)
		}
		return dataset.Event{Onset: (float64(epoch) - r.firstEpoch) * stageSeconds, Duration: stageSeconds}, nil
	}
	if event.Onset, err = r.seconds(cells, r.onset, r.clock.instant); err != nil {
		return event, err
	}
	c := r.duration
	if c >= 0 {
		event.Duration, err = r.seconds(cells, c, r.clock.length)
	} else if c = r.end; c >= 0 {
		event.Duration, err = r.seconds(cells, c, r.clock.instant)
		event.Duration -= event.Onset
	}
	if err == nil && event.Duration < 0 {
		err = r.cellError(cells, c, cell.ErrNotTime)
	} else if math.IsNaN(event.Duration) {
		event.Duration = 0
	}
	return event, err
}

func (r *eventReader) seconds(cells []string, c int, read func(text []byte, unit string) (float64, error)) (float64, error) {
	seconds, err := read(cellAt(cells, c), strings.Trim(r.units[c], "()[]"))
	if err != nil {
		return 0, r.cellError(cells, c, err)
	}
	return seconds, nil
}

func (r *eventReader) cellError(cells []string, c int, cause error) error {
	return fmt.Errorf("the %s %.40q %w", strings.Trim(r.header[c], "# "), cellAt(cells, c), cause)
}

// assumed names the column of labels, and the others that might have been.
func (r *eventReader) assumed() string {
	if r.onset < 0 {
		return fmt.Sprintf("a stage for each %d s", stageSeconds)
	}
	text, used := "no column of labels", []int{r.onset, r.duration, r.end}
	if len(r.names) > 0 {
		text, used = "column "+r.header[r.names[0]], append(used, r.names[0])
	}
	var others []string
	for c, heading := range r.header {
		if !slices.Contains(used, c) {
			others = append(others, heading)
		}
	}
	if others != nil && r.opts.column() == "" {
		text += fmt.Sprintf(" (Options.LabelColumn picks among %.200s)", strings.Join(others, ", "))
	}
	return text
}
