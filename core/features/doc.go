// Package features turns windows of signal into a classifier's inputs, in two
// steps. An Extractor computes a row of features from one window and learns
// nothing, so its rows can be shared between validation folds. A Transform is
// everything that is fitted, on training rows only, and a Mapper applies it.
//
// A window is channel-major: all of one channel's samples, then the next's.
// Rows are row-major. Extractors and Mappers own their workspace, allocate
// nothing once built, and serve one goroutine each. Inputs are never changed.
// A wrong length is a bug and panics.
package features
