package svm

import (
	"math"
	"slices"
)

const (
	// calibrationFolds is the number of parts that may be held out in turn.
	calibrationFolds = 3
	// enoughHeldOut independent rows, or groups, fix a sigmoid well, so that no
	// further part is held out.
	enoughHeldOut = 1000
)

// holdout gives each row a fold, and says how many of the folds to use.
type holdout struct {
	fold []uint8
	used int
}

// newHoldout deals whole groups into folds. If there are none, or too few for
// every class to be in every fold, it cuts each class into consecutive parts,
// which keeps most overlapping windows together.
func newHoldout(t *task) holdout {
	h := holdout{make([]uint8, t.data.Rows()), calibrationFolds}
	units, ok := h.dealGroups(t)
	if !ok {
		units = t.data.Rows()
		for _, rows := range t.members {
			for i, row := range rows {
				h.fold[row] = uint8(i * calibrationFolds / len(rows))
			}
		}
	}
	perFold := max(units*2/t.Classes/calibrationFolds, 1)
	h.used = min((enoughHeldOut+perFold-1)/perFold, calibrationFolds)
	return h
}

func (h holdout) dealGroups(t *task) (groups int, ok bool) {
	if t.data.Groups == nil {
		return 0, false
	}
	folds := map[int]uint8{}
	for _, rows := range t.members {
		var seen uint
		for _, row := range rows {
			fold, known := folds[t.data.Groups[row]]
			if !known {
				fold = uint8(len(folds) % calibrationFolds)
				folds[t.data.Groups[row]] = fold
			}
			h.fold[row] = fold
			seen |= 1 << fold
		}
		if len(rows) > 0 && seen != 1<<calibrationFolds-1 {
			return 0, false
		}
	}
	return len(folds), true
}

// evidence is the held-out decision values of one side of a pair.
type evidence struct {
	decisions []float64
	weight    float64
}

// A sigmoid maps a decision value to log-odds.
type sigmoid struct{ slope, offset float64 }

// fitSigmoid fits Platt's sigmoid by Newton's method. As in his paper, the
// targets stop short of 0 and 1 by what the counts can support, so a perfect
// split of few rows does not claim certainty.
func fitSigmoid(first, second evidence) sigmoid {
	if len(first.decisions) == 0 || len(second.decisions) == 0 {
		return sigmoid{slope: defaultSlope}
	}
	s := sigmoid{}
	at := s.measure(first, second)
	for range 50 {
		det := at.ss*at.oo - at.so*at.so
		ds, do := (at.so*at.o-at.oo*at.s)/det, (at.so*at.s-at.ss*at.o)/det
		if !(-(ds*at.s + do*at.o) > 1e-6*at.loss) {
			break
		}
		for step := 1.0; step > 1e-6; step /= 2 {
			next := sigmoid{s.slope + step*ds, s.offset + step*do}
			if there := next.measure(first, second); there.loss < at.loss {
				s, at = next, there
				break
			}
		}
	}
	// A model that is no better than chance can come out with a falling
	// sigmoid. It should claim no confidence, rather than invert its own.
	if s.slope < minSlope {
		return sigmoid{slope: minSlope}
	}
	return s
}

const minSlope = 0.01

// curvature is a log loss with its first and second derivatives by slope (s) and
// offset (o).
type curvature struct{ loss, s, o, ss, so, oo float64 }

func (s sigmoid) measure(first, second evidence) curvature {
	const ridge = 1e-9
	c := curvature{ss: ridge, oo: ridge}
	c.add(s, first, 1-1/float64(len(first.decisions)+2))
	c.add(s, second, 1/float64(len(second.decisions)+2))
	return c
}

func (c *curvature) add(s sigmoid, e evidence, target float64) {
	// One logarithm serves many rows. No p is under ½, so their product cannot underflow.
	for decisions := range slices.Chunk(e.decisions, 512) {
		product := 1.0
		for _, d := range decisions {
			z := s.slope*d + s.offset
			tail := math.Exp(-math.Abs(z))
			p := 1 / (1 + tail)
			c.loss += e.weight * (max(z, 0) - target*z)
			product *= p
			if z < 0 {
				p = 1 - p
			}
			slope, bend := e.weight*(p-target), e.weight*p*(1-p)
			c.s += slope * d
			c.o += slope
			c.ss += bend * d * d
			c.so += bend * d
			c.oo += bend
		}
		c.loss -= e.weight * math.Log(product)
	}
}

func (c Calibration) set(pair int, s sigmoid) {
	c.Slopes[pair], c.Offsets[pair] = float32(s.slope), float32(s.offset)
}

// calibrates says whether a pair is to be calibrated, and has the rows for it.
func (t *task) calibrates(i, j int) bool {
	return !t.SkipCalibration && min(len(t.members[i]), len(t.members[j])) >= calibrationFolds
}
