package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/terminal"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
)

// liveContext keeps a closed pipe from killing the process, and a read of the
// terminal from the background from suspending it. A terminal that hangs up
// ends the run in good order, unless nohup or outlives says otherwise.
func liveContext(ctx context.Context, outlives func() bool) (context.Context, context.CancelFunc) {
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTTIN)
	ctx, cancel := context.WithCancel(ctx)
	if signal.Ignored(syscall.SIGHUP) {
		return ctx, cancel
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for {
			select {
			case <-hangUps:
				if outlives == nil || !outlives() {
					cancel()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// A liveRig gathers the parts of a live session for run, calibrate and demo.
type liveRig struct {
	out            *console.Console
	options        live.Options
	source         *sensors.Source
	station        *station.Station
	stationOptions station.Options
	session        *live.Session
	// made is the session too, for other goroutines.
	made atomic.Pointer[live.Session]
	// wantsLines is set if decisions are to be printed one by one.
	wantsLines bool
	lines      *lines.Output
	// bands is set if those lines are to include band powers.
	bands bool
	// latency is how long frames may wait to be read, or 0 for the sensor's own.
	latency time.Duration
}

func (r *liveRig) add(output live.Output) { r.options.Outputs = append(r.options.Outputs, output) }

func (r *liveRig) close() {
	r.options.Close()
	if r.source != nil {
		_ = r.source.Close() // it holds no data
	}
}

// records reports whether a recording is under way or about to be.
func (r *liveRig) records() bool {
	session := r.made.Load()
	return r.options.Record || session != nil && session.Brief().Recording.On
}

func (r *liveRig) addDisplay(o terminal.Options) {
	display := terminal.New(r.out, r.station, o)
	r.add(display)
	r.wantsLines = !display.HasPanel()
}

// model is the one that the run starts with, or nil.
func (r *liveRig) model() *model.Model {
	if r.options.Model == nil {
		return nil
	}
	return r.options.Model.Model
}

// openSource opens the source, and fits the session's options to it.
func (r *liveRig) openSource(ctx context.Context, flags sources.Flags, rate float64) error {
	reading := sensors.Options{Rate: rate, Latency: r.latency, Warn: func(warning string) { warnAll(r.out, []string{warning}) }}
	if m := r.model(); m != nil && m.Pipeline != nil {
		reading.PreferRate, reading.Prefer, reading.PreferTarget = m.Pipeline.Rate, files.ChannelsFor(m.Pipeline), m.Target
	}
	source, err := sources.Open(ctx, flags, reading)
	if errors.Is(err, sources.ErrUsage) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	r.source = source
	// A simulator in real time stands in for a sensor. At a higher speed it waits
	// for the model and the disk, which nobody promised could keep up with that.
	r.options.Lossless = r.sourceWaits() || flags.Speed > 1
	return nil
}

// sourceWaits reports whether the source waits even for standard output.
func (r *liveRig) sourceWaits() bool { return r.source.File || !r.source.Paced }

func (r *liveRig) newSession(ctx context.Context) (err error) {
	if r.wantsLines {
		o := lines.Options{Wait: r.sourceWaits(), Spare: r.options.Record || len(r.options.Outputs) > 1} // the first is the display
		if !r.out.JSON {
			o.Format = textLines()
		}
		r.lines = lines.New(r.out.Out, o)
		if r.bands {
			r.lines.AddBands(r.source.Info())
		}
		r.add(r.lines)
	}
	r.session, err = r.openStation(ctx)
	r.made.Store(r.session)
	return err
}

// textLines returns the format of decisions for people.
func textLines() func([]byte, *live.Decision) []byte {
	encoder := decisions.NewEncoder(nil, "", time.Time{})
	return func(line []byte, d *live.Decision) []byte {
		encoder.Classes = d.By.Classes
		return encoder.AppendText(line, &d.Decision)
	}
}

func (r *liveRig) undelivered() error {
	if r.lines == nil {
		return nil
	}
	return r.lines.Undelivered()
}
