package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/atomicfile"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/config"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/terminal"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

type calibrateCmd struct {
	Config   config.File   `placeholder:"FILE" help:"Take the source from the TOML file that run uses."`
	Source   sources.Flags `embed:""`
	Output   string        `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Classes  []string      `default:"open,closed" help:"What the wearer is asked for."`
	Protocol live.Protocol `embed:""`
	Record   string        `placeholder:"DIR" help:"Where to save the recording (default: the model's name, with -trials)."`
	Live     bool          `help:"Go on to run the new model, until Ctrl-C."`
	trainFlags
}

func (*calibrateCmd) Help() string {
	return `The classes come in random order. Each cue is shown and sounded: one beep for the first class, two for the second, and so on.

Examples:

    spindle calibrate --source sim --speed 0 -o eyes.safetensors
    spindle calibrate --source pieeg --classes rest,count --trials 10 -o sums.safetensors --live`
}

func (c *calibrateCmd) Run(ctx context.Context, out *console.Console) error {
	c.Protocol.Classes, c.Protocol.Seed = c.Classes, c.Seed
	c.Record = cmp.Or(c.Record, strings.TrimSuffix(c.Output, filepath.Ext(c.Output))+"-trials")
	if err := c.Protocol.Check(); err != nil {
		return usageError{err}
	}
	if err := cmp.Or(c.check(), atomicfile.Check(c.Output)); err != nil {
		return err
	}
	trials, err := cueWearer(ctx, out, c.Source, c.Protocol, c.Record)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts, err := c.options(trials, 0, progress)
	if err != nil {
		return err
	}
	m, report, err := fitAndSave(ctx, trials, opts, c.Output)
	progress.Close()
	if err != nil {
		return fmt.Errorf("%w; the trials are kept, for spindle train %s", err, c.Record)
	}
	warnAll(out, report.Warnings)
	if err := out.Result(report, func(w io.Writer) { scorecard.Training(w, m, report) }); err != nil || !c.Live {
		return err
	}
	return newRunCmd(c.Source, c.Output).Run(ctx, out)
}

// cueWearer takes the wearer through a protocol, and records it in folder.
func cueWearer(ctx context.Context, out *console.Console, source sources.Flags, protocol live.Protocol, folder string) (*dataset.Set, error) {
	ctx, interrupt := liveContext(ctx)
	defer interrupt()
	rig := &liveRig{out: out, records: true, options: live.Options{Folder: folder}}
	defer rig.close()
	rig.add(terminal.New(out, terminal.Options{Panel: source.Speed > 0}))
	if err := rig.openSource(ctx, source, 0); err != nil {
		return nil, err
	}
	if rig.replays {
		return nil, usagef("a file cannot follow cues: calibrate a sensor, or use spindle train %s", source.Source)
	}
	if err := rig.newSession(); err != nil {
		return nil, err
	}
	trials, err := rig.session.RunCalibration(ctx, protocol)
	terminal.Summarize(out, rig.session.Status())
	return trials, err
}

func fitAndSave(ctx context.Context, trials *dataset.Set, opts train.Options, path string) (*model.Model, train.Report, error) {
	m, report, err := train.Fit(ctx, trials, opts)
	if err == nil {
		err = saveModel(ctx, path, m)
	}
	return m, report, err
}

// trainFromDashboard keeps to one core, which leaves the others to the sensor.
func trainFromDashboard(ctx context.Context, trials *dataset.Set, path string) (*model.Model, string, error) {
	defer debug.FreeOSMemory()
	m, report, err := fitAndSave(ctx, trials, train.Options{Threads: 1}, path)
	if err != nil {
		return nil, "", err
	}
	return m, strings.Join(append([]string{validationSummary(report.Validation)}, report.Warnings...), "; "), nil
}

func validationSummary(v *train.Validation) string {
	return fmt.Sprintf("%s right on %s held out in turn (chance: %s)",
		scorecard.Percent(v.Accuracy), v.Split.Count(v.Units), scorecard.Percent(v.Chance))
}
