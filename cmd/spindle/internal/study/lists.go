package study

import (
	"fmt"
	"slices"
	"strings"
)

func join[T any](values []T) string {
	return strings.Join(each(values, func(v T) string { return fmt.Sprint(v) }), ", ")
}

// each applies f to every value.
func each[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// share is the part of the values that pass a test.
func share[T any](values []T, passes func(T) bool) float64 {
	return float64(len(values)-len(slices.DeleteFunc(slices.Clone(values), passes))) / float64(len(values))
}

func widen(values []float32) []float64 {
	return each(values, func(v float32) float64 { return float64(v) })
}

func narrow(values []float64) []float32 {
	return each(values, func(v float64) float32 { return float32(v) })
}

// list makes a sentence of a phrase for each value.
func list[T any](values []T, phrase func(T) string) string {
	return strings.Join(each(values, phrase), "; ") + "."
}
