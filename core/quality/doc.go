// Package quality judges one channel's unfiltered window: whether it is flat,
// clipped, glitching or humming. Training, the live monitor, inspect and doctor
// all use these checks, so they agree on what a bad signal is.
//
// Every check is a ratio or an equality, so none depends on units or gain, and
// a signal that is merely large, such as a seizure, passes.
package quality
