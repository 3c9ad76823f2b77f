package cyton_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/device/cyton"
)

func ExampleOptions_Validate() {
	fmt.Println(cyton.Options{Gain: 8}.Validate())
	fmt.Println(cyton.Options{Gain: 10}.Validate())
	// Output:
	// <nil>
	// the Cyton has no gain of 10: use 1, 2, 4, 6, 8, 12 or 24
}
