package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/history"
	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

type reportCmd struct {
	Paths   []string  `arg:"" sep:"none" name:"dir" help:"The folder given to run --record, or some of its files."`
	Output  string    `short:"o" default:"report.html" placeholder:"FILE.html" help:"The report (default report.html)."`
	Last    quantity  `default:"20" placeholder:"N" help:"Draw only the last N runs, by name (default 20)."`
	Reading readFlags `embed:"" group:"Data"`
}

func (*reportCmd) Help() string {
	return "The decisions come from the .jsonl files beside the recordings. The run may still be going on. " +
		"--channels picks those of the spectrogram.\n\n" +
		"Examples:\n\n  spindle report night -o night.html\n  spindle report night --last 1 --channels O1,O2"
}

func (c *reportCmd) Run(ctx context.Context, out *console.Console) error {
	if err := checkPagePath(out, "-o", c.Output); err != nil {
		return err
	}
	recordings, err := c.recordings()
	if err != nil {
		return err
	}
	runs, notes, err := c.read(ctx, recordings, out)
	if err != nil {
		return err
	}
	p := history.Page("Report on "+filepath.Base(c.Paths[0]), runs)
	p.Notes = notes
	if err := atomicfile.Write(c.Output, p.Write); err != nil {
		return err
	}
	for _, run := range runs {
		notes = append(notes, run.Notes...)
	}
	warnAll(out, notes)
	return out.Result(map[string]any{"runs": runs}, func(w io.Writer) {
		for _, run := range runs {
			fmt.Fprintf(w, "%s: %s\n", console.Text(run.Files[0]), console.Text(run.Summary()))
			for _, night := range run.Sleep {
				fmt.Fprintln(w, night.Summary())
			}
		}
		fmt.Fprintln(w, "Wrote", console.Text(c.Output))
	})
}

func (c *reportCmd) recordings() ([][]string, error) {
	var paths []string
	for _, path := range c.Paths {
		stat, err := os.Stat(path)
		found := []string{path}
		if err == nil && stat.IsDir() {
			found, err = files.List(path)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, slices.DeleteFunc(found, files.IsCompanion)...)
	}
	return files.Runs(paths), nil
}

// read goes back from the last run. One that cannot be read does not keep the others from being drawn.
func (c *reportCmd) read(ctx context.Context, recordings [][]string, out *console.Console) (runs []*history.Run, notes []string, err error) {
	opts := c.Reading.options()
	opts.Warn = func(warning string) { notes = append(notes, console.Flags(warning)) }
	progress := out.Progress()
	defer progress.Close()
	failure := fmt.Errorf("%s holds no recording", strings.Join(c.Paths, ", "))
	for i, paths := range slices.Backward(recordings) {
		if len(runs) == int(c.Last) {
			notes = append(notes, fmt.Sprintf("Earlier recordings that are not drawn: %d. Raise --last to see them.", i+1))
			break
		}
		progress.Set("Reading", len(runs), min(len(recordings), int(c.Last)))
		switch run, err := history.Load(ctx, paths, opts); {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err == nil:
			runs = slices.Insert(runs, 0, run)
		case !errors.Is(err, table.ErrNoData):
			failure, notes = err, append(notes, "Not drawn: "+console.Flags(err.Error()))
		}
	}
	if runs == nil {
		return nil, nil, failure
	}
	return runs, notes, nil
}
