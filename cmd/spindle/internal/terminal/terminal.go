// Package terminal tells a person how a live session is going: as a panel that
// is redrawn in place on a terminal, and as plain notes anywhere else.
package terminal

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	// Without a panel or a cue to sound there is little to say, and each wake-up costs a board power.
	refresh, idleRefresh = 125 * time.Millisecond, time.Second
	// Beeps any closer together would sound as one.
	beepSpacing = 2 // refreshes
)

// Options adjust a Display.
type Options struct {
	// Panel asks for the live panel, if standard output is a terminal for people.
	Panel bool
	// Markers says that standard input is to be read for markers.
	Markers bool
	// Keys holds the markers that the keys 1 to 9 set.
	Keys []string
	// Interrupt is called for Ctrl-C, which sends no signal while keys are being read.
	Interrupt func()
}

// A Display is the [live.Output] that speaks to the user.
type Display struct {
	live.Tally
	out     *console.Console
	options Options
	station *station.Station
	panel   *panel // nil without one
	last    station.Status
	// diskProblem is the last that was reported.
	diskProblem string
	// bell counts down the refreshes in which to beep.
	bell int
}

// New returns a display on the command's streams.
func New(out *console.Console, st *station.Station, o Options) *Display {
	d := &Display{Tally: live.Tally{Name: "terminal"}, out: out, station: st, options: o}
	if o.Panel && !out.JSON {
		d.panel = newPanel(out.Out)
	}
	return d
}

// HasPanel reports whether the display has taken standard output for its panel.
func (d *Display) HasPanel() bool { return d.panel != nil }

// Decide does nothing: the panel shows the latest decision when it is redrawn.
func (*Display) Decide(*live.Decision) {}

// Serve reports until ctx is done.
func (d *Display) Serve(ctx context.Context, s *live.Session) {
	keys := d.listen(s)
	defer keys.close()
	period := refresh
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for running := true; running; {
		var notes []string
		select {
		case note := <-s.Notes():
			notes = append(notes, note)
		case <-ticker.C:
			d.ring()
		case <-ctx.Done():
			running = false
		}
		for len(s.Notes()) > 0 {
			notes = append(notes, <-s.Notes())
		}
		status := d.station.Brief()
		notes = append(notes, d.changes(status)...)
		d.last = status
		d.show(notes, status, keys)
		if next := d.period(); next != period {
			period = next
			ticker.Reset(period)
		}
	}
	if d.panel != nil {
		d.panel.close(d.last)
		for ; d.bell > 0; <-ticker.C {
			d.ring()
		}
	}
}

func (d *Display) period() time.Duration {
	if d.panel != nil || d.bell > 0 || d.last.Calibration.Stage != "" {
		return refresh
	}
	return idleRefresh
}

func (d *Display) listen(s *live.Session) *keyboard {
	if !d.options.Markers {
		return nil
	}
	if d.panel != nil {
		if keys := openKeyboard(d.out.In, d.options, s.MarkOrNote); keys != nil {
			return keys
		}
	}
	go s.MarkLines(d.out.In)
	return nil
}

func (d *Display) show(notes []string, status station.Status, keys *keyboard) {
	if d.panel != nil && console.IsTerminal(d.out.Err) {
		d.panel.draw(notes, status, keys.prompt())
		return
	}
	for _, note := range notes {
		d.out.Notef("%s", note)
	}
	if d.panel != nil {
		d.panel.draw(nil, status, keys.prompt())
	}
}

// changes words what has gone wrong or come right since the last look. The
// model's health is left out, since every decision carries it.
func (d *Display) changes(now station.Status) (notes []string) {
	compare := func(subject, before, after string) {
		if after != before && after != "" {
			notes = append(notes, subject+": "+after)
		} else if after != before {
			notes = append(notes, subject+": working again")
		}
	}
	compare("sensor", d.last.Outage, now.Outage)
	// A recording that has ended, or a new one, says nothing of whether the disk has recovered.
	if r := now.Recording; r.Problem != "" || r.On && r.Seconds > 0 {
		compare("recording", d.diskProblem, r.Problem)
		d.diskProblem = r.Problem
	}
	compare("model", d.last.NoModel, now.NoModel)
	for i, output := range now.Outputs {
		var before live.OutputStatus
		if i < len(d.last.Outputs) {
			before = d.last.Outputs[i]
		}
		compare(output.Name, before.Problem, output.Problem)
		if before.Dropped == 0 && output.Dropped > 0 && output.Problem == "" {
			notes = append(notes, fmt.Sprintf("%s: not keeping up, so decisions are being dropped", output.Name))
		}
	}
	if d.panel == nil && now.Model == nil && now.Outage == "" {
		compare("electrodes", electrodeFaults(d.last), electrodeFaults(now))
	}
	if cue := now.Calibration; cuedTrial(cue) != cuedTrial(d.last.Calibration) {
		d.bell = cue.Beeps * beepSpacing
		if d.panel == nil && cue.Cue != "" {
			notes = append(notes, fmt.Sprintf("trial %d of %d: %s", cue.Trial, cue.Trials, cue.Cue))
		}
	}
	return notes
}

// cuedTrial is 0 before the first cue and after the last.
func cuedTrial(c station.CalibrationStatus) int {
	if c.Stage != station.Cueing {
		return 0
	}
	return c.Trial
}

func electrodeFaults(s station.Status) string {
	var faults []string
	for _, electrode := range s.Electrodes {
		if fault := electrode.Fault(); fault != "" {
			faults = append(faults, fault)
		}
	}
	return strings.Join(slices.Compact(faults), ", ")
}

// ring sounds the terminal's bell for a cue, since the wearer's eyes may be closed.
func (d *Display) ring() {
	if d.bell == 0 {
		return
	}
	if d.bell%beepSpacing == 0 && console.IsTerminal(d.out.Err) {
		_, _ = io.WriteString(d.out.Err, "\a") // a terminal that has gone is no reason to stop
	}
	d.bell--
}
