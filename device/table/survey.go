package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

const (
	// A marker held for this long marks a stretch, not an instant.
	heldSeconds = 1.0
	// Labels that never last longer than this many rows are markers.
	pulseRows = 2
	// Spreadsheets save a blank row as empty cells, and so does pandas a frame of
	// NaN. People leave a blank row or two; more in a run are a gap.
	emptyRowsInGap = 3
	// boundary is MNE's mark for a seam. It carries a break into a converted file.
	boundary = "EDGE boundary"
)

var errLongForm = errors.New("is a second channel: the table is in long form, and needs a column for each channel")

// severalCodes matches the markers of one instant in one cell: "770:781" or "[1, 2]".
var severalCodes = regexp.MustCompile(`^\[?\d+(?:(?: ?[:;|] ?|, )\d+)+\]?$`)

// A run is a stretch of rows with one label, marker or identifier.
type run struct {
	text     string
	from, to int64
}

// A track gathers the runs of one column.
type track struct {
	column int
	role   schema.Role
	runs   []run
	// last is the column's last cell, and open is set if that is in the last run.
	last []byte
	open bool
}

// isPulses reports whether all but the 0s last only an instant, and there are such.
func (t track) isPulses() bool {
	return slices.ContainsFunc(t.runs, func(r run) bool { return r.text != "0" }) &&
		!slices.ContainsFunc(t.runs, func(r run) bool { return r.text != "0" && r.to-r.from > pulseRows })
}

// A survey is a pass over a signal's rows for all but the samples.
type survey struct {
	*schema.Schema
	timing *timing
	// numeric is set if the labels are a target's values.
	numeric bool
	tracks  []track
	// note, onset and duration are the columns of events that give their own times, or -1.
	note, onset, duration int

	rows  int64
	notes []dataset.Event
	// jumps ends up ordered by row, and lost holds the frames missing before each and after all.
	jumps []timeline.Jump
	lost  []int64
}

func newSurvey(from *schema.Schema, t *timing, opts Options) *survey {
	s := &survey{
		Schema: from, timing: t, numeric: opts.Target != "",
		note: -1, onset: from.Best(schema.Onset), duration: from.Best(schema.Duration),
	}
	// Markers are labels too, so beside a label column they would contradict it.
	events := s.All(schema.Label)
	if events == nil {
		events = s.Ranked(schema.Marker)
	}
	if s.onset >= 0 {
		if s.note = s.Best(schema.Note); s.note < 0 && s.Best(schema.Label) < 0 && events != nil {
			s.note, events = events[0], nil
		}
	}
	ids := s.Ranked(schema.Subject, schema.Recording, schema.ChannelName)
	if !t.Timed() { // a clock shows by itself whether a new block is a new start
		ids = append(ids, s.All(schema.Block)...)
	}
	for _, c := range append(events, ids...) {
		if !slices.Contains(s.Picks, c) {
			s.tracks = append(s.tracks, track{column: c, role: s.Columns[c].Role})
		}
	}
	return s
}

func (s *survey) read(ctx context.Context, opts Options) error {
	r, err := openFrameRows(ctx, s.Schema)
	if err != nil {
		return err
	}
	defer r.Close()
	for r.scan() {
		if err := s.add(r, r.Cells); err != nil {
			return err
		}
	}
	r.Warn(opts.Warnf)
	s.jumps = slices.Concat(s.jumps, s.timing.Finish(), s.newStarts())
	slices.SortStableFunc(s.jumps, func(a, b timeline.Jump) int { return cmp.Compare(a.Row, b.Row) })
	s.lost = make([]int64, len(s.jumps)+1)
	for i, jump := range s.jumps {
		s.lost[i+1] = s.lost[i] + jump.Lost
	}
	return r.Err()
}

func (s *survey) add(r *frameRows, cells [][]byte) error {
	if s.rows > 0 && !s.timing.Timed() {
		if r.Emptied >= emptyRowsInGap && !s.timing.Counted() {
			s.jumps = append(s.jumps, timeline.Jump{Row: s.rows, Lost: int64(r.Emptied), Cause: causeEmpty})
		} else if r.Restarted {
			s.jumps = append(s.jumps, timeline.Jump{Row: s.rows, Cause: "the header comes again"})
		}
	}
	events := len(s.jumps) + len(s.notes) + s.timing.Found()
	end := s.rows + 1
	if r.aside {
		end = s.rows
	}
	for i := range s.tracks {
		if err := s.follow(&s.tracks[i], cells, end); err != nil {
			return r.CellError(cells, s.tracks[i].column, err)
		}
		events += len(s.tracks[i].runs)
	}
	if events > MaxEvents {
		return r.Errorf("more labels, markers and gaps than the limit of %d; if each row is an example, give Options.Rows features", MaxEvents)
	}
	if err := s.addNotes(r, cells); err != nil || r.aside {
		return err
	}
	count, time, err := s.timing.read(r, cells)
	if s.timing.clock != nil {
		time *= s.timing.clock.Scale
	}
	s.timing.Add(count, time)
	s.rows++
	return err
}

// follow extends a track's last run up to the row end, or begins another.
func (s *survey) follow(t *track, cells [][]byte, end int64) error {
	if now := cells[t.column]; string(now) != string(t.last) {
		text, err := s.textOf(t, cells)
		if err != nil {
			return err
		}
		continued := t.open && t.runs[len(t.runs)-1].text == text
		if t.last, t.open = append(t.last[:0], now...), text != ""; t.open && !continued {
			if t.role == schema.ChannelName && t.runs != nil {
				return errLongForm
			}
			t.runs = append(t.runs, run{text: text, from: s.rows})
		}
	}
	if t.open {
		t.runs[len(t.runs)-1].to = end
	}
	return nil
}

// textOf is "" for a cell that marks nothing.
func (s *survey) textOf(t *track, cells [][]byte) (string, error) {
	if t.role == schema.Label && s.numeric {
		return targetText(s.Notation, cells[t.column])
	}
	text, rewrite := cell.Class(cells[t.column]), s.Columns[t.column].Rewrite
	switch {
	case t.role != schema.Marker || text == "":
	case text == "0":
		return "", nil
	case rewrite != nil:
		return rewrite(text, cells), nil
	}
	return text, nil
}

// targetText spells a target's value as strconv reads it, and a missing one as "".
func targetText(notation cell.Notation, text []byte) (string, error) {
	value, err := notation.Parse(text)
	if err != nil || math.IsNaN(value) {
		return "", err
	}
	return strconv.FormatFloat(value, 'g', 15, 64), nil
}

// addNotes reads events that have their own onset and duration. OpenViBE puts
// several in a row, with colons between.
func (s *survey) addNotes(r *frameRows, cells [][]byte) error {
	if s.note < 0 || cell.IsBlank(cells[s.onset]) {
		return nil
	}
	onsets := bytes.Split(cells[s.onset], []byte(":"))
	texts, durations := bytes.SplitN(cells[s.note], []byte(":"), len(onsets)), [][]byte{}
	if s.duration >= 0 {
		durations = bytes.Split(cells[s.duration], []byte(":"))
	}
	for i, text := range onsets {
		onset, err := s.Notation.Parse(text)
		if err != nil || math.IsNaN(onset) || i >= len(texts) {
			return r.CellError(cells, s.onset, cell.ErrNotTime)
		}
		note := dataset.Event{Onset: onset - s.timing.origin, Text: dataset.UnguardFormula(string(texts[i]))}
		if s.Columns[s.note].Role == schema.Marker {
			note.Text = cell.Class(texts[i])
		}
		if i < len(durations) && !cell.IsMissing(durations[i]) {
			if note.Duration, err = s.Notation.Parse(durations[i]); err != nil || !(note.Duration >= 0) {
				return r.CellError(cells, s.duration, cell.ErrNotTime)
			}
		}
		if note.Text == boundary && s.rows > 0 {
			s.jumps = append(s.jumps, timeline.Jump{Row: s.rows, Cause: "a boundary"})
		} else {
			s.notes = append(s.notes, note)
		}
	}
	return nil
}

// seconds is the time of a row, which counts the gaps above it. Without a rate, it is in frames.
func (s *survey) seconds(row int64) float64 { return s.length(s.index(row)) }

func (s *survey) length(frames int64) float64 { return float64(frames) / cmp.Or(s.timing.rate, 1) }

func (s *survey) index(row int64) int64 {
	return row + s.lost[sort.Search(len(s.jumps), func(i int) bool { return s.jumps[i].Row > row })]
}

// labelTrack returns the labels, or else the best of the marker columns that mark
// anything. Several would put two codes on one instant.
func (s *survey) labelTrack() track {
	for _, t := range s.tracks {
		if t.role == schema.Label || t.role == schema.Marker && t.runs != nil {
			return t
		}
	}
	if len(s.tracks) > 0 && s.tracks[0].role == schema.Marker {
		return s.tracks[0]
	}
	return track{column: -1}
}

// events places a track's runs, and the breaks, in time.
func (s *survey) events(t track) []dataset.Event {
	all, last := s.notes, int64(0)
	for _, jump := range s.jumps {
		if jump.Lost == 0 && jump.Row != last {
			all, last = append(all, dataset.Event{Onset: s.seconds(jump.Row), Text: boundary}), jump.Row
		}
	}
	markers := t.role == schema.Marker || !s.numeric && t.isPulses()
	for _, r := range t.runs {
		event := dataset.Event{Onset: s.seconds(r.from), Duration: s.length(s.index(r.to-1) + 1 - s.index(r.from)), Text: r.text}
		if markers && (event.Duration < heldSeconds || t.role == schema.Label) {
			event.Duration = 0
		}
		switch {
		case markers && r.text == "0":
		case markers && severalCodes.MatchString(r.text):
			for event.Text = range strings.FieldsFuncSeq(r.text, func(c rune) bool { return !unicode.IsDigit(c) }) {
				all = append(all, event)
			}
		default:
			all = append(all, event)
		}
	}
	dataset.SortByOnset(all)
	return all
}
