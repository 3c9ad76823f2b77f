package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

type evalCmd struct {
	Model string `arg:"" help:"The model to score."`
	labelledData
	Events     bool            `help:"Also score events, by the SzCORE rules."`
	EventClass string          `placeholder:"NAME" help:"The class of those events. By default, the one named seizure or sz, or else the rarest."`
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
	if c.Events && c.EventClass == "" {
		if c.EventClass = eventClass(m); c.EventClass == "" {
			return usagef("say which of %q is the event with --event-class", m.Classes)
		}
	}
	c.keepUnlabelled = c.EventClass != ""
	set, err := c.load(ctx, m, out)
	if err != nil {
		return err
	}
	progress := out.Progress()
	result, err := train.Evaluate(ctx, m, set, train.EvalOptions{EventClass: c.EventClass, Smoothing: c.State.Smoothing(), Progress: progress.Set})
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
	return out.Result(result, func(w io.Writer) {
		scorecard.Scores(w, result.Classes, result.Scores, result.Unit)
		if result.Events != nil {
			fmt.Fprintln(w)
			scorecard.Events(w, c.EventClass, result.Events)
		}
	})
}

// eventClass is the class whose events matter, or "" if the model does not show it.
func eventClass(m *model.Model) string {
	for _, class := range m.Classes {
		if slices.Contains([]string{"seizure", "sz"}, strings.ToLower(class)) {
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
