package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
)

type evalCmd struct {
	Model string `arg:"" help:"The model to score."`
	labelledData
	Events     bool            `help:"Also score events, and a sweep of alarms for them."`
	EventClass string          `placeholder:"NAME" help:"The class of those events. By default, the one named seizure or sz, or else the rarest."`
	EventRules string          `enum:"auto,szcore,overlap" default:"auto" help:"How events are matched: szcore, overlap, or auto for szcore if the class is named as a seizure."`
	State      decisions.Flags `embed:""`
}

func (evalCmd) Help() string {
	return "Examples:\n\n  spindle eval eyes.safetensors open=monday1.bdf closed=monday2.bdf\n" +
		"  spindle eval seizure.safetensors night.edf --events"
}

func (c *evalCmd) Run(ctx context.Context, out *console.Console) error {
	if err := c.State.Validate(); err != nil {
		return usageError{err}
	}
	m, err := loadModelBefore(c.Model, c.Data)
	if err != nil {
		return err
	}
	if _, err := m.Resolve(c.State.Smoothing()); err != nil {
		return usageError{err}
	}
	if (c.Events || c.EventRules != "auto") && c.EventClass == "" {
		if m.Target != "" {
			return usagef("the model estimates %q, and has no classes to make events of", m.Target)
		}
		if c.EventClass = eventClass(m); c.EventClass == "" {
			return usagef("say which of %q is the event with --event-class", m.Classes)
		}
	}
	c.keepUnlabelled = c.EventClass != ""
	set, err := c.load(ctx, m, c.Data, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	result, err := train.Evaluate(ctx, m, set, train.EvalOptions{
		EventClass: c.EventClass, EventRules: c.rules(m), Smoothing: c.State.Smoothing(), Progress: progress.Set,
	})
	progress.Close()
	if err != nil {
		return err
	}
	if result.Seen > 0 {
		out.Notef("warning: the model was trained on some of these data (%d recognised), so the figures flatter it", result.Seen)
	}
	if result.Faults > 0 {
		out.Notef("warning: %d of the %d windows scored had a faulty signal", result.Faults, result.Items)
	}
	warnDropped(out, result.Dropped)
	return out.Result(result, func(w io.Writer) {
		scorecard.Report(w, result.Classes, result.Report, result.Unit)
		if result.Delay > 0 {
			fmt.Fprintf(w, "\nAveraging makes each change %.3g s late; --smooth 1 turns it off.\n", result.Delay)
		}
		if result.Events != nil {
			fmt.Fprintln(w)
			scorecard.Events(w, result.Events)
		}
	})
}

func (c *evalCmd) rules(m *model.Model) *eval.Rules {
	switch c.EventRules {
	case "szcore":
		return new(eval.SzCORE())
	case "overlap":
		return new(train.OverlapRules(m, c.State.Smoothing()))
	}
	return nil
}

func warnDropped(out *console.Console, d pipeline.Dropped) {
	if total := d.Edge + d.Gap + d.Late; total > 0 {
		out.Notef("warning: %s gave no decision: %d past an end of the signal, %d across a gap, %d with a late marker",
			console.Count(total, "trial"), d.Edge, d.Gap, d.Late)
	}
}

// eventClass is the class whose events matter, or "" if the model does not show it.
func eventClass(m *model.Model) string {
	for _, class := range m.Classes {
		if train.IsSeizure(class) {
			return class
		}
	}
	if m.Validation == nil || len(m.Validation.Confusion) != len(m.Classes) {
		return ""
	}
	counts := make([]int, len(m.Classes))
	for class, row := range m.Validation.Confusion {
		for _, count := range row {
			counts[class] += count
		}
	}
	return m.Classes[slices.Index(counts, slices.Min(counts))]
}
