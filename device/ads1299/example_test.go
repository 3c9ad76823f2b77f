package ads1299_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
)

// On hardware, the wiring is an SPI device from package port and lines from package gpioline,
// and the clock is left out.
func Example() {
	ctx := context.Background()
	board := ads1299sim.New(ads1299sim.Options{Signal: sim.Recording{Samples: []float32{12, -40}, Channels: 2}})
	options := ads1299.Options{Gain: 24, Names: []string{"O1", "O2"}, Clock: &board.Clock}
	dev, err := ads1299.New(ctx, options, board.Wiring())
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	block := device.NewBlock(2, 2)
	if err := dev.Read(ctx, block); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %v Hz: %.1f µV\n", dev.Info().Names(), dev.Info().Rate, block.Samples)
	// Output: [O1 O2] at 250 Hz: [12.0 -40.0 12.0 -40.0] µV
}
