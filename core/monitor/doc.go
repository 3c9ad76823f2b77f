// Package monitor says when a classifier should no longer be trusted.
//
// A [Fitter] watches a model classify its training data and gives a [Baseline],
// which is stored with the model. A [Monitor] then compares each live window
// with that baseline, without allocating, and gives a [Health] and its cause.
//
// Only hard evidence about the sensor is a [Fault]. A signal that is merely
// unfamiliar is [Drift], and only once it has filled most of the recent windows,
// so a blink does not raise it. Nor does a change of class: every comparison is
// with the class being predicted, or with the nearest part of the training data.
// Hum or a level that differs from training all through a run is neither: it is
// advice about an electrode's contact.
package monitor
