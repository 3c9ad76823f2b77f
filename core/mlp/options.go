package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
)

// A Loss names what training makes small.
type Loss string

// The losses. With scores s, and y the true class:
const (
	// CrossEntropy is -ln softmax(s)[y].
	CrossEntropy Loss = "cross-entropy"
	// Hinge is the margin criterion: the sum over each other class j of
	// max(0, 1 - s[y] + s[j]).
	Hinge Loss = "hinge"
	// MSE is the mean over the outputs of the squared error. For a classifier
	// the target is 1 at y and 0 elsewhere.
	MSE Loss = "mse"
)

// An Optimizer names a rule for following the gradient.
type Optimizer string

// The optimisers, which step as PyTorch's do.
const (
	Adam Optimizer = "adam"
	SGD  Optimizer = "sgd"
)

// An Init names the distribution of a new layer's weights.
type Init string

// The distributions.
const (
	// Glorot is uniform within ±√(6/(inputs+outputs)), with biases of 0.
	Glorot Init = "glorot"
	// FanIn is uniform within ±1/√inputs, for biases too, as in PyTorch.
	FanIn Init = "fan-in"
	// SmallNormal is N(0, 0.01²), with biases of 0.
	SmallNormal Init = "small-normal"
)

// MaxParameters is the most weights and biases that Train will fit.
const MaxParameters = 1 << 25

// Options say what to train, and how. A zero field takes the default named.
type Options struct {
	// Hidden holds the width of each hidden layer. There need be none.
	Hidden []int
	// Activation is ReLU by default, or LeakyReLU if Alpha is set.
	Activation Activation
	Alpha      float32
	// Init is Glorot by default.
	Init Init

	// Start, if set, is a network to train further. It is left unchanged, and
	// takes the place of Hidden, Activation and Alpha.
	Start *Network
	// NewHead replaces Start's last layer with a new one, which may have other classes.
	NewHead bool
	// Frozen is how many of Start's layers, from the first, keep their weights.
	Frozen int

	// Loss is CrossEntropy by default, or MSE for a regression.
	Loss Loss
	// ClassWeights multiply the loss of each class's rows. Only their ratios matter.
	ClassWeights []float64
	// L2 adds L2/2 times the sum of the squared weights, but not the biases, to
	// the mean loss. Reported losses leave it out.
	L2 float64

	// Optimizer is Adam by default.
	Optimizer Optimizer
	// Rate is the learning rate: by default 0.001 for Adam and 0.01 for SGD.
	Rate float64
	// Momentum, from 0 up to 1, is for SGD.
	Momentum float64
	// Decay makes the rate Rate/(1 + Decay·e) after e epochs.
	Decay float64
	// Anneal takes the rate down to 0 along half a cosine wave, over all the epochs.
	Anneal bool
	// Epochs is 100 by default.
	Epochs int
	// Batch is the number of rows in a step, 32 by default. Any number from the
	// number of rows up means all of them.
	Batch int

	// Validation, if set, is scored after each epoch.
	Validation *Data
	// Patience, if set, stops training after that many epochs without a lower
	// validation loss, and keeps the weights that had the lowest.
	Patience int

	// Seed fixes the first weights and the order of the rows. On one kernel it
	// gives the same network whatever the number of threads.
	Seed uint64
	// Threads is the most that will be used, by default one for each core.
	Threads int
	// OnEpoch, if set, is called after each epoch.
	OnEpoch func(Epoch)
	// OnWeights, if set, is given a copy of the network after each number of
	// epochs, from 0.
	OnWeights func(epochs int, network *Network)
}

// withDefaults fills in the zero fields.
func (o Options) withDefaults(data Data) Options {
	if o.Start != nil {
		o.Hidden, o.Activation, o.Alpha = o.Start.Hidden(), o.Start.spec.Activation, o.Start.spec.Alpha
	}
	if o.Alpha != 0 {
		o.Activation = cmp.Or(o.Activation, LeakyReLU)
	}
	if data.isRegression() {
		o.Loss = cmp.Or(o.Loss, MSE)
	}
	if o.Optimizer == SGD {
		o.Rate = cmp.Or(o.Rate, 0.01)
	}
	o.Activation, o.Init = cmp.Or(o.Activation, ReLU), cmp.Or(o.Init, Glorot)
	o.Loss, o.Optimizer = cmp.Or(o.Loss, CrossEntropy), cmp.Or(o.Optimizer, Adam)
	o.Rate, o.Epochs, o.Batch = cmp.Or(o.Rate, 0.001), cmp.Or(o.Epochs, 100), cmp.Or(o.Batch, 32)
	o.Threads = min(cmp.Or(o.Threads, math.MaxInt), runtime.GOMAXPROCS(0))
	return o
}

// shape is that of the network to be trained.
func (o *Options) shape(data Data) *shape {
	s := &shape{Spec{o.Activation, o.Alpha, Softmax}, slices.Concat([]int{data.Width}, o.Hidden, []int{data.Outputs})}
	if data.isRegression() {
		s.spec.Output = Linear
	}
	return s
}

func (o *Options) validate(data Data) error {
	return cmp.Or(o.validateShape(data), o.validateLoss(data), o.validateSteps(), o.validateStopping(data))
}

func (o *Options) validateShape(data Data) error {
	s := o.shape(data)
	var parameters float64
	for i, width := range s.widths[1:] {
		if width < 1 {
			return fmt.Errorf("hidden layer %d has %d units, and needs at least 1", i+1, width)
		}
		parameters += (float64(s.widths[i]) + 1) * float64(width)
	}
	switch {
	case parameters > MaxParameters:
		return fmt.Errorf("the network would have %.0f weights, and the most is %d: use smaller hidden layers", parameters, MaxParameters)
	case !slices.Contains([]Init{Glorot, FanIn, SmallNormal}, o.Init):
		return fmt.Errorf("initialisation %q is not glorot, fan-in or small-normal", o.Init)
	case o.Start == nil && (o.Frozen != 0 || o.NewHead):
		return errors.New("frozen layers and a new head need a network to start from")
	case o.Frozen < 0 || o.Frozen > len(o.Hidden):
		return fmt.Errorf("cannot freeze %d layers: the network has %d hidden", o.Frozen, len(o.Hidden))
	case o.Start != nil && o.Start.Inputs() != data.Width:
		return fmt.Errorf("the network takes %d features, and the data have %d", o.Start.Inputs(), data.Width)
	case o.Start != nil && !o.NewHead && o.Start.Outputs() != data.Outputs:
		return fmt.Errorf("the network has %d outputs, and the data need %d: give it a new head", o.Start.Outputs(), data.Outputs)
	}
	return s.validate()
}

func (o *Options) validateLoss(data Data) error {
	switch {
	case losses[o.Loss] == nil:
		return fmt.Errorf("loss %q is not cross-entropy, hinge or mse", o.Loss)
	case data.isRegression() && (o.Loss != MSE || o.ClassWeights != nil):
		return errors.New("a regression takes the mse loss, and no class weights")
	case o.ClassWeights != nil && len(o.ClassWeights) != data.Outputs:
		return fmt.Errorf("there are %d class weights for %d classes", len(o.ClassWeights), data.Outputs)
	case !isNonNegative(o.L2):
		return fmt.Errorf("the L2 penalty is %g, and must be 0 or more", o.L2)
	}
	for class, w := range o.ClassWeights {
		if !isNonNegative(w) || w == 0 && slices.Contains(data.Y, class) {
			return fmt.Errorf("class %d has weight %g, and needs one above 0", class, w)
		}
	}
	return nil
}

func (o *Options) validateSteps() error {
	switch {
	case o.Optimizer != Adam && o.Optimizer != SGD:
		return fmt.Errorf("optimizer %q is not adam or sgd", o.Optimizer)
	case !isNonNegative(o.Rate):
		return fmt.Errorf("the learning rate is %g, and must be above 0", o.Rate)
	case !(o.Momentum >= 0 && o.Momentum < 1):
		return fmt.Errorf("momentum is %g, and must be at least 0 and under 1", o.Momentum)
	case o.Momentum != 0 && o.Optimizer != SGD:
		return errors.New("momentum is a setting of sgd, not of adam")
	case !isNonNegative(o.Decay):
		return fmt.Errorf("the rate's decay is %g, and must be 0 or more", o.Decay)
	case o.Epochs < 0 || o.Batch < 0 || o.Threads < 0 || o.Patience < 0:
		return errors.New("epochs, batch size, threads and patience cannot be negative")
	}
	return nil
}

func (o *Options) validateStopping(data Data) error {
	v := o.Validation
	switch {
	case v == nil && o.Patience > 0:
		return errors.New("early stopping needs validation data")
	case v == nil:
		return nil
	case v.Width != data.Width || v.Outputs != data.Outputs || v.isRegression() != data.isRegression():
		return errors.New("the validation data differ in shape from the training data")
	}
	if err := v.validate(); err != nil {
		return fmt.Errorf("validation data: %w", err)
	}
	return nil
}

func isNonNegative(x float64) bool { return x >= 0 && x <= math.MaxFloat32 }

// rate is the learning rate after some epochs, which need not be whole.
func (o *Options) rate(epochs float64) float64 {
	rate := o.Rate / (1 + o.Decay*math.Floor(epochs))
	if o.Anneal {
		rate *= (1 + math.Cos(math.Pi*epochs/float64(o.Epochs))) / 2
	}
	return rate
}
