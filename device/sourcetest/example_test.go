package sourcetest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// exampleTest stands in for the *testing.T that a test has.
type exampleTest struct{ testing.TB }

func (exampleTest) Helper()                  {}
func (exampleTest) Context() context.Context { return context.Background() }

func ExampleCollect() {
	board := ads1299sim.New(ads1299sim.Options{Signal: sim.Recording{Samples: []float32{12, -40}, Channels: 2}})
	source, err := ads1299.New(context.Background(), ads1299.Options{Names: []string{"O1", "O2"}, Clock: &board.Clock}, board.Wiring())
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	frames := sourcetest.Collect(exampleTest{}, source, 4, 2)
	fmt.Println(frames.Indexes, len(frames.Samples), frames.Gaps)
	// Output: [0 1 2 3] 8 []
}
