// Package history describes a recorded run: how it ended, its events, states and
// health, its entropy and its spectrogram. It reads the signal and the decisions
// once. What varies without pause goes into a bounded number of columns, so only
// the events take more memory in a longer run.
package history

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/recorder"
)

// The ways in which a run ends.
const (
	finished = "finished"
	cut      = "cut"
	outage   = "outage"
)

// A Run is one recording, with the decisions logged beside it.
type Run struct {
	Files  []string `json:"files"`
	Wearer string   `json:"wearer,omitempty"`
	// Start is the time of the first frame.
	Start    time.Time `json:"start,omitzero"`
	Rate     float64   `json:"rate"`
	Channels []string  `json:"channels"`
	// Seconds runs from the first frame to the last, gaps included.
	Seconds float64 `json:"seconds"`
	// Ended is "finished", "cut" or "outage".
	Ended     string `json:"ended"`
	Decisions int    `json:"decisions"`
	// Models lists the IDs of those that made the decisions.
	Models []string `json:"models,omitempty"`
	// Causes are those of drift and faults, and Gaps are named by their cause.
	States  []Tally `json:"states"`
	Health  []Tally `json:"health"`
	Causes  []Tally `json:"causes"`
	Gaps    []Tally `json:"gaps"`
	LeadOff []Tally `json:"lead_off"`
	Flat    []Tally `json:"flat"`
	Clipped []Tally `json:"clipped"`
	Markers []Tally `json:"markers"`
	// Events are in order of their start.
	Events []Event  `json:"events"`
	Sleep  []Night  `json:"sleep,omitempty"`
	Notes  []string `json:"notes,omitempty"`

	ending edf.Ending
	// padded is set if the last record is, and unsure if nothing shows how the run ended.
	padded, unsure bool
	clock          recorder.Clock
	// end is that of the last frame, or of the outage that followed it.
	end            float64
	events, health eventList
	grid           grid
	spectrogram    *spectrogram
	entropy        []*level
	distance       *level
	value          *level
}

// WriteReport writes the page of one run, given its files, which may still be growing.
func WriteReport(ctx context.Context, w io.Writer, title string, paths []string) error {
	run, err := Load(ctx, paths, files.Options{})
	if err != nil {
		return err
	}
	return Page(title, []*Run{run}).Write(w)
}

// Load goes through the files of one run, and the logs beside them. Any channels
// that opts names are the spectrogram's: all the others are still checked.
func Load(ctx context.Context, paths []string, opts files.Options) (*Run, error) {
	file, err := files.Load(ctx, paths, opts)
	if err == nil {
		err = file.Playable()
	}
	if err != nil {
		return nil, err
	}
	drawn := opts.Channels
	if opts.Channels, opts.Warn = nil, nil; drawn == nil {
		return read(ctx, file, nil)
	}
	// Some files can be read only by naming their channels.
	if whole, err := files.Load(ctx, paths, opts); err == nil && whole.Playable() == nil {
		if channels, err := dataset.Derive(drawn, whole.Signal.Info.Names()); err == nil {
			return read(ctx, whole, channels)
		}
	}
	return read(ctx, file, nil)
}

// read puts all the channels in the spectrogram if drawn is nil.
func read(ctx context.Context, file *files.File, drawn []dataset.Derivation) (*Run, error) {
	info := file.Signal.Info
	r := &Run{
		Files: file.Paths, Wearer: file.Wearer, Rate: info.Rate, Ended: finished,
		ending: file.Ending, clock: recorder.ReadClock(file.Signal), grid: grid{width: finestColumn},
	}
	if r.ending.Cut() {
		r.Ended = cut
	}
	for i, channel := range info.Channels {
		r.Channels = append(r.Channels, cmp.Or(channel.Name, fmt.Sprint("channel ", i+1)))
	}
	if err := r.readSignal(ctx, file, drawn); err != nil {
		return nil, err
	}
	if err := r.readLogs(ctx); err != nil {
		return nil, err
	}
	r.readAnnotations(file.EventsAsWritten())
	// The recorder pads a record only when it is stopped.
	r.unsure = r.Ended == finished && r.ending == edf.Unstated && (file.Run == "" || !r.padded)
	if r.unsure && file.Run != "" {
		r.Notes = append(r.Notes, "The version that recorded "+filepath.Base(r.Files[0])+" did not note its end. If it was cut off and then repaired, nothing shows it.")
	}
	r.summarise()
	return r, nil
}

func (r *Run) summarise() {
	r.Start, r.Seconds = r.clock.At(r.grid.origin), tidy(r.Seconds)
	r.Events = append([]Event{}, r.events.list...)
	slices.SortStableFunc(r.Events, byStart)
	for i, e := range r.Events {
		r.Events[i].Start, r.Events[i].Seconds, r.Events[i].Time = tidy(e.Start), tidy(e.Seconds), r.clock.At(e.Start)
	}
	r.States = tally(slices.DeleteFunc(slices.Clone(r.Events), isValue), kindState, kindDecision)
	r.Health = tally(r.health.list, kindHealth)
	r.Causes = tally(r.Events, kindDrift, kindFault)
	r.Gaps = tally(r.Events, kindGap, kindOutage)
	r.LeadOff = tally(r.Events, kindLeadOff)
	r.Flat = tally(r.Events, kindFlat)
	r.Clipped = tally(r.Events, kindClipped)
	r.Markers = tally(r.Events, kindMarker)
	r.Sleep = r.nights()
}

// tidy rounds seconds to a microsecond, which takes off what adding them up left.
func tidy(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }
