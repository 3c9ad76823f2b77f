package main

import (
	"context"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/data"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/inspect"
)

var _ = register("inspect", "Describe a recording, table or model.", &inspectCmd{})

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
	report, err := inspect.File(ctx, c.File, c.Options(func(note string) { out.Notef("%s", note) }))
	if err != nil {
		return err
	}
	return out.Result(report, report.Print)
}
