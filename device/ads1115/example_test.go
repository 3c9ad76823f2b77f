package ads1115_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/device/ads1115"
	"github.com/spindle-eeg/spindle/device/ads1115/ads1115sim"
	"github.com/spindle-eeg/spindle/device/sim"
)

// The rate is measured, since the chip's oscillator may be 10 % out.
func Example() {
	chip := ads1115sim.New(ads1115sim.Options{Signal: sim.Recording{Samples: []float32{1e6}, Channels: 1}, Drift: -0.04})
	dev, err := ads1115.New(context.Background(), chip.Port(ads1115.FirstAddress), chip.Ready, ads1115.Options{Channel: "Fp1"})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	fmt.Println(dev.Info().Names(), dev.Info().Rate)
	// Output: [Fp1] 240
}
