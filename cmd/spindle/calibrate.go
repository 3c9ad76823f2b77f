package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/config"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/terminal"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device/live"
)

type calibrateCmd struct {
	Config   config.File      `placeholder:"FILE" help:"Take the source from the TOML file that run uses."`
	Source   sources.Flags    `embed:""`
	Output   string           `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Classes  []string         `default:"open,closed" help:"What the wearer is asked for."`
	Protocol station.Protocol `embed:""`
	Record   string           `placeholder:"DIR" help:"Where to save the recording (default: the model's name, with -trials)."`
	Live     bool             `help:"Go on to run the new model, until Ctrl-C."`
	Rate     positive         `group:"Signal" placeholder:"HZ" help:"The model's sample rate (default: the sensor's)."`
	Channels []string         `group:"Signal" placeholder:"NAME" help:"The channels that the model takes (default: all). All are recorded."`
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
	if err := cmp.Or(c.check(), out.CheckOutput(c.Output, modelFile)); err != nil {
		return err
	}
	trials, err := cueWearer(ctx, out, c.Source, c.Protocol, c.Record, c.checkSignal)
	if err != nil {
		return err
	}
	progress := out.Progress()
	opts, err := c.options(trials, float64(c.Rate), progress)
	if err != nil {
		return err
	}
	opts.Pipeline.Names = c.Channels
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

// checkSignal finds the flags that do not suit the sensor, before the wearer has sat through the trials.
func (c *calibrateCmd) checkSignal(sensor dataset.Layout) error {
	spec, err := c.spec(&dataset.Set{Recordings: []dataset.Recording{{Layout: sensor}}}, float64(c.Rate))
	if err != nil {
		return err
	}
	spec.Names, spec.Features = c.Channels, cmp.Or(spec.Features, features.Raw) // which asks the least
	spec = spec.WithDefaults(sensor, 0)
	if _, err := pipeline.NewStream(spec, sensor); err != nil {
		return err
	}
	if window := float64(spec.Window) / spec.Rate; window > c.Protocol.Labelled().Seconds() {
		return fmt.Errorf("a window of %.3g s does not fit the %v that are labelled in each trial: shorten --window or raise --trial-length",
			window, c.Protocol.Labelled())
	}
	return nil
}

// cueWearer takes the wearer through a protocol, and records it in folder. It
// first shows the sensor to suits, unless that is nil.
func cueWearer(
	ctx context.Context, out *console.Console, source sources.Flags, protocol station.Protocol, folder string, suits func(dataset.Layout) error,
) (*dataset.Set, error) {
	ctx, interrupt := liveContext(ctx, nil)
	defer interrupt()
	rig := &liveRig{out: out, station: &station.Station{}, options: live.Options{Folder: folder}}
	defer rig.close()
	rig.add(terminal.New(out, rig.station, terminal.Options{Panel: source.Speed > 0}))
	if err := rig.openSource(ctx, source, 0); err != nil {
		return nil, err
	}
	if rig.source.File {
		return nil, usagef("a file cannot follow cues: calibrate a sensor, or use spindle train %s", source.Source)
	}
	if suits != nil {
		if err := suits(rig.source.Info().Layout()); err != nil {
			return nil, usageError{err}
		}
	}
	if err := rig.newSession(ctx); err != nil {
		return nil, err
	}
	trials, err := rig.station.RunCalibration(ctx, protocol)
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
	// The goal is a share of a heap that is mostly untouched queues, so the usual one is too generous.
	defer debug.SetGCPercent(debug.SetGCPercent(5))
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
