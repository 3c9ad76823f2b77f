package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// eventColumns may hold an event's name, as keys, best first.
var eventColumns = []string{"trialtype", "eventtype", "label", "description", "condition", "class", "stage", "value", "type", "event", "marker", "trigger"}

// latestEvent bounds an event's times, in seconds.
const latestEvent = 1e12

// ReadEvents reads a table of events as BIDS lays it out: onset, duration, and a
// name. An event that lacks a name is left out, and with a note one that lacks an onset.
func ReadEvents(path string, opts Options) ([]dataset.Event, error) {
	var events []dataset.Event
	r, untimed := eventReader{cache: textCache{}, columns: eventColumns}, 0
	if opts.LabelColumn != "" {
		r.columns = []string{key(opts.LabelColumn)}
	}
	err := ReadRecords(path, 0, func(cells []string) error {
		if !slices.Contains(r.keys, "onset") {
			r.takeHeader(cells)
			return nil
		}
		if events == nil && isUnitRow(headRow{cells: cells}) {
			copy(r.units, cells)
			return nil
		}
		event, err := r.read(cells)
		switch {
		case err != nil || event.Text == "":
		case math.IsNaN(event.Onset):
			untimed++
		case len(events) == MaxEvents:
			return fmt.Errorf("more events than the limit of %d", MaxEvents)
		default:
			events = append(events, event)
		}
		return err
	})
	if untimed > 0 {
		opts.Warnf("%s: events without an onset are left out (%d)", path, untimed)
	}
	if err == nil && !slices.Contains(r.keys, "onset") {
		err = fmt.Errorf("%s is not a table of events: it has no column called onset", path)
	} else if err == nil && opts.LabelColumn != "" && !slices.Contains(r.keys, r.columns[0]) {
		err = fmt.Errorf("%s has no column called %s", path, opts.LabelColumn)
	}
	return events, err
}

type eventReader struct {
	columns, keys, units []string
	cache                textCache
}

func (r *eventReader) takeHeader(cells []string) {
	r.keys, r.units = nil, nil
	for _, heading := range cells {
		name, unit := cutUnit(heading)
		r.keys, r.units = append(r.keys, key(name)), append(r.units, unit)
	}
}

func (r *eventReader) cell(cells []string, k string) string {
	if c := slices.Index(r.keys, k); c >= 0 && c < len(cells) {
		return cells[c]
	}
	return ""
}

func (r *eventReader) read(cells []string) (event dataset.Event, err error) {
	for _, k := range r.columns {
		event.Text = cmp.Or(event.Text, r.cache.label([]byte(r.cell(cells, k))))
	}
	if event.Onset, err = r.seconds(cells, "onset"); err != nil {
		return event, err
	}
	if event.Duration, err = r.seconds(cells, "duration"); math.IsNaN(event.Duration) {
		event.Duration = 0
	}
	return event, err
}

// seconds returns NaN for a time that is missing.
func (r *eventReader) seconds(cells []string, k string) (float64, error) {
	text := r.cell(cells, k)
	value, err := anyNotation.parse([]byte(text))
	if err != nil || math.Abs(value) > latestEvent || value < 0 && k == "duration" {
		return 0, fmt.Errorf("the %s %.40q %w", k, text, errNotTime)
	}
	return value * cmp.Or(clockScale(strings.Trim(r.cell(r.units, k), "()[]")), 1), nil
}
