package sim_test

import (
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/device/sim"
)

func ExampleWearer_Perform() {
	wearer := sim.NewWearer([]string{"Cz", "Pz"}, 250, 1)
	markers, err := wearer.Perform("p300")
	if err != nil {
		log.Fatal(err)
	}
	for index := range int64(800) {
		wearer.Frame(index)
	}
	fmt.Println(*markers)
	// Output: [{3 0 nontarget}]
}
