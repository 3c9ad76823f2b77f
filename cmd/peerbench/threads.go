package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/train"
)

// A fitter trains a model on so many threads.
type fitter func(threads int) (model.Classifier, error)

func (b *bench) threads() error {
	if runtime.NumCPU() < 2 {
		return errors.New("there is only one core")
	}
	seizure, seizureErr := b.seizure()
	images, imagesErr := large.load(b)
	bonn, bonnErr := b.bonn()
	if err := errors.Join(seizureErr, imagesErr, bonnErr); err != nil {
		return err
	}
	network := func(s shape, p problem) fitter {
		return func(threads int) (model.Classifier, error) {
			network, _, err := b.fit(s, p.train, p.classes, threads)
			return network, err
		}
	}
	oneEpoch := large
	oneEpoch.epochs = 1
	defer b.handOver()
	defer b.control()
	return errors.Join(
		b.scale("Train "+small.name+", 15 epochs", 5, network(small, seizure)),
		b.scale("Train "+large.name+", an epoch", 3, network(oneEpoch, images)),
		b.scale("Train RBF SVM", 5, func(threads int) (model.Classifier, error) {
			machine, _, err := svm.TrainRBF(b.ctx, seizure.train, svm.Options{C: rbfC, Threads: threads})
			return machine, err
		}),
		b.scale("Train linear SVM", 9, func(threads int) (model.Classifier, error) {
			machine, _, err := svm.TrainLinear(b.ctx, seizure.train, svm.Options{Threads: threads})
			return machine, err
		}),
		b.scale("Validate an RBF SVM on Bonn, 5 folds", 3, b.fitBonn(bonn, train.Recipe{Model: train.RBFSVM, Features: features.EEG, C: rbfC, Gamma: 0.01}, 5)),
		b.scale("Search for a model on Bonn", 3, b.fitBonn(bonn, train.Recipe{}, train.NoValidation)))
}

// control times work that shares nothing, which shows what a second core is worth
// on this machine: a virtual one may be half of a real one.
func (b *bench) control() {
	const width, rounds = 128, 1000
	x := clouds(width, width).X
	layer := kernel.Pack(x, nil, width, width)
	multiply := func() {
		dst := make([]float32, len(x))
		for range rounds {
			layer.Dense(dst, x, kernel.Identity)
		}
	}
	defer runtime.GOMAXPROCS(1)
	var times [2][]float64
	for run := range 10 {
		runtime.GOMAXPROCS(1 + run%2)
		var both sync.WaitGroup
		start := time.Now()
		both.Go(multiply)
		both.Go(multiply)
		both.Wait()
		times[run%2] = append(times[run%2], time.Since(start).Seconds())
	}
	one, two := median(times[0]), median(times[1])
	b.report.add(scaling, "For scale: two unrelated matrix products", duration(one), duration(two), factor(one/two))
}

// handOver times a value's trip to the other core and back, which is several times
// longer if the two do not share a cache.
func (b *bench) handOver() {
	const trips = 100_000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var turn atomic.Int32
	var both sync.WaitGroup
	start := time.Now()
	for side := range int32(2) {
		both.Go(func() {
			for mine := side; mine < 2*trips; mine += 2 {
				for turn.Load() != mine {
					continue
				}
				turn.Store(mine + 1)
			}
		})
	}
	both.Wait()
	b.report.add(scaling, "For scale: a value to the other core and back", "", duration(time.Since(start).Seconds()/trips), "")
}

func (b *bench) fitBonn(set *dataset.Set, recipe train.Recipe, folds int) fitter {
	return func(threads int) (model.Classifier, error) {
		m, _, err := train.Fit(b.ctx, set, train.Options{Pipeline: bonnWindows, Recipe: recipe, Folds: folds, Threads: threads})
		if err != nil {
			return nil, err
		}
		return m.Classifier, nil
	}
}

// scale times a fit on one thread and on two in turn, and checks that the models
// give the same bits.
func (b *bench) scale(work string, runs int, fit fitter) error {
	defer runtime.GOMAXPROCS(1)
	var times [2][]float64
	var answers [2][]float32
	for run := range 2 * runs {
		threads := 1 + run%2
		runtime.GOMAXPROCS(threads)
		var c model.Classifier
		seconds, err := timeOnce(func() (err error) {
			c, err = fit(threads)
			return err
		})
		if err != nil {
			return err
		}
		times[run%2], answers[run%2] = append(times[run%2], seconds), make([]float32, batchRows*c.Outputs())
		runnerOf(c).Probabilities(answers[run%2], clouds(batchRows, c.Inputs()).X)
	}
	if !slices.Equal(answers[0], answers[1]) {
		return fmt.Errorf("%s: the model depends on the threads", work)
	}
	one, two := median(times[0]), median(times[1])
	b.report.add(scaling, work, duration(one), duration(two), "**"+factor(one/two)+"**")
	return nil
}
