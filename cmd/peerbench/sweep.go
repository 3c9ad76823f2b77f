package main

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

var oddWidths = []int{7, 33, 246, 1000}

// A learner is one kind of model, for rows of any shape.
type learner struct {
	name string
	fit  func(*bench, *dataset.Table) (model.Classifier, error)
}

var learners = []learner{
	{"MLP w-w-3, 3 epochs", func(b *bench, t *dataset.Table) (model.Classifier, error) {
		network, _, err := b.fit(shape{hidden: []int{t.Width}, batch: 32, epochs: 3}, t, 3, 1)
		return network, err
	}},
	{"Linear SVM", func(b *bench, t *dataset.Table) (model.Classifier, error) {
		machine, _, err := svm.TrainLinear(b.ctx, t, svm.Options{})
		return machine, err
	}},
	{"RBF SVM", func(b *bench, t *dataset.Table) (model.Classifier, error) {
		machine, _, err := svm.TrainRBF(b.ctx, t, svm.Options{})
		return machine, err
	}},
}

func (l learner) time(b *bench, t *dataset.Table, runs int) (c model.Classifier, seconds float64, err error) {
	seconds, err = timeRuns(runs, func() (err error) {
		c, err = l.fit(b, t)
		return err
	})
	return c, seconds, err
}

func (b *bench) widths() error {
	for _, l := range learners {
		fit, one, batch := []string{l.name + ": train on 3,000 rows"}, []string{"One window"}, []string{"In a batch: a window"}
		for _, width := range oddWidths {
			t := clouds(3000, width)
			c, seconds, err := l.time(b, t, 3)
			if err != nil {
				return err
			}
			r := runnerOf(c)
			fit = append(fit, duration(seconds))
			one = append(one, duration(timeRows(r, t.X, width, 3, 1)))
			batch = append(batch, duration(timeRows(r, t.X, width, 3, batchRows)))
		}
		b.report.add(widths, fit...)
		b.report.add(widths, one...)
		b.report.add(widths, batch...)
	}
	return nil
}

func (b *bench) tenfold() error {
	few, many := clouds(5000, 33), clouds(50_000, 33)
	for _, l := range learners {
		_, short, err := l.time(b, few, 3)
		if err != nil {
			return err
		}
		stop := watchHeap()
		_, long, err := l.time(b, many, 1)
		peak := stop()
		if err != nil {
			return err
		}
		b.report.add(tenfold, l.name+", w = 33", duration(short), duration(long), factor(long/short), fmt.Sprintf("%d MiB", peak>>20))
	}
	return nil
}

// memory fits an RBF SVM whose kernel matrix is far larger than any cache.
func (b *bench) memory() error {
	const width = 178
	t := clouds(50_000, width)
	for _, budget := range []int{svm.SharedCacheBytes / 4, svm.SharedCacheBytes} {
		stop := watchHeap()
		seconds, err := timeOnce(func() error {
			_, _, err := svm.TrainRBF(b.ctx, t, svm.Options{CacheBytes: budget})
			return err
		})
		peak := stop()
		if err != nil {
			return err
		}
		b.report.add(memory, fmt.Sprintf("The fit's heap, with a cache of %d MiB", budget>>20),
			duration(seconds), fmt.Sprintf("%d MiB", peak>>20))
	}
	rows, err := b.saveLIBSVM("many", t)
	if err != nil {
		return err
	}
	start := time.Now()
	peak, err := b.peakResident("train", rows, "-o", b.path("model.safetensors"), "--model", "svm-rbf",
		"--c", "1", "--gamma", fmt.Sprint(1.0/width), "--folds", "0", "--threads", "1")
	if err != nil {
		return err
	}
	b.report.add(memory, "All of `spindle train`",
		duration(time.Since(start).Seconds()), fmt.Sprintf("%d MiB", peak>>20))
	return nil
}

// watchHeap samples the heap, garbage included, until stop returns its greatest growth.
func watchHeap() (stop func() uint64) {
	size := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC()
	runtime.GC()
	base, done, peak := size(), make(chan struct{}), make(chan uint64)
	go func() {
		for most := base; ; most = max(most, size()) {
			select {
			case <-done:
				peak <- max(most, size()) - base
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() uint64 { close(done); return <-peak }
}
