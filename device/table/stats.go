package table

import (
	"math"
	"slices"
)

func isFraction(v float64) bool { return v != math.Trunc(v) }

func identity(v float64) float64 { return v }

func differences(values []float64) []float64 {
	var steps []float64
	for i := 1; i < len(values); i++ {
		steps = append(steps, values[i]-values[i-1])
	}
	return steps
}

func share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(max(1, len(items)))
}

func median[T any, N int | float64](items []T, measure func(T) N) N {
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

// correlation is that of each value with the next, or 0 if they are all equal.
func correlation(values []float64) float64 {
	var mean, power, lagged float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for i, v := range values {
		power += (v - mean) * (v - mean)
		if i > 0 {
			lagged += (v - mean) * (values[i-1] - mean)
		}
	}
	if len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return 0
	}
	return lagged / power
}

func near(value, target, tolerance float64) bool { return math.Abs(value-target) <= tolerance*target }
