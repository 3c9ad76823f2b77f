package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// The headings of a table of events, as keys, best first.
var (
	onsetHeadings    = []string{"onset", "onsettime", "starttime", "start", "begin", "time", "timestamp"}
	durationHeadings = []string{"duration", "length"}
	endHeadings      = []string{"stoptime", "endtime", "stop", "end", "offset"}
	stageHeadings    = []string{"stage", "sleepstage", "hypnogram"}
	nameHeadings     = slices.Concat([]string{"trialtype", "eventtype", "label", "description", "annotation", "condition", "class"}, stageHeadings,
		[]string{"value", "type", "event", "marker", "trigger", "markervalue", "code", "name", "text"})
)

const (
	// latestEvent bounds an event's times, in seconds.
	latestEvent = 1e12
	// Sleep is scored in epochs of this length, into at most this many stages.
	stageSeconds = 30
	mostStages   = 16
)

// ReadEvents reads the labels of a recording from a text file: a table with a time
// and a name in each row, a sleep stage on each line, or a CHB-MIT summary. With
// Options.Target, each event's text is that column's number. An event without a name is
// left out. It also returns a line that says what was assumed.
func ReadEvents(ctx context.Context, path string, recording device.Info, opts Options) (events []dataset.Event, assumed string, err error) {
	r := &eventReader{opts: opts, start: recording.Start, labels: cell.Labels{}, onset: -1}
	summary := &seizureSummary{recording: recording.Name}
	err = sheet.Records(ctx, path, 0, func(cells []string, comment bool) error {
		if r.header != nil {
			return r.addRow(cells, comment)
		}
		if known, err := summary.addLine(strings.Join(cells, " ")); known || err != nil {
			return err
		}
		return r.addAbove(cells, comment)
	})
	asked := cmp.Or(opts.Target, opts.LabelColumn)
	switch {
	case err != nil:
		return nil, "", err
	case r.header == nil && asked != "" && (summary.found || opts.Target == ""):
		return nil, "", fmt.Errorf("%s: %s %s: %w", path, labelOption(opts), asked, ErrNoColumn)
	case summary.found:
		return summary.finish(), "its seizures, and background between them", nil
	case r.header == nil && !r.isHypnogram():
		return nil, "", fmt.Errorf("%s is not a table of events: it has no column called onset or start, nor a sleep stage on each line", path)
	case r.untimed > 0:
		opts.Warnf("%s: events without an onset are left out (%d)", path, r.untimed)
	}
	if r.onset < 0 {
		return r.events, fmt.Sprintf("a stage for each %d s", stageSeconds), nil
	}
	// A file that labels each channel apart repeats its events.
	dataset.SortByOnset(r.events)
	return slices.Compact(r.events), r.assumed(), nil
}

// An eventReader takes lines for stages until one turns out to be a header.
type eventReader struct {
	opts   Options
	start  time.Time
	labels cell.Labels

	header, units []string
	// The columns, or -1. Without onset, rows are stages.
	onset, duration, end int
	names                []int

	events []dataset.Event
	// rows counts those below the header, and wide is set if one above has several cells.
	rows, untimed int
	wide          bool
}

// addAbove reads a line where no header has been found yet.
func (r *eventReader) addAbove(cells []string, comment bool) error {
	line := strings.Join(cells, ",")
	if strings.HasPrefix(cell.Key(line), "versiontse") { // TUH's older files have no header
		cells = []string{"start", "stop", "label"}
	} else if len(cells) == 1 { // as MNE's "# onset, duration, description" is, above no rows
		cells = strings.Split(line, ",")
	}
	if found, err := r.takeHeader(cells, comment); found || err != nil || comment {
		return err
	}
	if r.wide = r.wide || len(cells) > 1; r.wide || r.rows == 0 && slices.Contains(nameHeadings, cell.Key(line)) {
		return nil
	}
	r.names = []int{0}
	return r.addRow(cells, false)
}

func (r *eventReader) isHypnogram() bool {
	stages := map[string]bool{}
	for _, event := range r.events {
		stages[event.Text] = true
	}
	return !r.wide && (len(stages) <= mostStages || r.opts.Target != "")
}

func (r *eventReader) takeHeader(cells []string, comment bool) (found bool, err error) {
	keys, units := make([]string, len(cells)), make([]string, len(cells))
	for c, heading := range cells {
		keys[c], units[c] = cell.CutUnit(heading)
		keys[c] = cell.Key(keys[c])
	}
	find := func(headings ...string) (columns []int) {
		for _, key := range headings {
			if c := slices.Index(keys, key); c >= 0 {
				columns = append(columns, c)
			}
		}
		return columns
	}
	onsets := find(onsetHeadings...)
	// Emotiv's latency is in seconds, where EEGLAB's is in samples.
	if find("markervalue") != nil {
		onsets = append(find("latency"), onsets...)
	}
	namesEvents := onsets != nil || !comment && find(stageHeadings...) != nil
	// A title may be "Start,12:30" too.
	isTitle := slices.ContainsFunc(cells, isValue) || comment && len(cells) < 2
	if !namesEvents || isTitle {
		return false, nil
	}
	first := func(columns []int) int { return append(columns, -1)[0] }
	r.header, r.units, r.events, r.rows = cells, units, nil, 0
	r.onset, r.duration, r.end, r.names = first(onsets), first(find(durationHeadings...)), first(find(endHeadings...)), find(nameHeadings...)
	if asked := cmp.Or(r.opts.Target, r.opts.LabelColumn); asked != "" {
		r.names = make([]int, 1)
		r.names[0], err = schema.FindColumn(labelOption(r.opts), asked, cells, len(cells))
	}
	return true, err
}

func isValue(text string) bool { return cell.IsNumber([]byte(text)) || cell.IsTime([]byte(text)) }

func (r *eventReader) addRow(cells []string, comment bool) (err error) {
	if comment && (r.onset < 1 || len(cells) != len(r.header)) { // or else the name is such as "#1"
		return nil
	}
	if r.rows == 0 && r.onset >= 0 && sheet.IsUnitRow(cells) {
		copy(r.units, cells)
		return nil
	}
	event := dataset.Event{Onset: float64(r.rows * stageSeconds), Duration: stageSeconds}
	r.rows++
	for _, c := range r.names {
		if r.opts.Target == "" {
			event.Text = cmp.Or(event.Text, r.labels.Of(cellAt(cells, c)))
		} else if event.Text, err = targetText(cell.Any, cellAt(cells, c)); err != nil && r.header != nil {
			return fmt.Errorf("the target %.40q %w", cellAt(cells, c), err)
		}
	}
	if r.onset >= 0 {
		if event.Onset, event.Duration, err = r.times(cells); err != nil {
			return err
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

// times returns NaN for an onset that is missing.
func (r *eventReader) times(cells []string) (onset, duration float64, err error) {
	if onset, err = r.seconds(cells, r.onset); err != nil {
		return 0, 0, err
	}
	c := r.duration
	if duration, err = r.seconds(cells, c); c < 0 {
		c = r.end
		duration, err = r.seconds(cells, c)
		duration -= onset
	}
	if err == nil && duration < 0 {
		err = r.notTime(cells, c, "")
	} else if math.IsNaN(duration) {
		duration = 0
	}
	return onset, duration, err
}

// seconds reads a length of time, or a date, which it counts from the recording's start.
func (r *eventReader) seconds(cells []string, c int) (float64, error) {
	text := cellAt(cells, c)
	value, err := cell.Any.Parse(text)
	when, dated := time.Time{}, false
	if err != nil {
		when, dated = cell.Date(text, r.start.Location())
	} else if scale := cell.EpochScale(value); scale != 0 && cellAt(r.units, c) != nil && r.units[c] == "" {
		when, dated = time.UnixMicro(int64(value*scale*1e6)), true
	}
	switch {
	case dated && when.Year() == 1970: // as MNE writes it for a recording without a date
		return when.Sub(time.Date(1970, 1, 1, 0, 0, 0, 0, when.Location())).Seconds(), nil
	case dated && r.start.IsZero():
		return 0, r.notTime(cells, c, " from the start, and the recording does not say when it began")
	case dated:
		return when.Sub(r.start).Seconds(), nil
	case err != nil || math.Abs(value) > latestEvent:
		return 0, r.notTime(cells, c, " in seconds")
	}
	return value * cmp.Or(cell.Seconds(strings.Trim(string(cellAt(r.units, c)), "()[]")), 1), nil
}

func (r *eventReader) notTime(cells []string, c int, more string) error {
	return fmt.Errorf("the %s %.40q %w%s", strings.Trim(r.header[c], "# "), cellAt(cells, c), cell.ErrNotTime, more)
}

// assumed names the column of labels, and the others that might have been.
func (r *eventReader) assumed() string {
	var others []string
	for c, heading := range r.header {
		if !slices.Contains([]int{r.onset, r.duration, r.end}, c) && (len(r.names) == 0 || c != r.names[0]) {
			others = append(others, heading)
		}
	}
	text := "no column of labels"
	if len(r.names) > 0 {
		text = "column " + r.header[r.names[0]]
	}
	if others != nil && r.opts.LabelColumn == "" && r.opts.Target == "" {
		text += fmt.Sprintf(" (Options.LabelColumn picks among %.200s)", strings.Join(others, ", "))
	}
	return text
}
