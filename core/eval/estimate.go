package eval

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Interval holds the bounds of a 95 % confidence interval.
type Interval [2]float64

// An estimate is a score between 0 and 1, with how far each unit pulls it.
// Items of one unit err together, so only units count as evidence.
type estimate struct {
	value     float64
	influence []float64
}

// ratio estimates the sum of top over the sum of bottom, each given by unit.
// It is 0 if the latter is.
func ratio(top, bottom []float64) estimate {
	e := estimate{influence: make([]float64, len(top))}
	total := floats.Sum(bottom)
	if total == 0 {
		return e
	}
	e.value = floats.Sum(top) / total
	floats.AddScaledTo(e.influence, top, -e.value, bottom)
	floats.Scale(1/total, e.influence)
	return e
}

func mean(estimates []estimate) estimate {
	e := estimate{influence: make([]float64, len(estimates[0].influence))}
	for _, each := range estimates {
		e.value += each.value
		floats.AddScaled(e.influence, 1/float64(len(estimates)), each.influence)
	}
	e.value /= float64(len(estimates))
	return e
}

// interval is Wilson's, for as many independent items as would vary as much
// as the units do. Units that happen to agree would claim certainty, so beside
// the cases seen (each class of each unit) one more is imagined, which is as
// likely all wrong as all right. A perfect score then counts each case once.
func (e estimate) interval(units, cases int) Interval {
	const z = 1.959964
	p, seen := e.value, float64(cases)
	variance := (p*p + (1-p)*(1-p)) / 2 / ((seen + 1) * (seen + 1))
	if units < 2 {
		variance += p * (1 - p)
	} else {
		n := float64(units)
		t := distuv.StudentsT{Sigma: 1, Nu: min(n-1, 1000)}.Quantile(0.975) / z
		variance += floats.Dot(e.influence, e.influence) * n / (n - 1) * t * t
	}
	centre := (seen*p + 0.5) / (seen + 1)
	// The score's own spread bounds the variance, however few the units.
	k := z * z / max(1, centre*(1-centre)/variance)
	half := math.Sqrt(k*p*(1-p) + k*k/4)
	return Interval{max(0, min(p, (p+k/2-half)/(1+k))), min(1, max(p, (p+k/2+half)/(1+k)))}
}
