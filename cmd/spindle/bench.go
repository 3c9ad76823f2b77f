package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/internal/cold"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/timing"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/model"
)

type benchCmd struct {
	Model string `arg:"" optional:"" help:"The model to time. Without one, the usual shapes are timed."`
}

func (benchCmd) Help() string {
	return "Cold times are taken with the processor's caches emptied, as a live window finds them.\n\nExamples:\n\n  spindle bench\n  spindle bench eyes.safetensors --json"
}

func (c *benchCmd) Run(ctx context.Context, out *console.Console) error {
	if c.Model == "" {
		return benchSuite(ctx, out)
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	result := struct {
		Kernel string `json:"kernel"`
		timing.Latency
		Cold         cold.Latency `json:"cold"`
		Decision     float64      `json:"decision_ns,omitempty"`
		ColdDecision cold.Latency `json:"cold_decision,omitzero"`
	}{Kernel: kernel.Name(), Latency: timing.Classify(m, nil), Cold: timing.ClassifyCold(m)}
	if m.Pipeline != nil {
		if result.Decision, result.ColdDecision, err = timing.Decide(m); err != nil {
			return err
		}
	}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Kernel\t%s\n", result.Kernel)
		fmt.Fprintf(w, "Features to probabilities, one window\t%s\t%s\n", timing.Format(result.Single), describeCold(&result.Cold))
		fmt.Fprintf(w, "The same, %d at a time\t%s a window\t\n", timing.BatchRows, timing.Format(result.Batch))
		if m.Pipeline != nil {
			fmt.Fprintf(w, "Samples to decision, monitor included\t%s a window\t%s\n", timing.Format(result.Decision), describeCold(&result.ColdDecision))
		}
	})
}

func describeCold(l *cold.Latency) string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("cold: %s, 99th percentile %s", timing.Format(l.Median), timing.Format(l.P99))
}

func benchSuite(ctx context.Context, out *console.Console) error {
	progress := out.Progress()
	suite, err := timing.RunSuite(ctx, func(done, total int) { progress.Set("timing", done, total) })
	progress.Close()
	if err != nil {
		return err
	}
	result := struct {
		Kernel string `json:"kernel"`
		*timing.Suite
	}{kernel.Name(), suite}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Kernel\t%s\n", result.Kernel)
		for _, figure := range suite.Figures {
			fmt.Fprintf(w, "%s\t%s\tper %s\t%s\n", figure.Work, timing.Format(figure.Nanoseconds), figure.Per, describeCold(figure.Cold))
		}
	})
}
