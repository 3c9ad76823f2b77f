package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/config"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/doctor"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
)

type doctorCmd struct {
	Config config.File   `placeholder:"FILE" help:"Take the source from the TOML file that run uses."`
	Record string        `placeholder:"DIR" help:"Record to BDF files in this folder, with a log of the decisions."`
	Sensor sources.Flags `embed:""`
}

func (doctorCmd) Help() string {
	return `Without --source only the computer is checked, and no bus is touched. With it, the
wearer should sit still for about ten seconds. Nothing is recorded: --record only names
the folder whose room is checked. The exit code is 1 if a check fails.

Examples:

  spindle doctor --source pieeg
  spindle doctor --source sim --sim-fault lead-off:O2@0s`
}

func (c *doctorCmd) Run(ctx context.Context, out *console.Console) error {
	checks := doctor.ThisComputer().Checks(c.Sensor.Source == "")
	var found []doctor.Check
	var samples float64
	if c.Sensor.Source != "" {
		if !c.Sensor.Sensor().Virtual && console.IsTerminal(out.Err) {
			out.Notef("checking %s: sit still", c.Sensor.Source)
		}
		var err error
		found, samples, err = doctor.Sensor(ctx, c.Sensor)
		if errors.Is(err, sources.ErrUsage) {
			return usagef("%w", err)
		} else if err != nil {
			return err
		}
	}
	checks = append(checks, doctor.Disk(cmp.Or(c.Record, defaultFolder), c.Record != "", samples))
	checks = append(checks, found...)
	failures := doctor.Failures(checks)
	result := struct {
		OK     bool           `json:"ok"`
		Checks []doctor.Check `json:"checks"`
	}{failures == 0, checks}
	err := out.Result(result, func(w io.Writer) {
		for _, check := range checks {
			fmt.Fprintf(w, "%s\t%s\t%s\n", check.Status, console.Text(check.Name), console.Text(check.Detail))
			if check.Fix != "" {
				fmt.Fprintf(w, "\t\tfix: %s\n", console.Text(check.Fix))
			}
		}
	})
	switch {
	case err != nil:
		return err
	case failures > 0:
		return fmt.Errorf("%d of %d checks failed", failures, len(checks))
	case c.Sensor.Source == "" && !out.JSON:
		out.Notef("add --source pieeg, or another source, to check a sensor and its electrodes")
	}
	return nil
}
