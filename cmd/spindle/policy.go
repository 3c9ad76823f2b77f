package main

import (
	"cmp"
	"context"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/model"
)

type policyCmd struct {
	Model  string          `arg:"" help:"The model file."`
	State  decisions.Flags `embed:""`
	Output string          `short:"o" placeholder:"FILE" help:"Where to save the changed model. By default it replaces MODEL."`
}

func (policyCmd) Help() string {
	return "With no flag it only shows the policy. Examples:\n\n  spindle policy eyes.safetensors --smooth 2\n" +
		"  spindle policy seizure.safetensors --alarm seizure=0.3,4s,10s -o alarm.safetensors"
}

func (c *policyCmd) Run(ctx context.Context, out *console.Console) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	settings, err := m.Resolve(c.State.Smoothing())
	if err != nil {
		return usageError{err}
	}
	if c.State.Given() {
		m.Smoothing = settings
	}
	if c.State.Given() || c.Output != "" {
		path := cmp.Or(c.Output, c.Model)
		if err := out.CheckOutput(path, modelFile); err != nil {
			return err
		}
		if err := saveModel(ctx, path, m); err != nil {
			return err
		}
		out.Notef("saved %s", path)
	}
	result := struct {
		model.Smoothing
		Delay      float64           `json:"delay"`
		Calibrated bool              `json:"calibrated"`
		Electrodes *model.Electrodes `json:"electrodes,omitempty"`
	}{settings, m.Delay(settings), m.Calibrated, m.Electrodes}
	return out.Result(result, func(w io.Writer) { scorecard.Policy(w, m) })
}
