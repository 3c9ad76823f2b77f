package study

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A runner runs the trials of one study.
type runner struct {
	Options
	data    []*Data
	journal journal

	trials int
	// used describes each data set as it was split.
	used, notes []string
}

func (r *runner) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// seed is that of one repeat. Runs with different seeds share no repeats.
func (r *runner) seed(repeat int) uint64 { return r.Seed<<32 + uint64(repeat) }

// A trial is work for one core. Its JSON must hold all that decides its result.
type trial[R any] interface {
	run(ctx context.Context) (R, error)
}

// runAll returns each trial's result, from the journal where it can.
func runAll[R any, T trial[R]](ctx context.Context, r *runner, stage string, trials []T) ([]R, error) {
	results := make([]R, len(trials))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Threads)
	var done atomic.Int64
	for i, t := range trials {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			defer func() { r.Progress(stage, int(done.Add(1)), len(trials)) }()
			return r.journal.resolve(t, &results[i], func() (err error) {
				results[i], err = t.run(ctx)
				return err
			})
		})
	}
	r.trials += len(trials)
	return results, group.Wait()
}
