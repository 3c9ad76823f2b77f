package edf_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

func Example() {
	// Four frames at 2 Hz, with two missing in the middle.
	signal := script{rate: 2, indexes: []int64{0, 1, 4, 5}, values: []float32{10, 20, 30, 40}}
	var stored bytes.Buffer
	if _, err := edf.Write(context.Background(), &stored, signal.open, nil, edf.BDF); err != nil {
		log.Fatal(err)
	}

	f, err := edf.NewFile(bytes.NewReader(stored.Bytes()), int64(stored.Len()), "example.bdf")
	if err != nil {
		log.Fatal(err)
	}
	source, err := f.Source(f.Main())
	if err != nil {
		log.Fatal(err)
	}
	for b := device.NewBlock(1, 100); source.Read(context.Background(), b) == nil; {
		fmt.Printf("frame %d, after %d lost: %.1f\n", b.Index, b.Lost, b.Samples)
	}
	// Output:
	// frame 0, after 0 lost: [10.0 20.0]
	// frame 4, after 2 lost: [30.0 40.0]
}
