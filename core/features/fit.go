package features

import (
	"errors"
	"math"
	"slices"
)

const (
	// SoftLimit is in standard deviations. It stops an artefact in one feature from
	// outweighing all the others.
	SoftLimit = 3
	// relevanceFloor, as a share of the mean relevance, is added to each
	// feature's, since one may matter without moving any class's mean.
	relevanceFloor = 0.3
)

// A scaling says how a kind's features are scaled.
type scaling struct {
	// shared gives all one scale, which keeps their geometry. Otherwise each is standardised.
	shared bool
	// relevance gives more variance to those that tell more about the class.
	relevance bool
	// limit softly bounds them.
	limit bool
}

// Fit fits a transform to rows of a single kind's features, or of a table's if
// the kind is Raw. They come out with a mean of 0 and a mean variance near 1.
func Fit(kind Kind, rows Rows) (*Transform, error) {
	if rows.Width < 1 || rows.len() == 0 {
		return nil, errors.New("there are no features to fit a scaler to")
	}
	how, t := kind.definition().scaling, &Transform{Scale: make([]float32, rows.Width)}
	var variances []float64
	t.Mean, variances = columnMoments(rows)
	weights := slices.Repeat([]float64{1}, rows.Width)
	if how.relevance && rows.Values != nil {
		weights = relevance(explainedByValue(rows, t.Mean), variances)
	} else if how.relevance && rows.Classes != nil {
		weights = relevance(explainedByClass(rows, t.Mean), variances)
	}
	if how.shared {
		variances = slices.Repeat([]float64{average(variances)}, rows.Width)
	}
	if how.limit {
		t.Limit = SoftLimit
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
func columnMoments(rows Rows) (means []float32, variances []float64) {
	origin := rows.row(0)
	sums, squares := make([]float64, rows.Width), make([]float64, rows.Width)
	for i := range rows.len() {
		for j, v := range rows.row(i) {
			d := float64(v) - float64(origin[j])
			sums[j] += d
			squares[j] += d * d
		}
	}
	n := float64(rows.len())
	means = make([]float32, rows.Width)
	for j, sum := range sums {
		means[j] = float32(float64(origin[j]) + sum/n)
		squares[j] = squares[j]/n - sum*sum/(n*n)
	}
	return means, squares
}

// explainedByClass returns the variance of each feature's class means.
func explainedByClass(rows Rows, means []float32) []float64 {
	between, sums := make([]float64, rows.Width), make([]float64, rows.Width)
	for _, list := range rows.members() {
		clear(sums)
		for _, i := range list {
			for j, v := range rows.row(i) {
				sums[j] += float64(v - means[j])
			}
		}
		for j, sum := range sums {
			between[j] += sum * sum / float64(len(list)) / float64(rows.len())
		}
	}
	return between
}

// explainedByValue returns the variance of each feature's regression on the target.
func explainedByValue(rows Rows, means []float32) []float64 {
	mean, variance := columnMoments(Rows{X: rows.Values, Width: 1})
	explained := make([]float64, rows.Width)
	for i, value := range rows.Values {
		for j, v := range rows.row(i) {
			explained[j] += float64(v-means[j]) * float64(value-mean[0]) / float64(rows.len())
		}
	}
	for j, covariance := range explained {
		explained[j] = covariance * covariance / max(variance[0], 1e-60)
	}
	return explained
}

// relevance returns the variance that each feature should have: in proportion to
// its correlation with the truth, and 1 on average.
func relevance(explained, variances []float64) []float64 {
	ratios := make([]float64, len(variances))
	for j, variance := range variances {
		if variance > 0 {
			ratios[j] = math.Sqrt(explained[j] / variance)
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
