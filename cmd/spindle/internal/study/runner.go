package study

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spindle-eeg/spindle/core/model"
)

// A runner runs the trials of one study.
type runner struct {
	Settings
	data     []*Data
	from     *model.Model
	journal  *Journal
	threads  int
	progress func(stage string, done, total int)

	trials int
	// used describes each data set as it was split.
	used, notes []string
}

func newRunner(data []*Data, settings Settings, journal *Journal, opts Options) *runner {
	cores := runtime.GOMAXPROCS(0)
	r := &runner{Settings: settings, data: data, from: opts.From, journal: journal, threads: min(cmp.Or(opts.Threads, cores), cores), progress: opts.Progress}
	if r.progress == nil {
		r.progress = func(string, int, int) {}
	}
	return r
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
	group.SetLimit(r.threads)
	var mu sync.Mutex
	done := 0
	for i, t := range trials {
		group.Go(func() error {
			if err := runOne(ctx, r.journal, t, &results[i]); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			r.progress(stage, done, len(trials))
			return nil
		})
	}
	r.trials += len(trials)
	return results, group.Wait()
}

func runOne[R any](ctx context.Context, journal *Journal, t trial[R], result *R) error {
	key, err := journal.key(t)
	if err = cmp.Or(err, ctx.Err()); err != nil || journal.recall(key, result) {
		return err
	}
	if *result, err = t.run(ctx); err != nil {
		return err
	}
	return journal.record(key, result)
}
