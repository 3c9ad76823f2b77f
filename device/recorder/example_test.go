package recorder_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/recorder"
)

func Example() {
	dir, err := os.MkdirTemp("", "recordings")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	scale := device.Scale{MinCount: -8388607, MaxCount: 8388607, Min: -187500, Max: 187500}
	r, err := recorder.New(dir, device.Info{Rate: 250, Channels: []device.Channel{{Name: "O1", Scale: scale}}}, recorder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	block := device.NewBlock(1, 500)
	block.Grow(500)
	r.Annotate(dataset.Event{Onset: 0.5, Text: "eyes closed"})
	r.Write(block)
	if err := r.Close(); err != nil {
		log.Fatal(err)
	}

	f, err := edf.Open(r.Status().Path)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	fmt.Println(f.Duration(), f.Annotations)
	// Output: 2 [{0.5 0 eyes closed}]
}
