package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/dashboard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/sim"
)

// The simulated wearer changes state every ten seconds, so this shows three changes.
const (
	demoLength = 40 * time.Second
	demoSpeed  = 4
)

type demoCmd struct {
	Duration  *time.Duration  `placeholder:"D" help:"How much signal to classify (default 40s, or no end with --listen)."`
	Speed     *float64        `placeholder:"X" help:"Classify this many times faster than life; 0 does not pace (default 4, or 1 with --listen)."`
	Keep      string          `placeholder:"DIR" help:"Leave the recording and the model in this folder."`
	Dashboard dashboard.Flags `group:"Dashboard" embed:""`
}

func (*demoCmd) Help() string {
	return `No hardware is needed: the real driver reads a simulated ADS1299, on a simulated wearer.

Examples:

    spindle demo
    spindle demo --listen 8080`
}

func (c *demoCmd) Run(ctx context.Context, out *console.Console) (err error) {
	folder := c.Keep
	if folder == "" {
		if folder, err = os.MkdirTemp("", "spindle-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	// Under the manual's name, eyes.safetensors, it could replace a real wearer's model.
	run := c.classification(filepath.Join(folder, "demo.safetensors"))
	if err := run.check(); err != nil {
		return usageError{err}
	}

	protocol := run.Protocol
	protocol.Classes, protocol.Seed = []string{"open", "closed"}, 1
	out.Notef("1. Recording %d trials of eyes open and closed from the simulated board", 2*protocol.Trials)
	quiet := *out
	quiet.Err = io.Discard
	trials, err := cueWearer(ctx, &quiet, sources.Flags{Source: "sim"}, protocol, live.Options{Folder: folder}, nil)
	if err != nil {
		return err
	}

	out.Notef("2. Training a neural network")
	progress := out.Progress()
	recipe := train.Recipe{Model: train.MLP, Features: features.EEG, Hidden: []int{64, 32}}
	opts := train.Options{Recipe: recipe, Pipeline: pipeline.Spec{Hop: 125}, Progress: progress.Set}
	m, report, err := train.Fit(ctx, trials, opts)
	progress.Close()
	if err == nil {
		err = saveModel(ctx, run.Model, m)
	}
	if err != nil {
		return err
	}
	out.Notef("   %s", station.ValidationSummary(report.Validation))

	out.Notef("3. Classifying live, as the wearer opens and closes their eyes every %v", sim.Turn)
	return run.Run(ctx, out)
}

func (c *demoCmd) classification(modelPath string) *runCmd {
	run := newRunCmd(sources.Flags{Source: "sim", Speed: 1}, modelPath)
	run.Dashboard, run.Folder = c.Dashboard, c.Keep
	if c.Dashboard.Listen == "" {
		run.Duration, run.Source.Speed = demoLength, demoSpeed
	}
	if c.Duration != nil {
		run.Duration = *c.Duration
	}
	if c.Speed != nil {
		run.Source.Speed = *c.Speed
	}
	return run
}
