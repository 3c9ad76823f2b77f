package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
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
	"github.com/spindle-eeg/spindle/device/recorder"
)

type calibrateCmd struct {
	Config   config.File      `placeholder:"FILE" help:"Take the source from the TOML file that run uses."`
	Source   sources.Flags    `embed:""`
	Output   string           `short:"o" required:"" placeholder:"MODEL" help:"Where to save the model."`
	Classes  []string         `default:"open,closed" help:"What the wearer is asked for."`
	Protocol station.Protocol `embed:""`
	Record   string           `placeholder:"DIR" help:"Where to save the recording (default: the model's name, with -trials)."`
	Patient  string           `placeholder:"CODE" help:"A code for the wearer. No other personal detail is stored."`
	Live     bool             `help:"Go on to run the new model, until Ctrl-C."`
	Rate     positive         `group:"Signal" placeholder:"HZ" help:"The model's sample rate (default: the sensor's)."`
	Channels []string         `group:"Signal" placeholder:"NAME" help:"The channels that the model takes (default: all). All are recorded."`
	trainFlags
}

func (*calibrateCmd) Help() string {
	return `The classes come in random order. Each cue is shown and sounded: one beep for the first class, two for the second, and so on.

Examples:

    spindle calibrate --source sim --speed 0 -o eyes.safetensors
    spindle calibrate --source pieeg --classes rest,count --trials 10 -o sums.safetensors --live
    spindle calibrate --source pieeg --classes rest,blink,clench --trials 20 --trial-length 1.5s -o switch.safetensors`
}

func (c *calibrateCmd) Run(ctx context.Context, out *console.Console) error {
	p := &c.Protocol
	p.Classes, p.Channels, p.Reference, p.Locked, p.Seed = c.Classes, c.Channels, c.Reference, c.Locked, c.Seed
	if c.Source.Source == "sim" { // It anticipates nothing, so its trials may repeat as its signal does.
		p.Seed = cmp.Or(p.Seed, 1)
	}
	c.Record = cmp.Or(c.Record, strings.TrimSuffix(c.Output, filepath.Ext(c.Output))+"-trials")
	if err := p.Check(); err != nil {
		return usageError{err}
	}
	if err := cmp.Or(c.check(), out.CheckOutput(c.Output, modelFile)); err != nil {
		return err
	}
	recording := live.Options{Folder: c.Record, Recorder: recorder.Options{Patient: c.Patient}}
	trials, err := cueWearer(ctx, out, c.Source, *p, recording, c.checkSignal)
	if err != nil {
		return err
	}
	m, report, err := c.fit(ctx, trials, out)
	if err == nil {
		err = c.save(ctx, m, out.Force)
	}
	if err != nil {
		return fmt.Errorf("%w; the trials are kept, for spindle train %s", err, c.Record)
	}
	warnAll(out, report.Warnings)
	if err := out.Result(report, func(w io.Writer) { scorecard.Training(w, m, report) }); err != nil || !c.Live {
		return err
	}
	return newRunCmd(c.Source, c.Output).Run(ctx, out)
}

func (c *calibrateCmd) fit(ctx context.Context, trials *dataset.Set, out *console.Console) (*model.Model, train.Report, error) {
	progress := out.Progress()
	defer progress.Close()
	opts, err := c.options(trials, float64(c.Rate), progress)
	if err != nil {
		return nil, train.Report{}, err
	}
	opts.Pipeline = c.suit(opts.Pipeline)
	return train.Fit(ctx, trials, opts)
}

// suit fits a spec to the protocol. Short trials give a model that slides,
// unless it is asked to be locked: there are no cues once it is in use.
func (c *calibrateCmd) suit(spec pipeline.Spec) pipeline.Spec {
	if !c.Locked {
		spec.Epoch, spec.Window, spec.Hop = nil, c.Window.at(spec.Rate), c.Hop.at(spec.Rate)
	}
	return c.Protocol.Fill(spec, spec.Rate)
}

// save lets a model that is no better than chance replace another only by force.
// A run that watches the file would take it up at once.
func (c *calibrateCmd) save(ctx context.Context, m *model.Model, force bool) error {
	if station.AtChance(m) && !force {
		if old, err := model.Load(c.Output); err == nil && !station.AtChance(old) {
			return fmt.Errorf("the model is no better than chance, with %s right where guessing gives %s, so it does not replace %s without --force",
				scorecard.Percent(m.Validation.Accuracy), scorecard.Percent(m.Validation.Chance), c.Output)
		}
	}
	return saveModel(ctx, c.Output, m)
}

// checkSignal finds the flags that do not suit the sensor, before the wearer has sat through the trials.
func (c *calibrateCmd) checkSignal(sensor dataset.Layout) error {
	spec, err := c.spec(&dataset.Set{Recordings: []dataset.Recording{{Layout: sensor, Epoch: c.Protocol.Epoch()}}}, float64(c.Rate))
	if err != nil {
		return err
	}
	spec = c.suit(spec)
	spec.Features = cmp.Or(spec.Features, features.Raw) // which asks the least
	spec = spec.WithDefaults(sensor, 0)
	if _, err := pipeline.NewStream(spec, sensor); err != nil {
		return err
	}
	if labelled := c.Protocol.Labelled(); float64(spec.Window) > math.Round(labelled.Seconds()*spec.Rate) {
		return fmt.Errorf("a window of %.3g s does not fit the %v that are labelled in each trial: shorten --window or raise --trial-length",
			float64(spec.Window)/spec.Rate, labelled)
	}
	return nil
}

// cueWearer takes the wearer through a protocol, and records it. It first shows
// the sensor to suits, unless that is nil.
func cueWearer(
	ctx context.Context, out *console.Console, source sources.Flags, protocol station.Protocol, recording live.Options, suits func(dataset.Layout) error,
) (*dataset.Set, error) {
	ctx, interrupt := liveContext(ctx, nil)
	defer interrupt()
	rig := &liveRig{out: out, station: &station.Station{}, options: recording}
	rig.options.Record = true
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
	if status := rig.session.Brief(); status.Frames > 0 {
		terminal.Summarize(out, status)
	}
	return trials, err
}
