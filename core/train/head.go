package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

const (
	// A minute of data makes few steps, and a new layer has far to go in them.
	headRate = 0.01
	// adaptedC is an RBF SVM's C, and a linear one's times its rows' mean squared length.
	adaptedC = 3
)

// adaptedRecipe says how the part of a model that adapts is trained.
func adaptedRecipe(old *model.Model, head Kind, r Recipe) (Recipe, error) {
	if head != "" && head != MLP && head != LinearSVM {
		return r, fmt.Errorf("a head is mlp or svm-linear, not %q", head)
	}
	if head != "" && old.Target != "" {
		return r, errors.New("a regression is adapted whole, and takes no Options.Head")
	}
	switch c := old.Classifier.(type) {
	case *mlp.Network:
		if r.Model = cmp.Or(head, MLP); r.Model == MLP {
			r.Hidden, r.Activation, r.Alpha = c.Hidden(), c.Spec().Activation, new(float64(c.Spec().Alpha))
		}
	case *svm.Linear:
		r.Model = LinearSVM
	case *svm.RBF:
		r.Model, r.C, r.Gamma = RBFSVM, cmp.Or(r.C, adaptedC), float64(c.Params().Gamma)
	default:
		return r, errors.New("a quantized model cannot be adapted; adapt its original, and quantize that")
	}
	if head == MLP && r.Model != MLP {
		return r, errors.New("an SVM has no hidden layers for an MLP's head; use Options.Head svm")
	}
	return r, r.Validate()
}

func (a *adapter) refit(ctx context.Context, s *trainingSet, threads int, progress *meter) (*classifier, error) {
	network, isNetwork := a.old.Classifier.(*mlp.Network)
	r := a.Recipe
	switch {
	case !isNetwork:
		r.C = cmp.Or(r.C, adaptedC/s.spread())
		return s.fit(ctx, r, threads, progress)
	case a.head == LinearSVM:
		return s.fitSVMHead(ctx, network, r, threads)
	}
	if s.classes == 0 {
		// The network goes on from its old weights, so it must give the target as this set has it.
		var err error
		if network, err = network.Rescale(1/s.deviation, -s.mean/s.deviation); err != nil {
			return nil, err
		}
	}
	base := mlp.Options{Start: network, Threads: threads}
	if a.head == MLP {
		base.NewHead, base.Frozen, base.Rate = true, len(network.Hidden()), headRate
	}
	return s.fitNetwork(ctx, r, base, progress)
}

// fitSVMHead fits a linear SVM to a network's last hidden layer. Its weights
// become the network's last layer, scaled so that the softmax is calibrated.
func (s *trainingSet) fitSVMHead(ctx context.Context, network *mlp.Network, r Recipe, threads int) (*classifier, error) {
	layers := network.Layers()
	depth := len(layers) - 1
	hidden := *s
	if depth > 0 {
		hidden.Width = layers[depth].In
		hidden.X = make([]float32, s.Rows()*hidden.Width)
		network.NewRunner().Features(hidden.X, s.X, depth)
	}
	r.C = cmp.Or(r.C, adaptedC/hidden.spread())
	f, err := hidden.fit(ctx, r, threads, nil)
	if err != nil {
		return nil, err
	}
	head := f.Classifier.(*svm.Linear).Params()
	var slope float32
	for _, s := range head.Slopes {
		slope += s / float32(len(head.Slopes))
	}
	scaled := func(values []float32) (out []float32) {
		for _, v := range values {
			out = append(out, slope*v)
		}
		return out
	}
	layers[depth] = mlp.Layer{In: head.Inputs, Out: head.Classes, Weights: scaled(head.Weights), Bias: scaled(head.Bias)}
	if network, err = mlp.New(layers, network.Spec()); err != nil {
		return nil, err
	}
	f.Classifier, f.run, f.size = network, network.NewRunner().Probabilities, network.Parameters()
	return f, nil
}

// spread is the rows' mean squared distance from their mean, or 1 if they are all alike.
func (s *trainingSet) spread() float64 {
	rows, means := float64(s.Rows()), make([]float64, s.Width)
	for i, v := range s.X {
		means[i%s.Width] += float64(v) / rows
	}
	var sum float64
	for i, v := range s.X {
		d := float64(v) - means[i%s.Width]
		sum += d * d / rows
	}
	if sum < 1e-12 {
		return 1
	}
	return sum
}
