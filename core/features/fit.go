package features

import (
	"errors"
	"math"
	"slices"
)

const (
	// softLimit, in standard deviations, stops an artefact in one feature from
	// outweighing all the others.
	softLimit = 3
	// relevanceFloor, as a share of the mean relevance, is added to each
	// feature's, since one may matter without moving any class's mean.
	relevanceFloor = 0.3
)

// selection is some rows of a matrix.
type selection struct {
	x     []float32
	width int
	index []int // nil for all
}

func (s selection) len() int {
	if s.index == nil {
		return len(s.x) / s.width
	}
	return len(s.index)
}

func (s selection) row(i int) []float32 {
	if s.index != nil {
		i = s.index[i]
	}
	return s.x[i*s.width:][:s.width]
}

// Fit is FitToClasses for rows that have no classes.
func Fit(kind Kind, x []float32, width int, rows []int) (*Transform, error) {
	return FitToClasses(kind, x, width, rows, nil)
}

// FitToClasses fits a transform to the given rows of x, or to all if rows is nil.
// classes holds the class of each of those rows. Whatever the kind, the
// features come out with a mean of 0 and a mean variance near 1.
//
//   - Raw features, which include a table's, are standardised one by one.
//   - EEG and Spatial features are standardised, weighted by how well each tells
//     the classes apart, and softly limited.
//   - Covariances go to the tangent space at their mean. They share one scale,
//     which keeps that space's geometry.
func FitToClasses(kind Kind, x []float32, width int, rows, classes []int) (*Transform, error) {
	training := selection{x, width, rows}
	if width < 1 || training.len() == 0 {
		return nil, errors.New("there are no features to fit a scaler to")
	}
	t := &Transform{Scale: make([]float32, width)}
	if kind == Covariance {
		if triangle(triangleSide(width)) != width {
			return nil, errors.New("the rows are not the triangles of covariance matrices")
		}
		t.Whitener = fitWhitener(training)
		training = newTangent(t.Whitener).projectAll(training)
	}
	var variances []float64
	t.Mean, variances = columnMoments(training)
	weights := slices.Repeat([]float64{1}, width)
	switch kind {
	case Covariance:
		variances = slices.Repeat([]float64{average(variances)}, width)
	case EEG, Spatial:
		t.Limit = softLimit
		if classes != nil {
			weights = relevance(training, classes, t.Mean, variances)
		}
	}
	for j, variance := range variances {
		// A column that never varied says nothing, and keeps a scale of 0.
		if variance > 1e-60 {
			t.Scale[j] = float32(math.Sqrt(weights[j] / variance))
		}
	}
	return t, t.Validate()
}

// columnMoments returns each column's mean and variance.
func columnMoments(rows selection) (means []float32, variances []float64) {
	origin := rows.row(0)
	sums, squares := make([]float64, rows.width), make([]float64, rows.width)
	for i := range rows.len() {
		for j, v := range rows.row(i) {
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += d * d
		}
	}
	n := float64(rows.len())
	means = make([]float32, rows.width)
	for j, sum := range sums {
		means[j] = float32(float64(origin[j]) + sum/n)
		squares[j] = squares[j]/n - sum*sum/(n*n)
	}
	return means, squares
}

// relevance returns the variance that each feature should have: in proportion to
// its correlation ratio with the class, and 1 on average.
func relevance(rows selection, classes []int, means []float32, variances []float64) []float64 {
	members := make([][]int, slices.Max(classes)+1)
	for i, class := range classes {
		members[class] = append(members[class], i)
	}
	between, sums := make([]float64, rows.width), make([]float64, rows.width)
	for _, list := range members {
		clear(sums)
		for _, i := range list {
			for j, v := range rows.row(i) {
				sums[j] += float64(v - means[j])
			}
		}
		for j, sum := range sums {
			between[j] += sum * sum / float64(max(1, len(list))) / float64(len(classes))
		}
	}
	ratios := make([]float64, rows.width)
	for j, variance := range variances {
		if variance > 0 {
			ratios[j] = math.Sqrt(between[j] / variance)
		}
	}
	const none = 1e-9 // gives equal weights if no feature is related to the class
	usual := average(ratios) + none
	for j, ratio := range ratios {
		ratios[j] = ((ratio+none)/usual + relevanceFloor) / (1 + relevanceFloor)
	}
	return ratios
}

func average(x []float64) (mean float64) {
	for _, v := range x {
		mean += v / float64(len(x))
	}
	return mean
}
