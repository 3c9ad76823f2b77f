// Package history draws a recorded run: its states, health, entropy, gaps and
// spectrogram. It reads the signal and the decisions once, into a fixed number
// of columns, so a night takes no more memory than a minute.
package history

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

// A Run is one recording, with the decisions logged beside it. Its fields are a summary.
type Run struct {
	Files    []string  `json:"files"`
	Start    time.Time `json:"start,omitzero"`
	Rate     float64   `json:"rate"`
	Channels []string  `json:"channels"`
	// Seconds runs from the first frame to the last, gaps included.
	Seconds   float64 `json:"seconds"`
	Decisions int     `json:"decisions"`
	// Causes are those of drift and faults, and Gaps are named by their cause.
	States  Tallies  `json:"states"`
	Health  Tallies  `json:"health"`
	Causes  Tallies  `json:"causes"`
	Gaps    Tallies  `json:"gaps"`
	LeadOff Tallies  `json:"lead_off"`
	Markers Tallies  `json:"markers"`
	Notes   []string `json:"notes,omitempty"`

	grid        grid
	spectrogram *spectrogram
	entropy     []*level
	distance    *level
}

// Read goes through a recording and the logs beside its files.
func Read(ctx context.Context, file *files.File) (*Run, error) {
	if err := file.Playable(); err != nil {
		return nil, err
	}
	info := file.Signal.Info
	r := &Run{Files: file.Paths, Start: info.Start, Rate: info.Rate, grid: grid{width: finestColumn}}
	for i, channel := range info.Channels {
		if channel.Name == "" {
			channel.Name = fmt.Sprint("channel ", i+1)
		}
		r.Channels = append(r.Channels, channel.Name)
	}
	if err := r.readSignal(ctx, file); err != nil {
		return nil, err
	}
	for _, a := range file.Signal.Events {
		if a.IsLabel() && r.grid.holds(a.Onset) {
			r.Markers.add(&r.grid, a.Text, a.Onset, min(a.Onset+a.Duration, r.grid.end))
		}
	}
	return r, r.readLogs(ctx)
}

func (r *Run) readSignal(ctx context.Context, file *files.File) error {
	source, err := file.Signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	g, begun := &r.grid, false
	r.spectrogram = newSpectrogram(g, r.Rate, len(r.Channels))
	err = device.Play(ctx, source, func(b *device.Block) error {
		from, before := float64(b.Index)/r.Rate, g.end
		if !begun {
			g.origin, before, begun = from, from, true
		}
		g.reach(float64(b.End()) / r.Rate)
		if from > before {
			r.Gaps.add(g, b.Cause, before, from)
			r.spectrogram.restart()
		}
		for c, name := range r.Channels {
			if b.LeadOff>>c&1 == 1 {
				r.LeadOff.add(g, name, from, g.end)
			}
		}
		r.spectrogram.write(b)
		return nil
	})
	if r.Seconds = g.end - g.origin; err == nil && r.Seconds == 0 {
		return fmt.Errorf("%s holds no samples", r.Files[0])
	}
	return err
}

// logOf is where the recorder keeps the decisions made on a file.
func logOf(recording string) string {
	recording = strings.TrimSuffix(recording, ".gz")
	return strings.TrimSuffix(recording, filepath.Ext(recording)) + ".jsonl"
}

// WriteReport writes the page of one run, given its files, which may still be growing.
func WriteReport(ctx context.Context, w io.Writer, title string, paths []string) error {
	file, err := files.Load(ctx, paths, files.Options{})
	if err != nil {
		return err
	}
	run, err := Read(ctx, file)
	if err != nil {
		return err
	}
	return Page(title, []*Run{run}).Write(w)
}
