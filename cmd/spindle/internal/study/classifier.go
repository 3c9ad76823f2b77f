package study

import (
	"context"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/train"
)

// mlpL2 is the MLP's penalty, which the slides do not state.
const mlpL2 = 0.001

// A classifierTrial trains and scores one classifier. An SVM takes only the fit's task.
type classifierTrial struct {
	fit
	Model train.Kind
	C     float64
	// Units numbers the unit of each test row, or is nil if they count as independent.
	Units []int
	// Validation is set if only the held-out rows need a score.
	Validation bool
}

type outcome struct {
	Training float64     `json:"training_accuracy"`
	Test     eval.Scores `json:"test"`
	Activity [][]float64 `json:"activity,omitempty"`
}

func (o outcome) accuracy() float64 { return o.Test.Accuracy }

func (o outcome) balanced() float64 { return o.Test.BalancedAccuracy }

func (e classifierTrial) run(ctx context.Context) (outcome, error) {
	var o outcome
	probabilities, err := e.learn(ctx, &o)
	if err != nil {
		return o, err
	}
	score := func(rows mlp.Data, units []int) eval.Scores {
		p := make([]float32, len(rows.Y)*rows.Outputs)
		probabilities(p, rows.X)
		return eval.Score(p, rows.Y, units)
	}
	if !e.Validation {
		o.Training = score(e.Task.train, nil).Accuracy
	}
	o.Test = score(e.Task.test, e.Units)
	return o, nil
}

func (e classifierTrial) learn(ctx context.Context, o *outcome) (probabilities func(dst, x []float32), err error) {
	rows := e.Task.train
	opts := svm.Options{Classes: rows.Outputs, C: e.C, SkipCalibration: true, Threads: 1}
	switch e.Model {
	case train.LinearSVM:
		m, _, err := svm.TrainLinear(ctx, asTable(rows), opts)
		if err != nil {
			return nil, err
		}
		return m.NewRunner().Probabilities, nil
	case train.RBFSVM:
		m, _, err := svm.TrainRBF(ctx, asTable(rows), opts)
		if err != nil {
			return nil, err
		}
		return m.NewRunner().Probabilities, nil
	}
	network := e.options()
	network.L2, network.Validation = mlpL2, nil
	m, _, err := mlp.Train(ctx, rows, network)
	if err != nil {
		return nil, err
	}
	o.Activity = plots.MeanActivity(m, rows.X, rows.Y)
	return m.NewRunner().Probabilities, nil
}

func asTable(rows mlp.Data) *dataset.Table {
	return &dataset.Table{Width: rows.Width, X: rows.X, Y: rows.Y}
}
