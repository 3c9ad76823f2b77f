package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/convert"
)

type convertCmd struct {
	In   string `arg:"" help:"A recording, the folder of one run, or a table. With --bids, a folder of runs."`
	Out  string `arg:"" help:"The file to write: .edf, .bdf or .csv; for a table, .csv, .npy or .libsvm. With --bids, the data set's folder."`
	BIDS bool   `name:"bids" help:"Add every run in the folder to a BIDS data set, which is made if need be."`
	readFlags
}

func (*convertCmd) Help() string {
	return `Keeps annotations, gaps, units and the wearer's code. BDF+ has 24 bits and EDF+ has 16.

    spindle convert OpenBCI-RAW.txt session.bdf
    spindle convert --channels O1,O2 session.bdf occipital.csv
    spindle convert nights study --bids`
}

func (c *convertCmd) Run(ctx context.Context, out *console.Console) error {
	if c.BIDS {
		return c.toBIDS(ctx, out)
	}
	if err := convert.CheckName(c.Out); err != nil {
		return usagef("%w", err)
	}
	if err := checkDataOutput(out, c.Out, c.In); err != nil {
		return err
	}
	opts := c.options()
	finish := watchReading(out, &opts)
	result, err := convert.File(ctx, c.In, c.Out, opts)
	finish()
	if err != nil {
		return err
	}
	for i, line := range result.Assumed {
		result.Assumed[i] = console.Flags(line)
	}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s: %s\n", console.Text(c.Out), result)
		for _, line := range result.Assumed {
			fmt.Fprintln(w, " ", console.Text(line))
		}
	})
}
