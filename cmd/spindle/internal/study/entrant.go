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

// The slides state neither. This C, with the default γ, gives about their training accuracy.
const (
	contestC  = 20
	contestL2 = 0.001
)

// An entrant is the trial that trains and scores one classifier. An SVM takes only the fit's task.
type entrant struct {
	fit
	Model train.Kind
	C, L2 float64
	// Units numbers the unit of each test row, or is nil if they count as independent.
	Units []int
}

type outcome struct {
	Training float64     `json:"training_accuracy"`
	Test     eval.Scores `json:"test"`
	Activity [][]float64 `json:"activity,omitempty"`
}

func (o outcome) accuracy() float64 { return o.Test.Accuracy }

func (o outcome) balanced() float64 { return o.Test.BalancedAccuracy }

func (e entrant) run(ctx context.Context) (outcome, error) {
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
	o.Training, o.Test = score(e.Task.train, nil).Accuracy, score(e.Task.test, e.Units)
	return o, nil
}

func (e entrant) learn(ctx context.Context, o *outcome) (probabilities func(dst, x []float32), err error) {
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
	network.L2, network.Validation = e.L2, nil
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
