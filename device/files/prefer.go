package files

import "github.com/spindle-eeg/spindle/core/pipeline"

// ChannelsFor lists what a pipeline takes from a file, for Options.Prefer: its
// channels and its reference. It is nil if the channels have no names.
func ChannelsFor(spec *pipeline.Spec) []string {
	if spec.Names == nil {
		return nil
	}
	return including(spec.Names, Options{Reference: spec.Reference}.reference())
}
