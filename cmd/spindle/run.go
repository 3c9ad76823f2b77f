package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	keys "github.com/spindle-eeg/spindle/boards/config"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/config"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/terminal"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/recorder"
)

// defaultFolder takes the recordings that are made without --record.
const defaultFolder = "recordings"

type runCmd struct {
	Config    config.File     `placeholder:"FILE" help:"Read flags from a TOML file, whose keys are their names."`
	Source    sources.Flags   `embed:""`
	Rate      positive        `placeholder:"HZ" help:"The rate of a file that states none (default: the model's)."`
	Model     string          `placeholder:"MODEL" help:"Classify with this model, and take up any new file that replaces it."`
	Smoothing decisions.Flags `embed:""`
	Duration  time.Duration   `placeholder:"D" help:"Stop after this much signal, such as 90s or 8h."`

	Record       string        `group:"Recording" placeholder:"DIR" help:"Record to BDF files in this folder, with a log of the decisions."`
	FileDuration time.Duration `group:"Recording" default:"1h" help:"Begin a new file after this long."`
	FileMB       int64         `group:"Recording" name:"file-mb" default:"1024" help:"Begin a new file at this many megabytes."`
	SyncEvery    time.Duration `group:"Recording" default:"1s" help:"Commit to the disk this often. A power cut loses that and up to a second more."`
	Patient      string        `group:"Recording" placeholder:"CODE" help:"A code for the wearer. No other personal detail is stored."`
	Keys         []string      `group:"Recording" placeholder:"TEXT" help:"Markers for the keys 1 to 9. Any line that is typed or piped in is a marker too."`
	Button       []string      `group:"Recording" placeholder:"LINE[=TEXT]" help:"Set a marker when a button grounds a GPIO line, as in GPIO27=aura."`
	Markers      string        `group:"Recording" placeholder:"lsl:NAME" help:"Take markers from a Lab Streaming Layer stream, each at its own time."`

	stationFlags
	outputFlags `group:"Outputs"`
}

// newRunCmd returns the command as it is with --model and no other flag of its own.
func newRunCmd(source sources.Flags, modelPath string) *runCmd {
	c := &runCmd{}
	if err := kong.ApplyDefaults(c); err != nil {
		panic(err) // a mistake in the tags
	}
	c.Source, c.Model = source, modelPath
	return c
}

func (*runCmd) Help() string {
	return `Examples:

    spindle run --source sim --model eyes.safetensors --listen 8080
    spindle run --source pieeg --record nights --duration 8h
    spindle run --source nights/first.bdf --speed 0 --model eyes.safetensors --json

Ctrl-C ends a run and completes its recording.`
}

func (c *runCmd) Run(ctx context.Context, out *console.Console) error {
	if err := c.check(); err != nil {
		return usageError{err}
	}
	if c.Bands && !out.JSON {
		return usagef("--bands prints JSON lines: give --json")
	}
	// The heap is a few fixed buffers, so collecting early is cheap and keeps memory flat.
	debug.SetGCPercent(25)
	rig := &liveRig{out: out, station: &station.Station{}, options: live.Options{
		Smoothing: c.Smoothing.Smoothing(), Duration: c.Duration, Record: c.Record != "",
		Recorder: recorder.Options{FileDuration: c.FileDuration, FileSize: c.FileMB << 20, SyncEvery: c.SyncEvery, Patient: c.Patient},
	}}
	if c.mayRecord() {
		rig.options.Folder = cmp.Or(c.Record, c.Folder, defaultFolder)
	}
	ctx, interrupt := liveContext(ctx, rig.records)
	defer interrupt()
	defer rig.close()
	if err := c.assemble(ctx, rig, interrupt); err != nil {
		return err
	}
	err := rig.session.Run(ctx)
	status := rig.session.Status()
	terminal.Summarize(out, status)
	playedWhole := rig.source.File && c.Duration == 0 && ctx.Err() == nil
	if playedWhole && status.Model != nil && status.Model.Decisions == 0 {
		err = cmp.Or(err, errNoWindow(status.Source, status.Model.Model))
	}
	return cmp.Or(err, rig.undelivered())
}

func (c *runCmd) check() error {
	switch {
	case c.Rate != 0 && !c.Source.ReadsFile():
		return errors.New("--rate is for a file that states none: a sensor's is --sensor-rate")
	case c.Markers != "" && (!strings.HasPrefix(c.Markers, markerScheme) || c.Markers == markerScheme):
		return errors.New("--markers must be lsl:NAME")
	case len(c.Keys) > 9:
		return fmt.Errorf("--keys names %d markers, and there are 9 keys", len(c.Keys))
	}
	for _, text := range c.Keys {
		if err := live.CheckMarker(text); err != nil {
			return fmt.Errorf("--keys: %w", err)
		}
	}
	limits := keys.CheckLimits(c.Duration, c.FileDuration, c.SyncEvery, c.FileMB)
	return cmp.Or(limits, c.Smoothing.Validate(), c.Dashboard.Check(), c.outputFlags.check())
}

func (c *runCmd) mayRecord() bool { return c.Record != "" || c.Dashboard.Listen != "" }

// assemble opens the source as late as it can, since a sensor does not wait.
func (c *runCmd) assemble(ctx context.Context, rig *liveRig, interrupt func()) error {
	if c.Model != "" {
		if rig.options.Model = live.LoadModel(c.Model); rig.options.Model.Err != nil && c.Record == "" {
			return rig.options.Model.Err
		}
	}
	locked := rig.model() != nil && rig.model().Pipeline != nil && rig.model().Pipeline.Epoch != nil
	if len(c.Keys)+len(c.Button)+len(c.Markers) > 0 && !c.mayRecord() && !locked {
		return usagef("markers go into a recording or to a locked model: give --record DIR")
	}
	rig.addDisplay(terminal.Options{Panel: true, Markers: c.mayRecord() || locked, Keys: c.Keys, Interrupt: interrupt})
	rig.bands = c.Bands
	if !c.Bands && c.LSL == "" && c.Dashboard.Listen == "" { // which show the signal itself
		rig.latency = rig.options.Latency()
	}
	if err := c.addOutputs(ctx, rig); err != nil {
		return err
	}
	if err := rig.addDashboard(c.stationFlags); err != nil {
		return err
	}
	if err := rig.openSource(ctx, c.Source, float64(c.Rate)); err != nil {
		return err
	}
	if err := c.addLSL(rig); err != nil {
		return err
	}
	return rig.newSession(ctx)
}
