package dsp

import "github.com/spindle-eeg/spindle/core/kernel"

// A Filter runs a cascade of sections over every channel. It starts as if the
// signal had always been at its first value, so that an electrode's offset
// causes no transient.
type Filter struct {
	cascade  *kernel.Cascade
	channels int
	started  bool
}

// NewFilter returns a filter for frames of the given number of channels.
func NewFilter(sections []Section, channels int) *Filter {
	return &Filter{cascade: kernel.NewCascade(sections, channels), channels: channels}
}

// Reset forgets the past, as after a gap.
func (f *Filter) Reset() { f.started = false }

// Apply filters whole frames. dst must not overlap them.
func (f *Filter) Apply(dst, frames []float32) {
	if !f.started && len(frames) > 0 {
		f.cascade.Settle(frames[:f.channels])
		f.started = true
	}
	f.cascade.Filter(dst, frames)
}
