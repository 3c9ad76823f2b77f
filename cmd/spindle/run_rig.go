package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/dashboard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/outputs"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/terminal"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/gpioline"
	"github.com/spindle-eeg/spindle/device/lsl"
	"github.com/spindle-eeg/spindle/device/recorder"
)

// liveContext keeps a closed pipe from killing the process, and a read of the
// terminal from the background from suspending it. A terminal that hangs up
// ends the run in good order, unless nohup has said otherwise.
func liveContext(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTTIN)
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// A liveRig gathers the parts of a live session for run, calibrate and demo. A
// method whose flag was not given does nothing.
type liveRig struct {
	out     *console.Console
	options live.Options
	source  device.Source
	session *live.Session
	opened  []io.Closer
	// records is set if the session records from its start, and watched if the dashboard may ask it to.
	records, watched bool
	// replays is set if the source is a file, and unhurried if it waits even for standard output.
	replays, unhurried bool
	// wantsLines is set if decisions are to be printed one by one.
	wantsLines bool
	lines      *outputs.Lines
}

func (r *liveRig) add(output live.Output) { r.options.Outputs = append(r.options.Outputs, output) }

func (r *liveRig) close() {
	for _, opened := range slices.Backward(r.opened) {
		_ = opened.Close() // none of them holds data
	}
	r.opened = nil
}

func (r *liveRig) addDisplay(o terminal.Options) {
	display := terminal.New(r.out, o)
	r.add(display)
	r.wantsLines = !display.HasPanel()
}

func (r *liveRig) addMQTT(flags outputs.MQTTFlags) error {
	if flags.Broker == "" {
		return nil
	}
	broker, err := outputs.NewMQTT(flags)
	if err != nil {
		return usageError{err}
	}
	r.add(broker)
	return nil
}

func (r *liveRig) addPins(pins []string, activeLow bool) error {
	for _, pin := range pins {
		name, state, _ := strings.Cut(pin, "=")
		if r.options.Model == nil {
			return usagef("--pin follows a model's state: give --model")
		}
		if classes := r.options.Model.Model.Classes; !slices.Contains(classes, state) {
			return usagef("--pin %s must be LINE=STATE, where STATE is one of %s", pin, strings.Join(classes, ", "))
		}
		active := gpio.Level(!activeLow)
		line, err := gpioline.OpenOutput(sources.Board().Line(name), !active)
		if err != nil {
			return fmt.Errorf("--pin: %w", sources.ExplainLine(err, name))
		}
		r.opened = append(r.opened, line)
		r.add(outputs.NewPin(name, line, state, active))
	}
	return nil
}

func (r *liveRig) addDashboard(flags dashboard.Flags, protocol live.Protocol) error {
	if flags.Listen == "" {
		return nil
	}
	server, err := dashboard.Listen(flags, protocol)
	if err != nil {
		return err
	}
	r.opened, r.watched = append(r.opened, server), true
	r.add(server)
	return nil
}

func (r *liveRig) addLSL(name, address string) error {
	if name == "" {
		return nil
	}
	outlet, err := lsl.Listen(address)
	if err != nil {
		return fmt.Errorf("--lsl: %w", err)
	}
	r.opened = append(r.opened, outlet)
	streams, err := outputs.NewLSL(outlet, name, r.source.Info())
	if err == nil {
		r.add(streams)
	}
	return err
}

// openSource opens the source, and fits the session's options to it.
func (r *liveRig) openSource(ctx context.Context, flags sources.Flags, rate float64) error {
	o := &r.options
	files := sources.Options{Rate: rate, Warn: func(warning string) { warnAll(r.out, []string{warning}) }}
	if o.Model != nil && o.Model.Model.Pipeline != nil {
		files.Rate, files.Prefer = cmp.Or(rate, o.Model.Model.Pipeline.Rate), o.Model.Model.Pipeline.Names
	}
	source, err := sources.Open(ctx, flags, files)
	if errors.Is(err, sources.ErrUsage) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	r.opened, r.source, r.replays = append(r.opened, source), source, source.File
	if source.File {
		o.Train = nil // a file cannot follow cues
	}
	// Recording rounds samples that are not a converter's counts. A file that is
	// only being watched is spared that, so that it gives predict's decisions.
	if r.records || r.watched && !source.File {
		r.source = recorder.Prepare(ctx, source)
	}
	// A simulator in real time stands in for a sensor. At a higher speed it waits
	// for the model and the disk, which nobody promised could keep up with that.
	r.unhurried = source.File || !source.Paced
	o.Lossless = r.unhurried || flags.Speed > 1
	o.Outage = func() string { return source.Status().Outage }
	o.Recorder.MeasuredRate = func() float64 { return source.Status().Rate }
	if source.Wearer != nil {
		o.Cue = func(class string) { source.Wearer.Cue(class) }
	}
	return nil
}

func (r *liveRig) newSession() (err error) {
	if r.wantsLines {
		r.lines = outputs.NewLines(r.out.Out, outputs.LineOptions{
			JSON: r.out.JSON, Wait: r.unhurried,
			Spare: r.records || len(r.options.Outputs) > 1, // the first is the display
		})
		r.add(r.lines)
	}
	r.session, err = live.New(r.source, r.options)
	return err
}

// undelivered fails a run whose results could not be written, as to a full disk.
// A reader that has had enough, such as head, is no failure.
func (r *liveRig) undelivered() error {
	if r.lines == nil || errors.Is(r.lines.Err(), syscall.EPIPE) {
		return nil
	}
	return r.lines.Err()
}

func (r *liveRig) watchButtons(buttons []string) error {
	for _, button := range buttons {
		name, text, _ := strings.Cut(button, "=")
		if err := live.CheckMarker(text); err != nil {
			return usagef("--button: %w", err)
		}
		line, err := gpioline.OpenFalling(sources.Board().Line(name))
		if err != nil {
			return fmt.Errorf("--button: %w", sources.ExplainLine(err, name))
		}
		go func() {
			defer line.Close()
			r.session.MarkPresses(line, cmp.Or(text, name))
		}()
	}
	return nil
}
