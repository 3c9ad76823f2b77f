package ads1299sim_test

import (
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
)

func Example() {
	board := ads1299sim.New(ads1299sim.Options{})
	board.Pass(time.Second)
	const start = 0x08
	fmt.Println(board.Wiring().Ports[0].Prepare([]byte{start}, make([]byte, 1), 500_000).Do())
	// Output: the chip was deselected within 4 clocks of a command
}
