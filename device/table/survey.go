package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

const (
	// A marker held for this long marks a stretch, not an instant.
	heldSeconds = 1.0
	// Labels that never last longer than this many rows are markers.
	pulseRows = 2
)

var errLongForm = errors.New("is a second channel: the table is in long form, and needs a column for each channel")

// A run is a stretch of rows with one label or marker.
type run struct {
	text     string
	from, to int64
}

// A track gathers the runs of one column.
type track struct {
	column int
	role   role
	runs   []run
	// cell is the column's last cell, and open is set if that is in the last run.
	cell []byte
	open bool
}

// A survey is a pass over a signal's rows for all but the samples.
type survey struct {
	*plan
	*timing
	tracks []track
	cache  textCache
	finder *gapFinder
	// note, onset and duration are the columns of annotations, or -1.
	note, onset, duration int

	rows, lost int64
	jumps      []jump
	notes      []dataset.Event
}

func (p *plan) newSurvey(t *timing) *survey {
	s := &survey{plan: p, timing: t, cache: textCache{}, note: p.best(noteRole), onset: p.best(onsetRole), duration: p.best(durationRole)}
	// Markers are labels too, so beside a label column they would contradict it.
	events := p.all(labelRole)
	if events == nil {
		events = p.all(markerRole)
	}
	for _, c := range append(events, p.all(idRole, channelRole)...) {
		if !slices.Contains(p.picks, c) {
			s.tracks = append(s.tracks, track{column: c, role: p.columns[c].role})
		}
	}
	if t.clock != nil {
		s.finder = newGapFinder(t.pace)
	}
	return s
}

func (s *survey) read(ctx context.Context, opts Options) error {
	if s.tracks == nil && s.clock == nil && s.counter == nil && s.note < 0 {
		return nil
	}
	r, err := s.openFrames()
	if err != nil {
		return err
	}
	defer r.close()
	for {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := s.add(r, cells); err != nil {
			return err
		}
		if s.rows%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if r.dropped {
		opts.Warnf("%s, line %d: the last line is cut short, and is left out", s.path, r.first)
	}
	if s.finder != nil {
		s.jumps = append(s.jumps, s.finder.finish()...)
	}
	slices.SortStableFunc(s.jumps, func(a, b jump) int { return cmp.Compare(a.row, b.row) })
	return nil
}

func (s *survey) add(r *frameReader, cells [][]byte) error {
	if r.emptied >= emptyRowsInGap && s.clock == nil && s.counter == nil && s.rows > 0 {
		s.jumps = append(s.jumps, jump{s.rows, int64(r.emptied), causeEmpty})
	} else if r.restarted && s.clock == nil && s.rows > 0 {
		s.jumps = append(s.jumps, jump{s.rows, 1, causeRestart})
	}
	events := len(s.jumps) + len(s.notes)
	for i := range s.tracks {
		if err := s.follow(&s.tracks[i], cells, r.eventOnly); err != nil {
			return r.cellError(cells, s.tracks[i].column, err)
		}
		events += len(s.tracks[i].runs)
	}
	if s.finder != nil {
		events += len(s.finder.found)
	}
	if events > MaxEvents {
		return r.errorf("more labels, markers and gaps than the limit of %d; if each row is an example, give --rows features", MaxEvents)
	}
	if err := s.addNote(r, cells); err != nil || r.eventOnly {
		return err
	}
	if s.counter != nil {
		count, err := s.notation.parse(cells[s.counter.column])
		if err != nil {
			return r.cellError(cells, s.counter.column, err)
		}
		if lost := s.counter.lost(count); lost > 0 {
			s.jumps, s.lost = append(s.jumps, jump{s.rows, lost, "counter jump"}), s.lost+lost
		}
	}
	if s.clock != nil {
		time, err := s.clock.read(cells[s.clock.column])
		if err != nil {
			return r.cellError(cells, s.clock.column, err)
		}
		if !math.IsNaN(time) {
			s.finder.add(s.rows, s.rows+s.lost, time)
		}
	}
	s.rows++
	return nil
}

// follow extends a track's last run, or begins another.
func (s *survey) follow(t *track, cells [][]byte, instant bool) error {
	cell, to := cells[t.column], s.rows+1
	if instant {
		to = s.rows
	}
	if string(cell) != string(t.cell) {
		text := s.cache.label(cell)
		if t.role == markerRole && text == "0" {
			text = ""
		} else if t.role == markerRole && text != "" && s.marker != nil {
			text = s.marker(text, cells)
		}
		continued := t.open && t.runs[len(t.runs)-1].text == text
		if t.cell, t.open = append(t.cell[:0], cell...), text != ""; t.open && !continued {
			if t.role == channelRole && t.runs != nil {
				return errLongForm
			}
			if t.role == idRole && t.runs != nil {
				s.jumps = append(s.jumps, jump{s.rows, 1, "a new " + s.columns[t.column].name})
			}
			t.runs = append(t.runs, run{text: text, from: s.rows})
		}
	}
	if t.open {
		t.runs[len(t.runs)-1].to = to
	}
	return nil
}

// addNote reads an annotation that has its own onset and duration.
func (s *survey) addNote(r *frameReader, cells [][]byte) error {
	if s.note < 0 || s.onset < 0 || s.duration < 0 || isBlank(cells[s.onset]) {
		return nil
	}
	note := dataset.Event{Text: unguard(string(cells[s.note]))}
	var err error
	if note.Onset, err = s.notation.parse(cells[s.onset]); err != nil || math.IsNaN(note.Onset) {
		return r.cellError(cells, s.onset, errNotTime)
	}
	if note.Duration, err = s.notation.parse(cells[s.duration]); err != nil || note.Duration < 0 {
		return r.cellError(cells, s.duration, errNotTime)
	}
	if math.IsNaN(note.Duration) {
		note.Duration = 0
	}
	note.Onset -= s.origin
	s.notes = append(s.notes, note)
	return nil
}

// dropRowIDs forgets the breaks made by an id that only numbers the rows.
func (s *survey) dropRowIDs() {
	for _, t := range s.tracks {
		if cause := "a new " + s.columns[t.column].name; s.namesRows(t) {
			s.jumps = slices.DeleteFunc(s.jumps, func(j jump) bool { return j.cause == cause })
		}
	}
}

// indexer returns a function that gives a row's frame index, which counts the gaps above it.
func (s *survey) indexer() func(row int64) int64 {
	lost := make([]int64, len(s.jumps)+1)
	for i, j := range s.jumps {
		lost[i+1] = lost[i] + j.lost
	}
	return func(row int64) int64 {
		return row + lost[sort.Search(len(s.jumps), func(i int) bool { return s.jumps[i].row > row })]
	}
}

// annotations places the runs in time.
func (s *survey) annotations(index func(row int64) int64) []dataset.Event {
	// Without a rate, time is counted in frames.
	rate, all := cmp.Or(s.timing.rate, 1), s.notes
	for _, t := range s.tracks {
		pulses := t.role == labelRole && !slices.ContainsFunc(t.runs, func(r run) bool { return r.text != "0" && r.to-r.from > pulseRows })
		for _, r := range t.runs {
			if t.role == idRole || t.role == channelRole || pulses && r.text == "0" && len(t.runs) > 1 {
				continue
			}
			a := dataset.Event{Onset: float64(index(r.from)) / rate, Text: r.text}
			length := float64(index(r.to-1)+1-index(r.from)) / rate
			if t.role == labelRole && (!pulses || r.text == "0") || t.role == markerRole && length >= heldSeconds {
				a.Duration = length
			}
			all = append(all, a)
		}
	}
	dataset.SortByOnset(all)
	return all
}

// signal surveys the sheet, and returns it as a recording.
func (p *plan) signal(ctx context.Context, opts Options) (*Signal, error) {
	t, err := p.measureTiming(opts)
	if err != nil {
		return nil, err
	}
	t.rate = cmp.Or(t.rate, opts.Rate)
	s := p.newSurvey(t)
	if err := s.read(ctx, opts); err != nil {
		return nil, err
	}
	s.dropRowIDs()
	info := device.Info{Name: p.path, Rate: t.rate, Start: t.start, Channels: make([]device.Channel, len(p.picks))}
	for i, name := range p.names {
		info.Channels[i].Name = name
	}
	if p.unsure != nil {
		for i, c := range p.picks {
			info.Channels[i].Name = fmt.Sprint(c + 1)
		}
	}
	jumps, surveyed, index := s.jumps, s.rows > 0, s.indexer()
	return &Signal{
		Info: info, Annotations: s.annotations(index), Takes: s.takes(index), Unused: p.unused(), Unsure: cmp.Or(p.unsure, s.checkUnmixed()),
		Open: func() (device.Source, error) { return p.openSource(info, jumps, surveyed) },
	}, nil
}
