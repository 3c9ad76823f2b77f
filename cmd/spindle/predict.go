package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/atomicfile"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

type predictCmd struct {
	Model string   `arg:"" help:"The model file."`
	Data  []string `arg:"" sep:"none" help:"Files, folders or globs."`

	Events    string          `placeholder:"FILE.tsv" help:"Also write one recording's states as a BIDS events file."`
	Reading   data.Flags      `embed:""`
	Smoothing decisions.Flags `embed:""`
}

func (predictCmd) Help() string {
	return "Examples:\n\n  spindle predict eyes.safetensors night.edf --json\n" +
		"  spindle predict seizure.safetensors night.edf --events night_events.tsv"
}

func (c *predictCmd) Run(ctx context.Context, out *console.Console) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	set, err := loadData(ctx, m, c.Data, data.Options{Flags: c.Reading}, out)
	if err != nil {
		return err
	}
	if c.Events == "" {
		return c.print(ctx, out, m, set, func(*model.Visit) {})
	}
	if len(set.Recordings) != 1 {
		return usagef("--events describes one recording, and the data hold %d", len(set.Recordings))
	}
	if err := atomicfile.Check(c.Events); err != nil {
		return err
	}
	var timeline eval.Timeline
	err = c.print(ctx, out, m, set, func(v *model.Visit) {
		if class := slices.Index(m.Classes, v.State); class >= 0 {
			timeline.Add(v.Start, v.End, v.State, v.Probabilities[class])
		} else {
			timeline.Add(v.Start, v.End, "", 0)
		}
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(c.Events, func(w io.Writer) error { return eval.WriteEvents(w, timeline.Events) })
}

// print writes every decision, and shows it to also.
func (c *predictCmd) print(ctx context.Context, out *console.Console, m *model.Model, set *dataset.Set, also func(*model.Visit)) error {
	lines := decisions.NewPrinter(bufio.NewWriterSize(out.Out, 1<<16), m.Classes, set, out.JSON)
	decided := make([]bool, len(set.Recordings))
	err := m.Walk(ctx, set, c.Smoothing.Smoothing(), func(v *model.Visit) error {
		if set.Table == nil {
			decided[v.Recording] = true
		}
		also(v)
		return lines.Print(v)
	})
	if flushed := lines.Flush(); err != nil || flushed != nil {
		return cmp.Or(err, flushed)
	}
	first := slices.Index(decided, false)
	if first < 0 {
		return nil
	}
	problem := fmt.Sprintf("%s holds no whole window of %d samples: it is too short, or broken up by NaN or gaps",
		set.Recordings[first].Name, m.Pipeline.Window)
	if !slices.Contains(decided, true) {
		return errors.New(problem)
	}
	out.Notef("warning: %s", problem)
	return nil
}
