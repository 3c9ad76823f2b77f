package main

import (
	"context"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/inspect"
	"github.com/spindle-eeg/spindle/device/files"
)

type inspectCmd struct {
	File string `arg:"" help:"A recording, the folder of one run, a table or a model."`
	dataFlags
}

func (*inspectCmd) Help() string {
	return `Shows the channels, rate, length, labels, gaps and signal quality of a recording, and what
was assumed. With the flags that label data, it shows what train would make of them.

    spindle inspect night.edf
    spindle inspect --rate 173.61 --json Z001.txt`
}

func (c *inspectCmd) Run(ctx context.Context, out *console.Console) error {
	opts, err := c.fileOptions()
	if err != nil {
		return err
	}
	finish := watchReading(out, &opts)
	report, err := inspect.File(ctx, c.File, opts)
	finish()
	if err != nil {
		return err
	}
	return out.Result(report, report.Print)
}

// watchReading makes the options show the progress of each pass over a long
// file. finish takes the display away, and then prints the notes.
func watchReading(out *console.Console, opts *files.Options) (finish func()) {
	var notes []string
	progress := out.Progress()
	opts.Warn = func(note string) { notes = append(notes, note) }
	opts.Progress = func(done, total int64) { progress.Set("MB read", int(done/1e6), int(total/1e6)+1) }
	return func() {
		progress.Close()
		for _, note := range notes {
			out.Notef("%s", note)
		}
	}
}
