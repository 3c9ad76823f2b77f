package bids_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/bids"
	"github.com/spindle-eeg/spindle/device/recorder"
)

func Example() {
	dir, err := os.MkdirTemp("", "study")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	nights, study := filepath.Join(dir, "nights"), filepath.Join(dir, "study")

	o1 := device.Channel{Name: "O1", Scale: device.Scale{MinCount: -1000, MaxCount: 1000, Min: -1000, Max: 1000}}
	r, err := recorder.New(nights, device.Info{Rate: 100, Channels: []device.Channel{o1}}, recorder.Options{Patient: "P07"})
	if err != nil {
		log.Fatal(err)
	}
	block := device.NewBlock(1, 100)
	block.Grow(100)
	r.Write(block)
	if err := r.Close(); err != nil {
		log.Fatal(err)
	}

	for range 2 {
		runs, err := bids.Add(context.Background(), study, nights, bids.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(filepath.Base(runs[0].Path), runs[0].Written)
	}
	// Output:
	// sub-P07_task-recording_run-001_eeg.bdf true
	// sub-P07_task-recording_run-001_eeg.bdf false
}
