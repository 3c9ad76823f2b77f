// Package pipeline turns a signal into the windows that a model classifies. It
// picks or derives the model's channels, bridges a lost sample, resamples, filters,
// re-references, and cuts windows that slide or are locked to markers.
// Training, replay and live use all go through it.
//
// A Spec is a plain value that says what to do, and is stored in the model
// file. A Stream does it to one signal, on one goroutine. Its windows depend
// only on the frames and their indices, never on how they were split into
// chunks, and it allocates nothing once built. Chunks are not changed or kept.
package pipeline
