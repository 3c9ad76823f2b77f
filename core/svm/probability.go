package svm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// Ceiling is the most that another class's probability can be, as a
	// fraction of the label's.
	Ceiling = 0.999
	// MaxLogOdds bounds the log-odds of one class against another.
	MaxLogOdds = 30
	// MaxClasses bounds the classes, since work grows with their pairs.
	MaxClasses = 256

	// defaultSlope puts a row on the margin at 88 %.
	defaultSlope = 2
)

// Pairs returns the number of pairs among so many classes.
func Pairs(classes int) int { return classes * (classes - 1) / 2 }

// decisionCount is the number of decision values that a model gives for a row: one
// for each pair of classes, or a regression's one value.
func decisionCount(outputs int) int { return max(Pairs(outputs), 1) }

// pairIndex returns the place of the pair i < j.
func pairIndex(i, j, classes int) int { return i*(2*classes-i-1)/2 + j - i - 1 }

// A Calibration turns each pair's decision value into log-odds. Its slopes and
// offsets are LIBSVM's probA and probB with their signs changed.
type Calibration struct {
	Slopes, Offsets []float32
	Coupling        Coupling
}

// A Coupling is a rule that turns the odds of pairs into probabilities of classes.
type Coupling string

// The couplings. With any but Votes, the label is the most probable class.
const (
	// Votes is the rule in the package comment, which trained models follow.
	Votes Coupling = ""
	// LeastSquares is the second method of Wu, Lin and Weng (JMLR 5, 2004), solved
	// as roughly as scikit-learn and ONNX Runtime solve it.
	LeastSquares Coupling = "least-squares"
	// Sigmoid is for two classes, whose odds need no coupling. LIBSVM uses it for
	// two, and LeastSquares for more.
	Sigmoid Coupling = "sigmoid"
)

// Uncalibrated returns a plausible Calibration for a model that has none.
func Uncalibrated(classes int) Calibration {
	pairs := Pairs(classes)
	return Calibration{Slopes: slices.Repeat([]float32{defaultSlope}, pairs), Offsets: make([]float32, pairs)}
}

func (c Calibration) validate(classes int) error {
	if classes < 1 || classes > MaxClasses {
		return fmt.Errorf("an SVM has 1 to %d outputs, not %d", MaxClasses, classes)
	}
	if fits := map[Coupling]bool{Votes: true, LeastSquares: classes > 1, Sigmoid: classes == 2}; !fits[c.Coupling] {
		return fmt.Errorf("the coupling %q is unknown, or not for %d classes", c.Coupling, classes)
	}
	if err := checkValues("calibration slopes", c.Slopes, Pairs(classes), 1); err != nil {
		return err
	}
	return checkValues("calibration offsets", c.Offsets, Pairs(classes), 1)
}

var errNoInputs = errors.New("an SVM needs at least one input")

// checkValues checks that values is a finite matrix of the given shape.
func checkValues(name string, values []float32, rows, columns int) error {
	if len(values)%columns != 0 || len(values)/columns != rows {
		return fmt.Errorf("the SVM has %d values for its %s, not %d × %d", len(values), name, rows, columns)
	}
	if kernel.FirstNonFinite(values) >= 0 {
		return fmt.Errorf("the SVM has NaN or infinity among its %s", name)
	}
	return nil
}

// A coupler applies a Calibration.
type coupler struct {
	Calibration
	classes int
	odds    []float32
	votes   []int
	system  leastSquares
}

func newCoupler(c Calibration, classes, rows int) coupler {
	return coupler{c, classes, make([]float32, rows*Pairs(classes)), make([]int, classes), newLeastSquares(c.Coupling, classes)}
}

// probabilities turns rows of decision values into rows of probabilities.
func (c *coupler) probabilities(dst, decisions []float32) {
	pairs := len(c.Slopes)
	odds := c.odds[:len(decisions)]
	for at := 0; at < len(decisions); at += pairs {
		for p, d := range decisions[at : at+pairs] {
			odds[at+p] = min(max(c.Slopes[p]*d+c.Offsets[p], -MaxLogOdds), MaxLogOdds)
		}
	}
	kernel.Exp(odds, odds)
	for ; len(decisions) > 0; dst, decisions, odds = dst[c.classes:], decisions[pairs:], odds[pairs:] {
		switch c.Coupling {
		case Votes:
			couple(dst[:c.classes], odds, vote(c.votes, decisions))
		case LeastSquares:
			c.system.solve(dst[:c.classes], odds)
		case Sigmoid:
			dst[0], dst[1] = odds[0]/(1+odds[0]), 1/(1+odds[0])
		}
	}
}

// vote returns the label of one row. It counts in votes, one a class.
func vote(votes []int, decisions []float32) int {
	clear(votes)
	p := 0
	for i := range votes {
		for j := i + 1; j < len(votes); j++ {
			winner := j
			if decisions[p] > 0 {
				winner = i
			}
			votes[winner]++
			p++
		}
	}
	return slices.Index(votes, slices.Max(votes))
}

func couple(dst, odds []float32, label int) {
	clear(dst)
	p := 0
	for i := range dst {
		for j := i + 1; j < len(dst); j++ {
			dst[i] += 1 / odds[p]
			dst[j] += odds[p]
			p++
		}
		dst[i] = 1 / (1 + dst[i])
	}
	ceiling := Ceiling * dst[label]
	var sum float32
	for i := range dst {
		if i != label && dst[i] > ceiling {
			dst[i] = ceiling
		}
		sum += dst[i]
	}
	for i := range dst {
		dst[i] /= sum
	}
}
