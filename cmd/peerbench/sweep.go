package main

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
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

// timeCommand times the spindle command, from start to exit.
func (b *bench) timeCommand(args ...string) (string, error) {
	seconds, err := timeRuns(1, func() error {
		_, err := output(b.ctx, b.spindle, args...)
		return err
	})
	return duration(seconds), err
}

func (b *bench) commandLine() error {
	open, err := b.glob(eyesOpen)
	if err != nil {
		return err
	}
	closed, err := b.glob(eyesClosed)
	if err != nil {
		return err
	}
	var tables, channels [][]string
	for _, width := range oddWidths {
		rows, err := b.saveLIBSVM(fmt.Sprint("rows", width), clouds(3000, width))
		if err != nil {
			return err
		}
		tables = append(tables, []string{rows})
	}
	for _, picked := range []string{"1", "1-7", "1-33", "1-64"} {
		channels = append(channels, []string{"open=" + open[0], "closed=" + closed[0], "--channels", picked, "--features", "eeg"})
	}
	if err := b.trainAndPredict("3,000 rows of 7, 33, 246, 1000 features", "those rows", tables, nil); err != nil {
		return err
	}
	all := slices.Concat(open, closed)
	return b.trainAndPredict("2 minutes of 1, 7, 33, 64 channels", fmt.Sprint(len(all), " minutes"), channels, all)
}

// trainAndPredict trains on each input, and classifies the given files or that input.
func (b *bench) trainAndPredict(trained, predicted string, inputs [][]string, files []string) error {
	training, predicting := []string{"`train` an RBF SVM on " + trained}, []string{"`predict` " + predicted}
	path := b.path("model.safetensors")
	for _, input := range inputs {
		took, err := b.timeCommand(append([]string{"train", "-o", path, "--model", "svm-rbf", "--c", "1", "--gamma", "0.001", "--folds", "0"}, input...)...)
		if err != nil {
			return err
		}
		training = append(training, took)
		if files != nil {
			input = files
		}
		if took, err = b.timeCommand(append([]string{"predict", "--json", path}, input...)...); err != nil {
			return err
		}
		predicting = append(predicting, took)
	}
	b.report.add(commands, training...)
	b.report.add(commands, predicting...)
	return nil
}
