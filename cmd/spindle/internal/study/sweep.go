package study

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/mlp"
)

// paperBatch is the batch size in the authors' scripts.
const paperBatch = 64

// A fit is the trial that trains one network with leaky ReLU.
type fit struct {
	Task      *task
	Hidden    []int
	Alpha     float64
	Init      mlp.Init
	Optimizer mlp.Optimizer
	Rate      float64
	Anneal    bool
	Epochs    int
	Batch     int
	Seed      uint64
}

// A history is how a fit went, up to where it diverged if it did.
type history struct {
	Epochs   []mlp.Epoch `json:"epochs"`
	Diverged bool        `json:"diverged,omitempty"`
}

func (f fit) options() mlp.Options {
	return mlp.Options{
		Hidden: f.Hidden, Alpha: float32(f.Alpha), Init: f.Init, Optimizer: f.Optimizer, Rate: f.Rate, Anneal: f.Anneal,
		Epochs: f.Epochs, Batch: f.Batch, Seed: f.Seed, Validation: &f.Task.test, Threads: 1,
	}
}

// run counts divergence as a result, since some slopes are expected to diverge.
func (f fit) run(ctx context.Context) (history, error) {
	_, report, err := mlp.Train(ctx, f.Task.train, f.options())
	if errors.Is(err, mlp.ErrDiverged) {
		return history{report.Epochs, true}, nil
	}
	return history{Epochs: report.Epochs}, err
}

// bestAccuracy is the highest on the held-out rows, as the paper reports it.
func (h history) bestAccuracy() float64 {
	if len(h.Epochs) == 0 {
		return math.NaN()
	}
	return slices.Max(each(h.Epochs, func(e mlp.Epoch) float64 { return e.Validation.Accuracy }))
}

func (h history) lowestLoss() float64 {
	if len(h.Epochs) == 0 {
		return math.NaN()
	}
	return slices.Min(each(h.Epochs, func(e mlp.Epoch) float64 { return e.Validation.Loss }))
}

// last has NaN for the losses of a fit that diverged.
func (h history) last() mlp.Epoch {
	if h.Diverged {
		return mlp.Epoch{Training: mlp.Score{Loss: math.NaN()}, Validation: mlp.Score{Loss: math.NaN()}}
	}
	return h.Epochs[len(h.Epochs)-1]
}

// sgd is how the paper trains its classifiers, apart from those for entropy.
func (r *runner) sgd(t *task, hidden []int) fit {
	return fit{Task: t, Hidden: hidden, Init: mlp.Glorot, Optimizer: mlp.SGD, Rate: r.Rate, Epochs: r.Epochs, Batch: paperBatch}
}

// A sweep holds the repeats of one fit at each α.
type sweep [][]history

// sweeps runs each of the fits at every α, with every repeat.
func (r *runner) sweeps(ctx context.Context, stage string, fits []fit) ([]sweep, error) {
	var trials []fit
	for _, f := range fits {
		for _, f.Alpha = range r.Alphas {
			for repeat := range r.Repeats {
				f.Seed = r.seed(repeat)
				trials = append(trials, f)
			}
		}
	}
	histories, err := runAll(ctx, r, stage, trials)
	if err != nil {
		return nil, err
	}
	var all []sweep
	for ofFit := range slices.Chunk(histories, len(r.Alphas)*r.Repeats) {
		all = append(all, slices.Collect(slices.Chunk(ofFit, r.Repeats)))
	}
	return all, nil
}

// curve estimates a figure at each α.
func (s sweep) curve(figure func(history) float64) curve {
	return each(s, func(repeats []history) estimate {
		e := estimateOf(each(repeats, figure))
		for _, h := range repeats {
			if h.Diverged {
				e.Diverged++
			}
		}
		return e
	})
}
