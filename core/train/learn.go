package train

import (
	"cmp"
	"context"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A fitted is a classifier, and how it came about.
type fitted struct {
	classifier    model.Classifier
	probabilities func(dst, x []float32)
	// recipe has nothing left open.
	recipe Recipe
	// size counts the classifier's numbers.
	size        int
	epochs      []mlp.Epoch
	unconverged bool
}

// learn fits a classifier of the recipe's kind.
func (l *lesson) learn(ctx context.Context, r Recipe, threads int, progress *meter) (*fitted, error) {
	if r.Model == MLP {
		return l.learnNetwork(ctx, r, mlp.Options{Threads: threads}, progress)
	}
	opts := svm.Options{
		Classes: l.classes, C: r.C, Gamma: r.Gamma, ClassWeights: l.weights, Threads: threads, CacheBytes: l.cacheBytes(threads),
		Progress: func(done, total int) { progress.reach(float64(done) / float64(total)) },
	}
	if r.Model == RBFSVM {
		m, report, err := svm.TrainRBF(ctx, &l.Table, opts)
		if err != nil {
			return nil, err
		}
		size := m.SupportVectors() * (l.Width + l.classes - 1)
		return &fitted{m, m.NewRunner().Probabilities, r, size, nil, !report.Converged}, nil
	}
	if r.Loss == mlp.Hinge {
		opts.Loss = svm.Hinge
	}
	m, report, err := svm.TrainLinear(ctx, &l.Table, opts)
	if err != nil {
		return nil, err
	}
	return &fitted{m, m.NewRunner().Probabilities, r, (l.Width + 1) * l.classes, nil, !report.Converged}, nil
}

// stops reports whether the recipe needs rows held out for early stopping.
func (r Recipe) stops() bool { return r.Model == MLP && r.Epochs == 0 }

const (
	maxEpochs = 100
	// Patience is this many steps, but from 4 to 12 epochs.
	patienceSteps = 600
	// blindEpochs is for data too few to hold any out.
	blindEpochs = 50
)

// learnNetwork takes from base what a recipe does not say: the threads, and any
// network to start from with the rate that suits it.
func (l *lesson) learnNetwork(ctx context.Context, r Recipe, base mlp.Options, progress *meter) (*fitted, error) {
	if r.HiddenPCA {
		width, err := l.pcaWidth()
		if err != nil {
			return nil, err
		}
		r.Hidden = []int{width}
	}
	anneal := r.Rate == 0 && r.Decay == nil
	r.Rate = cmp.Or(r.Rate, base.Rate)
	r = r.withDefaults(l.Rows())
	opts := l.networkOptions(r, base)
	var history []mlp.Epoch
	opts.OnEpoch = func(e mlp.Epoch) {
		e.Number = len(history) + 1
		history = append(history, e)
		// How long early stopping will take is not known, so the end is only approached.
		progress.reach(float64(e.Number) / float64(cmp.Or(r.Epochs, e.Number+10)))
	}
	if r.Epochs == 0 {
		opts.Epochs = blindEpochs
		if l.tail > 0 {
			best, kept, err := l.stopEarly(ctx, opts)
			if err != nil {
				return nil, err
			}
			// The rows that were held out are too dear to waste, so a short run on all follows.
			history = history[:kept]
			opts.Start, opts.NewHead, opts.Epochs = best, false, max(kept/2, 5)
		}
		opts.Anneal = anneal
	}
	network, _, err := mlp.Train(ctx, l.part(0, l.Rows()), opts)
	if err != nil {
		return nil, err
	}
	r.Epochs = len(history)
	return &fitted{network, network.NewRunner().Probabilities, r, network.Parameters(), history, false}, nil
}

// stopEarly returns the network with the lowest loss on the held-out rows, and its epoch.
func (l *lesson) stopEarly(ctx context.Context, opts mlp.Options) (*mlp.Network, int, error) {
	opts.Validation = new(l.part(l.Rows()-l.tail, l.Rows()))
	opts.Epochs, opts.Patience = maxEpochs, min(max(patienceSteps/(l.head/opts.Batch+1), 4), 12)
	network, report, err := mlp.Train(ctx, l.part(0, l.head), opts)
	return network, report.Kept, err
}

func (l *lesson) part(from, to int) mlp.Data {
	return mlp.Data{Width: l.Width, Outputs: l.classes, X: l.X[from*l.Width : to*l.Width], Y: l.Y[from:to]}
}

// withDefaults fills in how an MLP is trained on so many rows.
func (r Recipe) withDefaults(rows int) Recipe {
	r.Loss, r.Optimizer = cmp.Or(r.Loss, mlp.CrossEntropy), cmp.Or(r.Optimizer, mlp.Adam)
	if r.Optimizer == mlp.SGD {
		r.Rate, r.Momentum = cmp.Or(r.Rate, 0.01), new(valueOr(r.Momentum, 0.9))
	}
	r.Rate, r.Batch = cmp.Or(r.Rate, 0.002), cmp.Or(r.Batch, min(max(rows/3200*32, 32), 128))
	r.L2 = new(valueOr(r.L2, min(2/float64(rows), 0.01)))
	return r
}

func (l *lesson) networkOptions(r Recipe, opts mlp.Options) mlp.Options {
	opts.Hidden, opts.Activation, opts.Alpha = r.Hidden, r.Activation, float32(valueOr(r.Alpha, 0))
	opts.Loss, opts.L2, opts.ClassWeights = r.Loss, *r.L2, l.weights
	opts.Optimizer, opts.Rate, opts.Decay, opts.Momentum = r.Optimizer, r.Rate, valueOr(r.Decay, 0), valueOr(r.Momentum, 0)
	opts.Epochs, opts.Batch, opts.Seed = r.Epochs, r.Batch, l.seed
	return opts
}

// predict gives the probabilities of the classes for transformed rows.
func (l *lesson) predict(f *fitted, inputs []float32) []float32 {
	probabilities := make([]float32, len(inputs)/l.Width*l.classes)
	f.probabilities(probabilities, inputs)
	return probabilities
}
