package main

import (
	"context"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/inspect"
	"github.com/spindle-eeg/spindle/device/files"
)

type inspectCmd struct {
	File string `arg:"" help:"A recording, the folder of one run, a table or a model."`
	data.Flags
}

func (*inspectCmd) Help() string {
	return `Shows the channels, rate, length, labels, gaps and signal quality of a recording.

    spindle inspect night.edf
    spindle inspect --rate 173.61 --json Z001.txt`
}

func (c *inspectCmd) Run(ctx context.Context, out *console.Console) error {
	opts, finish := watchReading(out, c.Flags)
	report, err := inspect.File(ctx, c.File, opts)
	finish()
	if err != nil {
		return err
	}
	return out.Result(report, report.Print)
}

// watchReading returns options that show the progress of each pass over a long
// file. finish takes the display away, and then prints the notes.
func watchReading(out *console.Console, flags data.Flags) (opts files.Options, finish func()) {
	var notes []string
	progress := out.Progress()
	opts = flags.Options(func(note string) { notes = append(notes, note) })
	opts.Progress = func(done, total int64) { progress.Set("MB read", int(done/1e6), int(total/1e6)+1) }
	return opts, func() {
		progress.Close()
		for _, note := range notes {
			out.Notef("%s", note)
		}
	}
}
