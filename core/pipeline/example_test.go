package pipeline_test

import (
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

func Example() {
	// The model was made on two channels at 160 Hz.
	spec := pipeline.Spec{}.WithDefaults(dataset.Layout{Rate: 160, Channels: 2, Names: []string{"O1", "O2"}}, 0)

	// The input has another rate, another order and other spellings.
	input := dataset.Layout{Rate: 250, Channels: 3, Names: []string{"EEG O2-Ref", "EEG Cz-Ref", "EEG O1-Ref"}}
	stream, err := pipeline.NewStream(spec, input)
	if err != nil {
		log.Fatal(err)
	}
	show := func(w *pipeline.Window) error {
		_, err := fmt.Printf("%g to %g s: %d samples\n", w.Start, w.End, len(w.Filtered))
		return err
	}
	if err := stream.Write(dataset.Chunk{Samples: make([]float32, 3*750)}, show); err != nil {
		log.Fatal(err)
	}
	if err := stream.Flush(show); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 to 2 s: 640 samples
	// 1 to 3 s: 640 samples
}
