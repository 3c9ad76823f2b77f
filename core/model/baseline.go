package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/monitor"
)

const (
	// baselineWindows is about how many windows are kept for the baseline.
	baselineWindows = 12000
	// baselineRecordings is the most continuous recordings that they come from.
	baselineRecordings = 500
)

// FitBaseline sets the monitor's baseline from the data that the model was
// trained on, or leaves it nil if they are too few. The number of threads has no
// effect on it. It must not be called while the model is in use.
func (m *Model) FitBaseline(ctx context.Context, set *dataset.Set, threads int) error {
	m.Baseline = nil
	set = thinned(set)
	parts := make([]*monitor.Fitter, max(1, len(set.Recordings)))
	shape, groups := m.shape(), numberGroups(set)
	for i := range parts {
		parts[i] = monitor.NewFitter(shape, baselineWindows/len(parts))
	}
	workers, ctx := errgroup.WithContext(ctx)
	shares := max(1, min(threads, len(parts)))
	for first := range shares {
		share := *set
		share.Recordings = nil
		for r := first; r < len(set.Recordings); r += shares {
			share.Recordings = append(share.Recordings, set.Recordings[r])
		}
		workers.Go(func() error {
			return m.Walk(ctx, &share, Smoothing{}, func(v *Visit) error {
				switch {
				case v.Truth == dataset.Unlabelled && (len(set.Classes) > 0 || set.Target != ""):
				case set.Table != nil:
					parts[0].Add(v.seen, v.Recording)
				default:
					parts[first+v.Recording*shares].Add(v.seen, groups[share.Recordings[v.Recording].GroupAt((v.Start+v.End)/2)])
				}
				return nil
			})
		})
	}
	err := workers.Wait()
	if err != nil {
		return err
	}
	if m.Baseline, err = monitor.Join(parts).Fit(threads); errors.Is(err, monitor.ErrTooFewWindows) {
		return nil
	}
	return err
}

// thinned returns the set with as many of its recordings as a baseline has use for.
func thinned(set *dataset.Set) *dataset.Set {
	most := baselineRecordings
	if len(set.Recordings) > 0 && set.Recordings[0].Precut {
		most = baselineWindows
	}
	if len(set.Recordings) <= most {
		return set
	}
	picks := rand.New(rand.NewPCG(1, 1)).Perm(len(set.Recordings))[:most]
	slices.Sort(picks)
	few := *set
	few.Recordings = nil
	for _, r := range picks {
		few.Recordings = append(few.Recordings, set.Recordings[r])
	}
	return &few
}

func numberGroups(set *dataset.Set) map[string]int {
	numbers := map[string]int{}
	add := func(group string) {
		if _, known := numbers[group]; !known {
			numbers[group] = len(numbers)
		}
	}
	for _, r := range set.Recordings {
		add(r.GroupAt(0))
		for _, take := range r.Takes {
			add(take.Group)
		}
	}
	return numbers
}
