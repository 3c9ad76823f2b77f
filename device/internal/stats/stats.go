// Package stats has the few statistics by which a file's first rows are judged.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// IsFraction reports whether v is not a whole number.
func IsFraction(v float64) bool { return v != math.Trunc(v) }

// Near reports whether a value is within a share of its target.
func Near(value, target, tolerance float64) bool { return math.Abs(value-target) <= tolerance*target }

// Steps returns the difference between each value and the one before.
func Steps(values []float64) []float64 {
	var steps []float64
	for i := 1; i < len(values); i++ {
		steps = append(steps, values[i]-values[i-1])
	}
	return steps
}

// Changes returns the steps that are not 0.
func Changes(values []float64) []float64 {
	return slices.DeleteFunc(Steps(values), func(step float64) bool { return step == 0 })
}

// Share is the part of the items that pass a test, or 0 if there are none.
func Share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(max(1, len(items)))
}

// Median is the middle value, or 0 if there are none.
func Median[N int | float64](values []N) N { return MedianOf(values, func(v N) N { return v }) }

// MedianOf is the Median of a measure of the items.
func MedianOf[T any, N int | float64](items []T, measure func(T) N) N {
	if len(items) == 0 {
		return 0
	}
	values := make([]N, len(items))
	for i, item := range items {
		values[i] = measure(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// Spread is the median distance of the values from their median.
func Spread(values []float64) float64 {
	middle := Median(values)
	return MedianOf(values, func(v float64) float64 { return math.Abs(v - middle) })
}

// Autocorrelation is that of each value with the next, or 0 if they are all equal.
func Autocorrelation(values []float64) float64 {
	if len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return 0
	}
	mean := stat.Mean(values, nil)
	var power, lagged float64
	for i, v := range values {
		power += (v - mean) * (v - mean)
		if i > 0 {
			lagged += (v - mean) * (values[i-1] - mean)
		}
	}
	return lagged / power
}
