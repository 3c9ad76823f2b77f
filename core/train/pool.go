package train

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// A pool shares threads and memory among fits. Which fit gets how many threads
// has no effect on any result.
type pool struct {
	threads int
	free    *semaphore.Weighted
}

func newPool(threads int) pool { return pool{threads, semaphore.NewWeighted(int64(threads))} }

// run calls work with at least the given number of threads, or with more if
// its values would take more than that share of the memory.
func (p pool) run(ctx context.Context, threads int, values int64, work func(threads int) error) error {
	share := (values*int64(p.threads) + workingValues - 1) / workingValues
	share = min(max(share, int64(threads), 1), int64(p.threads))
	if err := p.free.Acquire(ctx, share); err != nil {
		return err
	}
	defer p.free.Release(share)
	return work(int(share))
}

// each calls work for 0 up to n on at most the given number of goroutines,
// which it numbers. It stops at an error, and returns that of the lowest i.
func each(ctx context.Context, goroutines, n int, work func(goroutine, i int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	errs := make([]error, n)
	for goroutine := range min(goroutines, n) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(n) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if errs[i] = work(goroutine, int(i)); errs[i] != nil {
					next.Store(int64(n))
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
