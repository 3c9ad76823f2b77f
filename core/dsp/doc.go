// Package dsp filters and resamples signals as they arrive, and estimates
// their spectra.
//
// Signals are float32 frames: one value a channel, frame after frame. A Filter
// or Resampler keeps state between calls, gives the same result however its
// input is split, and allocates nothing once built. None of the types is safe
// for concurrent use. A wrong length is a bug and panics.
package dsp
