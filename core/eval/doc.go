// Package eval measures a model honestly: it splits data so that nothing
// leaks from the test side, scores predictions with intervals that count
// recordings rather than windows, and scores values and detected events.
//
// Probabilities are row-major, one row for each item and one column for each
// class. No function changes or keeps its arguments.
package eval
