// Package features turns windows of signal into a classifier's inputs.
//
// An [Extractor] takes a window to a row of features of one or several kinds, and
// a [Transform] scales those. Some kinds learn weights from training rows, such
// as spatial filters. Training therefore takes an extractor apart: a [Measurer]
// learns nothing, so its rows serve every validation fold, and a [Projector]
// applies what [Kind.Learn] found in one fold.
//
// A window is channel-major: all of one channel's samples, then the next's.
// Rows are row-major. Extractors, their parts and Mappers own their workspace,
// allocate nothing once built, and serve one goroutine each. Inputs are never
// changed. A wrong length is a bug and panics.
package features
