package model

import (
	"context"
	"errors"
	"sync"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/monitor"
)

// FitBaseline sets the monitor's baseline from the data that the model was
// trained on, or leaves it nil if they are too few. The number of threads has no
// effect on it. It must not be called while the model is in use.
func (m *Model) FitBaseline(ctx context.Context, set *dataset.Set, threads int) error {
	m.Baseline = nil
	fitter := monitor.NewFitter(m.shape())
	groups := map[string]int{}
	err := m.observe(ctx, set, threads, func(s *sighting) {
		if _, known := groups[s.group]; !known {
			groups[s.group] = len(groups)
		}
		fitter.Add(&s.Observation, groups[s.group])
	})
	if err != nil {
		return err
	}
	if m.Baseline, err = fitter.Fit(threads); errors.Is(err, monitor.ErrTooFewWindows) {
		return nil
	}
	return err
}

// A sighting is what the monitor sees of one labelled window.
type sighting struct {
	monitor.Observation
	group string
	// turn counts the recordings that its lane had before.
	turn int
}

// A lane walks its share of a set, a little ahead of the reader.
type lane struct {
	sightings chan *sighting
	// next is nil once they have run out, and err may then be read.
	next *sighting
	err  error
}

// observe deals a set's recordings out to lanes, and takes their windows back in order.
func (m *Model) observe(ctx context.Context, set *dataset.Set, threads int, take func(*sighting)) error {
	const ahead = 256
	var walkers sync.WaitGroup
	defer walkers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lanes := make([]lane, max(1, min(threads, len(set.Recordings))))
	for i := range lanes {
		share, l := &dataset.Set{Classes: set.Classes, Target: set.Target, Table: set.Table}, &lanes[i]
		for r := i; r < len(set.Recordings); r += len(lanes) {
			share.Recordings = append(share.Recordings, set.Recordings[r])
		}
		l.sightings = make(chan *sighting, ahead)
		walkers.Go(func() { l.walk(ctx, m, share) })
	}
	for i := range lanes {
		lanes[i].next = <-lanes[i].sightings
	}
	for turn, more := 0, true; more; turn++ {
		more = false
		for i := range lanes {
			l := &lanes[i]
			for ; l.next != nil && l.next.turn == turn; l.next = <-l.sightings {
				take(l.next)
			}
			if l.next == nil && l.err != nil {
				return l.err
			}
			more = more || l.next != nil
		}
	}
	return nil
}

func (l *lane) walk(ctx context.Context, m *Model, share *dataset.Set) {
	defer close(l.sightings)
	l.err = m.Walk(ctx, share, Smoothing{}, func(v *Visit) error {
		if v.Truth == dataset.Unlabelled && len(share.Classes) > 0 {
			return nil
		}
		s := &sighting{v.seen.Reduced(), v.Source, v.Recording}
		if share.Table == nil {
			s.group = share.Recordings[v.Recording].GroupAt((v.Start + v.End) / 2)
		}
		select {
		case l.sightings <- s:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}
