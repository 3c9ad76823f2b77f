// Package device says what a source of samples is. Its subpackages are the
// sources themselves (sensors, their simulators, files) and the recorder.
//
// Samples are float32 microvolts, frame by frame: all channels of one instant,
// then all channels of the next. Every frame has an index, and a lost frame
// keeps its index, so index / rate is always a frame's time and a jump in the
// index is always a gap. No source fills a gap, repeats a frame or gives NaN.
package device
