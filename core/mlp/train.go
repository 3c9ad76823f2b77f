package mlp

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is the error of a training run whose loss grew without bound.
var ErrDiverged = errors.New("training diverged")

// A Score says how well a network fits some data.
type Score struct {
	// Loss is the mean over the rows, weighted by class.
	Loss float64 `json:"loss"`
	// Accuracy is the share of rows classified rightly, or 0 for a regression.
	Accuracy float64 `json:"accuracy"`
}

// An Epoch describes one pass through the training data.
type Epoch struct {
	// Number counts from 1.
	Number int `json:"epoch"`
	// Training scores each row as the network stood when it met that row.
	Training Score `json:"training"`
	// Validation is taken at the end of the epoch, and is zero without such data.
	Validation Score `json:"validation,omitzero"`
	// Entropy is each hidden layer's mean entropy in nats, over up to 1,024
	// random rows spread evenly through the epoch.
	Entropy []float64 `json:"entropy"`
}

// A Report describes a training run.
type Report struct {
	Epochs []Epoch `json:"epochs"`
	// Kept is the number of the epoch whose weights the network has.
	Kept int `json:"kept"`
	// ScoreScale is what the last layer was multiplied by after training. It is
	// 1, except that a classifier trained by Hinge or MSE is scaled so that the
	// softmax of its scores gives calibrated probabilities.
	ScoreScale float64 `json:"score_scale"`
}

// Train fits a network to data. If it fails, or ctx ends, the report still
// holds the epochs that were completed.
func Train(ctx context.Context, data Data, opts Options) (*Network, Report, error) {
	if err := data.validate(); err != nil {
		return nil, Report{}, fmt.Errorf("training data: %w", err)
	}
	if data.hasOneClass() {
		return nil, Report{}, errors.New("the training data have one class only, and need at least two")
	}
	opts = opts.withDefaults(data)
	if err := opts.validate(data); err != nil {
		return nil, Report{}, err
	}
	t := newTrainer(&data, &opts)
	defer t.team.Stop()
	layers, report, err := t.fit(ctx)
	if err != nil {
		return nil, report, err
	}
	network, err := t.network(layers, report.Kept)
	if err != nil {
		return nil, report, err
	}
	report.ScoreScale = 1
	if opts.Loss != CrossEntropy && !data.isRegression() {
		network, report.ScoreScale, err = calibrate(network, &data, &opts)
	}
	return network, report, err
}

// fit runs the epochs, and returns the layers to keep.
func (t *trainer) fit(ctx context.Context) (kept []Layer, report Report, err error) {
	lowest := math.Inf(1)
	if err := t.showWeights(0); err != nil {
		return nil, report, err
	}
	for number := 1; number <= t.opts.Epochs; number++ {
		epoch, err := t.epoch(ctx, number)
		if err == nil {
			err = t.showWeights(number)
		}
		if err != nil {
			return nil, report, err
		}
		report.Epochs = append(report.Epochs, epoch)
		if t.opts.OnEpoch != nil {
			t.opts.OnEpoch(epoch)
		}
		switch {
		case t.opts.Patience == 0:
			report.Kept = number
		case epoch.Validation.Loss < lowest:
			lowest, kept, report.Kept = epoch.Validation.Loss, t.plainLayers(), number
		case number-report.Kept >= t.opts.Patience:
			return kept, report, nil
		}
	}
	if kept == nil {
		kept = t.plainLayers()
	}
	return kept, report, nil
}

// network packs the layers that an epoch gave.
func (t *trainer) network(layers []Layer, epoch int) (*Network, error) {
	network, err := New(layers, t.shape.spec)
	if err != nil {
		return nil, diverged(epoch, err.Error())
	}
	return network, nil
}

func (t *trainer) showWeights(epoch int) error {
	if t.opts.OnWeights == nil {
		return nil
	}
	network, err := t.network(t.plainLayers(), epoch)
	if err == nil {
		t.opts.OnWeights(epoch, network)
	}
	return err
}

// epoch takes one pass through the data, and scores the result.
func (t *trainer) epoch(ctx context.Context, number int) (epoch Epoch, err error) {
	epoch.Number = number
	if epoch.Training, err = t.learn(ctx, number); err != nil {
		return epoch, err
	}
	epoch.Entropy = t.meanEntropy()
	if t.opts.Validation != nil {
		if epoch.Validation, err = t.score(ctx, t.opts.Validation, t.opts.Validation.rows()); err != nil {
			return epoch, err
		}
	}
	// The training loss has not seen the last step, which may be the fatal one.
	last, err := t.score(ctx, t.data, min(t.data.rows(), lastStepRows))
	switch worst := max(epoch.Training.Loss, last.Loss); {
	case err != nil:
		return epoch, err
	case !(worst <= runaway*(1+t.firstLoss)):
		return epoch, diverged(number, fmt.Sprintf("the loss went from %.3g to %.3g", t.firstLoss, worst))
	case !(epoch.Validation.Loss <= math.MaxFloat32):
		return epoch, diverged(number, fmt.Sprintf("the validation loss is %v", epoch.Validation.Loss))
	}
	return epoch, nil
}

const (
	// runaway is the growth in the loss that counts as divergence.
	runaway      = 1e4
	lastStepRows = 16
)

func diverged(epoch int, sign string) error {
	return fmt.Errorf("%w in epoch %d (%s): lower the learning rate", ErrDiverged, epoch, sign)
}
