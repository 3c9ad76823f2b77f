package supervise_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
)

func Example() {
	ctx := context.Background()
	board := ads1299sim.New(ads1299sim.Options{Faults: []sim.Fault{{Kind: sim.Unplug, At: time.Second, For: time.Second}}})
	source, err := supervise.New(ctx, func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, ads1299.Options{Clock: &board.Clock}, board.Wiring())
	}, supervise.Options{Clock: &board.Clock})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	block := device.NewBlock(8, 16)
	for block.Lost == 0 && err == nil {
		err = source.Read(ctx, block)
	}
	fmt.Println(block.Cause)
	// Output: no ADS1299 answers: it is unplugged or has no power (its ID reads 0x00)
}
