package mlp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// Data are rows to learn from, with either classes or targets.
type Data struct {
	// X holds the rows, of Width features each. They should be standardised.
	X     []float32
	Width int
	// Outputs is the number of classes, or of targets for each row.
	Outputs int
	// Y holds each row's class, from 0.
	Y []int
	// Targets holds the values that a regression should give for each row.
	Targets []float32
}

func (d *Data) rows() int { return len(d.X) / d.Width }

func (d *Data) isRegression() bool { return d.Targets != nil }

func (d *Data) validate() error {
	switch {
	case len(d.X) == 0:
		return errors.New("there are no rows")
	case d.Width < 1 || len(d.X)%d.Width != 0:
		return fmt.Errorf("%d values do not make rows of %d features", len(d.X), d.Width)
	case d.isRegression() && (d.Y != nil || len(d.Targets) != d.rows()*d.Outputs || d.Outputs < 1):
		return fmt.Errorf("a regression needs %d targets for each of its %d rows, and no classes", d.Outputs, d.rows())
	case !d.isRegression() && len(d.Y) != d.rows():
		return fmt.Errorf("there are %d labels for %d rows", len(d.Y), d.rows())
	}
	if i := kernel.FirstNonFinite(d.X); i >= 0 {
		return fmt.Errorf("feature %d of row %d is %v", i%d.Width+1, i/d.Width+1, d.X[i])
	}
	if i := kernel.FirstNonFinite(d.Targets); i >= 0 {
		return fmt.Errorf("a target of row %d is %v", i/d.Outputs+1, d.Targets[i])
	}
	for i, class := range d.Y {
		if class < 0 || class >= d.Outputs {
			return fmt.Errorf("row %d has class %d, but there are %d classes", i+1, class, d.Outputs)
		}
	}
	return nil
}

func (d *Data) hasOneClass() bool {
	return !d.isRegression() && slices.Min(d.Y) == slices.Max(d.Y)
}

// rowWeights scales class weights so that their mean over the rows is 1. It
// returns nil if the rows count equally.
func (d *Data) rowWeights(classWeights []float64) []float32 {
	var total float64
	for _, class := range d.Y {
		if classWeights != nil {
			total += classWeights[class]
		}
	}
	if total == 0 {
		return nil
	}
	scaled := make([]float32, len(classWeights))
	for class, w := range classWeights {
		scaled[class] = float32(w * float64(len(d.Y)) / total)
	}
	return scaled
}
