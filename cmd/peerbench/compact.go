package main

import (
	"fmt"
	"path/filepath"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/train"
)

// A shrinking is a way to train a model and make a smaller one of it.
type shrinking struct {
	name string
	make func(*bench, problem) (before, after model.Classifier, err error)
}

func int8MLP(name string, s shape) shrinking {
	return shrinking{name: name, make: func(b *bench, p problem) (_, _ model.Classifier, err error) {
		network, _, err := b.fit(s, p.train, p.classes, 1)
		if err != nil {
			return nil, nil, err
		}
		quantized, err := network.Quantize(p.train.X)
		return network, quantized, err
	}}
}

var reducedRBF = shrinking{name: "RBF SVM on Bonn features, reduced and int8",
	make: func(b *bench, p problem) (_, _ model.Classifier, err error) {
		machine, _, err := svm.TrainRBF(b.ctx, p.train, svm.Options{C: rbfC})
		if err != nil {
			return nil, nil, err
		}
		reduced, err := svm.Reduce(b.ctx, machine, p.train.X, svm.ReduceOptions{})
		if err != nil {
			return nil, nil, err
		}
		quantized, err := reduced.Quantize()
		return machine, quantized, err
	}}

var bonnWindows = pipeline.Spec{Window: 178, Hop: 178}

func (b *bench) compactBonn() error {
	set, err := b.bonn()
	if err != nil {
		return err
	}
	_, report, err := train.Fit(b.ctx, set, train.Options{
		Pipeline: bonnWindows, Recipe: train.Recipe{Model: train.LinearSVM, Features: features.EEG, C: 1},
		Folds: train.NoValidation, KeepInputs: true,
	})
	if err != nil {
		return err
	}
	folds := foldByGroup(report.Inputs, len(set.Classes))
	if err := b.shrink(int8MLP("MLP (64, 32) on Bonn features, int8", shape{hidden: []int{64, 32}, batch: 32, epochs: 15}), folds); err != nil {
		return err
	}
	return b.shrink(reducedRBF, folds)
}

func (b *bench) compactMNIST() error {
	p, err := b.images(filepath.Join(b.data, "mnist"))
	if err != nil {
		return err
	}
	return b.shrink(int8MLP("MLP "+large.name+" on MNIST, int8", large), []problem{p})
}

func foldByGroup(t *dataset.Table, classes int) []problem {
	folds := make([]problem, 5)
	for fold := range folds {
		p := problem{&dataset.Table{Width: t.Width}, &dataset.Table{Width: t.Width}, classes}
		for row, group := range t.Groups {
			side := p.train
			if group%len(folds) == fold {
				side = p.test
			}
			side.X, side.Y, side.Groups = append(side.X, t.Row(row)...), append(side.Y, t.Y[row]), append(side.Groups, group)
		}
		folds[fold] = p
	}
	return folds
}

// shrink reports the means over some folds.
func (b *bench) shrink(s shrinking, folds []problem) error {
	var bytes, seconds, score [2]float64
	for _, p := range folds {
		before, after, err := s.make(b, p)
		if err != nil {
			return err
		}
		for i, classifier := range []model.Classifier{before, after} {
			r := timeAndScore(runnerOf(classifier), p, 1)
			bytes[i] += float64((&model.Model{Classifier: classifier}).WeightBytes())
			seconds[i] += r.Seconds
			score[i] += r.Score / float64(len(folds))
		}
	}
	b.report.add(compact, s.name, factor(bytes[0]/bytes[1]), factor(seconds[0]/seconds[1]), fmt.Sprintf("%.2f, %.2f", score[0], score[1]))
	return nil
}

func runnerOf(c model.Classifier) runner {
	if network, ok := c.(interface{ NewRunner() *mlp.Runner }); ok {
		return network.NewRunner()
	}
	return c.(interface{ NewRunner() *svm.Runner }).NewRunner()
}
