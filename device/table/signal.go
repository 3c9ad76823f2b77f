package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// A Take is one of the recordings that a table of samples holds end to end.
type Take struct {
	// Onset is in the time of the events. Every take but the first follows a break.
	Onset float64
	// Subject and Recording are its cells in such columns, or "".
	Subject, Recording string
}

// readSignal surveys a sheet, and describes it as a recording.
func (f *File) readSignal(ctx context.Context, s *schema.Schema, opts Options) error {
	if s.Width > 1 {
		f.assume("channels: %s", s.List(s.Picks))
	}
	timing, err := f.fitTiming(ctx, s, opts)
	if err != nil {
		return err
	}
	survey := newSurvey(s, timing, opts)
	if err := survey.read(ctx, opts); err != nil {
		return err
	}
	labels := survey.labelTrack()
	if opts.LabelColumn == "none" {
		labels, survey.notes = track{column: -1}, slices.DeleteFunc(survey.notes, dataset.Event.IsLabel)
	}
	used := []int{labels.column, survey.note, survey.onset, survey.duration, s.Best(schema.Invalid)}
	f.assumeLabels(s, labels.column, opts)
	if survey.note >= 0 && opts.LabelColumn != "none" {
		f.assume("events: %s", s.List([]int{survey.note}))
	}
	if timing.Timed() {
		used = append(used, timing.clockColumn)
	}
	if timing.Counted() {
		f.assume("counter: %s", s.List([]int{timing.counterColumn}))
		used = append(used, timing.counterColumn)
	}
	f.Assumed = append(f.Assumed, s.LeftOut(used)...)

	info, jumps := device.Info{Name: s.Path, Rate: timing.rate, Start: timing.start, Channels: channelsOf(s)}, survey.jumps
	f.Signal = &device.Signal{Info: info, Events: survey.events(labels), Open: func() (device.Source, error) { return openSource(s, info, jumps) }}
	f.Origin, f.Seconds = timing.origin, survey.seconds(survey.rows)
	f.Takes, f.Unsure = survey.takes(), cmp.Or(s.Unsure, survey.checkUnmixed())
	return nil
}

func channelsOf(s *schema.Schema) []device.Channel {
	channels := make([]device.Channel, len(s.Picks))
	for i, c := range s.Picks {
		if s.Unsure != nil {
			channels[i].Name = strconv.Itoa(c + 1)
		} else if s.Names != nil {
			channels[i].Name = s.Names[i]
		}
		channels[i].Kind = device.KindOf(channels[i].Name)
		if col := s.Columns[c]; col.Role == schema.Aux && cell.Microvolts(col.Unit) == 0 {
			channels[i].Unit = col.Unit
		}
	}
	return channels
}

// timing is what the counter and the clock of a signal say.
type timing struct {
	*timeline.Timeline
	// clock is nil, and a column -1, if there is none.
	clock                      *timeline.Clock
	clockColumn, counterColumn int
	rate                       float64
	start                      time.Time
	// origin is the time of the first row.
	origin float64
}

// read returns a row's count, and its time in the clock's unit. Either may be NaN.
func (t *timing) read(r *frameRows, cells [][]byte) (count, time float64, err error) {
	count, time = math.NaN(), math.NaN()
	if t.counterColumn >= 0 {
		if value, err := r.Notation.Parse(cells[t.counterColumn]); err == nil {
			count = value
		}
	}
	if t.clock != nil {
		if time, err = t.clock.Read(cells[t.clockColumn]); err != nil {
			err = r.CellError(cells, t.clockColumn, err)
		}
	}
	return count, time, err
}

// readFirst returns the counts and times of the first rows, and the first cell that holds a time.
func (t *timing) readFirst(ctx context.Context, s *schema.Schema) (counts, times []float64, first []byte, err error) {
	if t.clock == nil && t.counterColumn < 0 {
		return nil, nil, nil, nil
	}
	r, err := openFrameRows(ctx, s)
	if err != nil {
		return nil, nil, nil, err
	}
	defer r.Close()
	for len(times) < timeline.FitRows && r.scanFrame() {
		count, time, err := t.read(r, r.Cells)
		if err != nil {
			return nil, nil, nil, err
		}
		if counts, times = append(counts, count), append(times, time); first == nil && !math.IsNaN(time) {
			first = bytes.Clone(r.Cells[t.clockColumn])
		}
	}
	return counts, times, first, r.Err()
}

// fitTiming settles the rate: the one stated, or else the clock's, or else the one given.
func (f *File) fitTiming(ctx context.Context, s *schema.Schema, opts Options) (*timing, error) {
	t := &timing{clock: s.NewClock(), clockColumn: s.Best(schema.Clock), counterColumn: s.Best(schema.Counter), rate: s.Rate}
	counts, times, first, err := t.readFirst(ctx, s)
	if err != nil {
		return nil, err
	}
	basis := timeline.Unknown
	if known := slices.DeleteFunc(slices.Clone(times), math.IsNaN); len(known) > 0 {
		t.clock = s.NewClock() // to start again at the first row
		var rough float64
		rough, basis = t.clock.FindUnit(known, cmp.Or(s.Rate, opts.Rate))
		untimed := float64(slices.Index(times, known[0]))
		t.origin, t.start = known[0]*t.clock.Scale-untimed/rough, t.clock.Date(first)
		floats.Scale(t.clock.Scale, times)
	}
	t.Timeline = timeline.Fit(times, counts, s.WallClock, !t.start.IsZero())
	if t.Measured < 0 {
		return nil, fmt.Errorf("%s: the times in %s run backwards; sort the rows oldest first", s.Path, s.ColumnName(t.clockColumn))
	}
	if t.Timed() {
		f.assumeClock(s.List([]int{t.clockColumn}), t.clock.Scale, basis)
		if t.rate == 0 && basis != timeline.Unknown {
			t.rate, err = t.clockRate(s, opts)
		}
	} else {
		t.clock = nil
	}
	t.rate = f.assumeRate(t.rate, s.UsualRate, opts)
	return t, err
}

func (f *File) assumeClock(name string, scale float64, basis timeline.Basis) {
	unit := map[float64]string{cell.Day: "days", 3600: "hours", 60: "minutes", 1: "seconds", 1e-3: "milliseconds", 1e-6: "microseconds", 1e-9: "nanoseconds"}[scale]
	switch basis {
	case timeline.Known:
		f.assume("clock: %s, in %s", name, unit)
	case timeline.Guessed:
		f.assume("clock: %s, guessed to be in %s (Options.Rate overrides that)", name, unit)
	default:
		f.assume("clock: %s, in an unknown unit, so it only shows gaps", name)
	}
}

// clockRate is 0 if the times cannot be trusted for a rate.
func (t *timing) clockRate(s *schema.Schema, opts Options) (float64, error) {
	const slowestSignal, slowestEEG = 0.5, 100
	expected := cmp.Or(opts.Rate, opts.PreferRate)
	switch rate := t.Rate(expected); {
	case rate == expected:
		return rate, nil
	case s.Slow != "" && t.Measured < slowestEEG, opts.Rows == "" && t.Measured < slowestSignal:
		pace := fmt.Sprintf("%.2g rows a second", t.Measured)
		if stats.Near(t.Measured, 1, 0.1) {
			pace = "one row a second"
		}
		return 0, fmt.Errorf("%s has %s, which is not a waveform; %s", s.Path, pace, cmp.Or(s.Slow, "give Options.Rows features to classify each row"))
	case s.WallClock && !timeline.IsUsualRate(t.Measured):
		opts.Warnf("%s: its rows arrived at %.4g a second, which is no device's rate, so Options.Rate must give it", s.Path, t.Measured)
		return 0, nil
	case rate > timeline.FastestRate:
		return 0, fmt.Errorf("%s: the times in %s give a rate of %.3g Hz, and the limit is %g", s.Path, s.ColumnName(t.clockColumn), rate, timeline.FastestRate)
	default:
		return rate, nil
	}
}
