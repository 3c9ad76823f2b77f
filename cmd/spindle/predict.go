package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
)

type predictCmd struct {
	Model string   `arg:"" help:"The model file."`
	Data  []string `arg:"" sep:"none" help:"Files, folders or globs."`

	Events    string          `placeholder:"FILE.tsv" help:"Also write one recording's states as a BIDS events file."`
	Reading   readFlags       `embed:""`
	Smoothing decisions.Flags `embed:""`
}

func (predictCmd) Help() string {
	return "Examples:\n\n  spindle predict eyes.safetensors night.edf --json\n" +
		"  spindle predict seizure.safetensors night.edf --events night_predicted_events.tsv"
}

func (c *predictCmd) Run(ctx context.Context, out *console.Console) error {
	m, err := loadModelBefore(c.Model, c.Data)
	if err != nil {
		return err
	}
	if _, err := m.Resolve(c.Smoothing.Smoothing()); err != nil {
		return usageError{err}
	}
	if c.Events != "" && m.Target != "" {
		return usagef("the model estimates %q, and has no classes to make events of", m.Target)
	}
	set, err := c.Reading.loadUnlabelled(ctx, m, c.Data, out)
	if err != nil {
		return err
	}
	if c.Events == "" {
		return c.print(ctx, out, m, set, func(*model.Visit) {})
	}
	if err := c.checkEvents(set, out); err != nil {
		return err
	}
	var timeline eval.Timeline
	err = c.print(ctx, out, m, set, func(v *model.Visit) {
		if class := slices.Index(m.Classes, v.State); class >= 0 && v.State != model.Unknown {
			timeline.Add(v.Start, v.End, v.State, v.Probabilities[class])
		} else {
			timeline.Add(v.Start, v.End, "", 0)
		}
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(c.Events, func(w io.Writer) error { return eval.WriteEvents(w, timeline.Detections) })
}

// checkEvents keeps the model's opinion from replacing the truth, or passing for it.
func (c *predictCmd) checkEvents(set *dataset.Set, out *console.Console) error {
	if len(set.Recordings) != 1 {
		return usagef("--events describes one recording, and the data hold %d", len(set.Recordings))
	}
	if recording := set.Recordings[0].Name; files.WouldLabel(c.Events, recording) {
		return usagef("train and eval would take %s for the true labels of %s: choose another name, such as predicted_events.tsv", c.Events, recording)
	}
	var header bytes.Buffer
	_ = eval.WriteEvents(&header, nil) // a buffer cannot fail
	return out.CheckOutput(c.Events, console.Product{Name: "a file of predicted events", Is: beginsWith(header.String())}, c.Data...)
}

// print writes every decision, and shows it to also.
func (c *predictCmd) print(ctx context.Context, out *console.Console, m *model.Model, set *dataset.Set, also func(*model.Visit)) error {
	lines := decisions.NewPrinter(bufio.NewWriterSize(out.Out, 1<<16), m.Classes, set, out.JSON)
	decided := make([]bool, len(set.Recordings))
	dropped, err := m.WalkTrials(ctx, set, c.Smoothing.Smoothing(), func(v *model.Visit) error {
		if set.Table == nil {
			decided[v.Recording] = true
		}
		also(v)
		return lines.Print(v)
	})
	if flushed := lines.Flush(); err != nil || flushed != nil {
		return cmp.Or(err, flushed)
	}
	warnDropped(out, dropped)
	first := slices.Index(decided, false)
	if first < 0 {
		return nil
	}
	problem := errNoWindow(set.Recordings[first].Name, m)
	if !slices.Contains(decided, true) {
		return problem
	}
	out.Notef("warning: %v", problem)
	return nil
}

func errNoWindow(name string, m *model.Model) error {
	if m.Pipeline.Epoch != nil {
		return fmt.Errorf("%s holds no marker with a whole trial around it, and the model decides only at markers", name)
	}
	return fmt.Errorf("%s holds no whole window of %d samples: it is too short, or broken up by NaN or gaps", name, m.Pipeline.Window)
}
