package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/device/bids"
)

// toBIDS lists the runs that are in the data set even if others failed.
func (c *convertCmd) toBIDS(ctx context.Context, out *console.Console) error {
	opts := bids.Options{Options: c.options(), Force: out.Force}
	finish := watchReading(out, &opts.Options)
	runs, err := bids.Add(ctx, c.Out, c.In, opts)
	finish()
	if runs == nil {
		return err
	}
	return cmp.Or(err, out.Result(map[string]any{"runs": runs}, func(w io.Writer) {
		for _, run := range runs {
			verb := "Kept"
			if run.Written {
				verb = "Wrote"
			}
			fmt.Fprintf(w, "%s %s, from %s\n", verb, console.Text(run.Path), console.Text(run.Files[0]))
		}
	}))
}
