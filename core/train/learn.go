package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A classifier is a fitted MLP or SVM, and how it came about.
type classifier struct {
	model.Classifier
	// run gives the probabilities, or the value, of transformed rows.
	run func(dst, x []float32)
	// recipe has nothing left open.
	recipe Recipe
	// size counts its numbers.
	size        int
	epochs      []mlp.Epoch
	unconverged bool
}

func (c *classifier) predict(inputs []float32) []float32 {
	outputs := make([]float32, len(inputs)/c.Inputs()*c.Outputs())
	c.run(outputs, inputs)
	for row := range slices.Chunk(outputs, c.Outputs()) {
		uniformIfOverflowed(row)
	}
	return outputs
}

// uniformIfOverflowed makes probabilities equal if they overflowed, as a live model does.
func uniformIfOverflowed(row []float32) {
	if math.IsNaN(float64(slices.Max(row))) {
		for class := range row {
			row[class] = 1 / float32(len(row))
		}
	}
}

// fit fits a classifier of the recipe's kind.
func (s *trainingSet) fit(ctx context.Context, r Recipe, threads int, progress *meter) (*classifier, error) {
	if r.Model == MLP {
		return s.fitNetwork(ctx, r, mlp.Options{Threads: threads}, progress)
	}
	return s.fitSVM(ctx, r, svm.Options{Threads: threads, Progress: func(done, total int) { progress.reach(float64(done) / float64(total)) }})
}

// fitSVM takes from opts what a recipe does not say.
func (s *trainingSet) fitSVM(ctx context.Context, r Recipe, opts svm.Options) (*classifier, error) {
	opts.Classes, opts.C, opts.Gamma, opts.ClassWeights, opts.CacheBytes = s.classes, r.C, r.Gamma, s.weights, s.cacheBytes(opts.Threads)
	if r.Model == RBFSVM {
		m, converged, err := fitMachine(ctx, s, opts, svm.TrainRBF, svm.TrainRBFSVR)
		if err != nil {
			return nil, err
		}
		size := m.SupportVectors() * (s.Width + max(s.classes-1, 1))
		return &classifier{m, m.NewRunner().Probabilities, r, size, nil, !converged}, nil
	}
	if r.Loss == mlp.Hinge {
		opts.Loss = svm.Hinge
	}
	m, converged, err := fitMachine(ctx, s, opts, svm.TrainLinear, svm.TrainLinearSVR)
	if err != nil {
		return nil, err
	}
	return &classifier{m, m.NewRunner().Probabilities, r, (s.Width + 1) * m.Outputs(), nil, !converged}, nil
}

type svmTrainer[M any] func(context.Context, *dataset.Table, svm.Options) (M, svm.Report, error)

// fitMachine trains an SVM for the set's task. A regression's gives the target's units.
func fitMachine[M interface {
	Rescale(scale, offset float64) (M, error)
}](ctx context.Context, s *trainingSet, opts svm.Options, classify, regress svmTrainer[M]) (m M, converged bool, err error) {
	var report svm.Report
	if s.classes > 0 {
		m, report, err = classify(ctx, &s.Table, opts)
	} else if m, report, err = regress(ctx, &s.Table, opts); err == nil {
		m, err = m.Rescale(s.deviation, s.mean)
	}
	return m, report.Converged, err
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

// fitNetwork takes from base what a recipe does not say: the threads, and any
// network to start from with the rate that suits it.
func (s *trainingSet) fitNetwork(ctx context.Context, r Recipe, base mlp.Options, progress *meter) (*classifier, error) {
	if r.HiddenPCA {
		width, err := s.pcaWidth()
		if err != nil {
			return nil, err
		}
		r.Hidden = []int{width}
	}
	anneal := r.Rate == 0 && r.Decay == nil
	r.Rate = cmp.Or(r.Rate, base.Rate)
	if s.classes == 0 {
		r.Loss = mlp.MSE
	}
	r = r.withDefaults(s.Rows())
	opts := s.networkOptions(r, base)
	var history []mlp.Epoch
	opts.OnEpoch = func(e mlp.Epoch) {
		e.Number = len(history) + 1
		history = append(history, e)
		// How long early stopping will take is not known, so the end is only approached.
		progress.reach(float64(e.Number) / float64(cmp.Or(r.Epochs, e.Number+10)))
	}
	if r.Epochs == 0 {
		opts.Epochs = blindEpochs
		if s.tail > 0 {
			best, kept, err := s.stopEarly(ctx, opts)
			if err != nil {
				return nil, err
			}
			// The rows that were held out are too dear to waste, so a short run on all follows.
			history = history[:kept]
			opts.Start, opts.NewHead, opts.Epochs = best, false, max(kept/2, 5)
		}
		opts.Anneal = anneal
	}
	network, _, err := mlp.Train(ctx, s.part(0, s.Rows()), opts)
	if err == nil && s.classes == 0 {
		network, err = network.Rescale(s.deviation, s.mean)
	}
	if err != nil {
		return nil, err
	}
	r.Epochs = len(history)
	return &classifier{network, network.NewRunner().Probabilities, r, network.Parameters(), history, false}, nil
}

// stopEarly returns the network with the lowest loss on the held-out rows, and its epoch.
func (s *trainingSet) stopEarly(ctx context.Context, opts mlp.Options) (*mlp.Network, int, error) {
	opts.Validation = new(s.part(s.Rows()-s.tail, s.Rows()))
	opts.Epochs, opts.Patience = maxEpochs, min(max(patienceSteps/(s.head/opts.Batch+1), 4), 12)
	network, report, err := mlp.Train(ctx, s.part(0, s.head), opts)
	return network, report.Kept, err
}

func (s *trainingSet) part(from, to int) mlp.Data {
	x := s.X[from*s.Width : to*s.Width]
	if s.classes == 0 {
		return mlp.Data{Width: s.Width, Outputs: 1, X: x, Targets: s.Values[from:to]}
	}
	return mlp.Data{Width: s.Width, Outputs: s.classes, X: x, Y: s.Y[from:to]}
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

func (s *trainingSet) networkOptions(r Recipe, opts mlp.Options) mlp.Options {
	opts.Hidden, opts.Activation, opts.Alpha = r.Hidden, r.Activation, float32(valueOr(r.Alpha, 0))
	opts.Loss, opts.L2, opts.ClassWeights = r.Loss, *r.L2, s.weights
	opts.Optimizer, opts.Rate, opts.Decay, opts.Momentum = r.Optimizer, r.Rate, valueOr(r.Decay, 0), valueOr(r.Momentum, 0)
	opts.Epochs, opts.Batch, opts.Seed = r.Epochs, r.Batch, s.seed
	return opts
}
