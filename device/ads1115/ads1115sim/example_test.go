package ads1115sim_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/device/ads1115/ads1115sim"
)

func Example() {
	chip, config := ads1115sim.New(ads1115sim.Options{}), make([]byte, 2)
	err := chip.Port(0x48)([]byte{1}, config, 0)
	fmt.Printf("%X %v\n", config, err)
	// Output: 8583 <nil>
}
