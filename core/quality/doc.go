// Package quality judges the signal that reaches a model. Training, the live
// monitor, inspect and doctor all use these checks, so they agree on what a bad
// signal is.
//
// A [Checker] judges one channel's unfiltered window: whether it is flat,
// clipped, floating, glitching or humming. A signal that is merely large, such as
// a seizure, passes. A [Screen] judges all the electrodes behind a window. Given
// the channels' [Covariance], a [Repairer] rebuilds bad channels from good ones,
// and a [SwapDetector] finds two leads that have changed places.
//
// Windows hold one channel after another, in microvolts. Each of these types
// serves one goroutine, and allocates nothing once made.
package quality
