package lsl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/lsl"
)

func Example() {
	// With no address, any LSL program on this machine would find the outlet.
	outlet, err := lsl.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer outlet.Close()
	signal, err := outlet.Signal("Headset", device.Info{Rate: 250, Channels: []device.Channel{{Name: "O1"}, {Name: "O2"}}})
	if err != nil {
		log.Fatal(err)
	}
	inlet, err := lsl.Open(context.Background(), "Headset@"+outlet.Addr().String(), lsl.InletOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer inlet.Close()

	signal.Push(&device.Block{Frames: 1, Samples: []float32{12.5, -3}})
	block := device.NewBlock(2, 64)
	if err := inlet.Read(context.Background(), block); err != nil {
		log.Fatal(err)
	}
	fmt.Println(inlet.Info().Names(), block.Samples)
	// Output: [O1 O2] [12.5 -3]
}
