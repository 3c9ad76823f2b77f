package wiring_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/boards/wiring"
	"github.com/spindle-eeg/spindle/device/live"
)

func ExampleConfig_Openers() {
	openers, err := wiring.Config{StatusPin: "GPIO22", Button: []string{"GPIO27=aura"}}.Openers(live.Options{})
	for _, opener := range openers {
		fmt.Println(opener.Name) // live.Options.Add opens it
	}
	fmt.Println(err)
	_, err = wiring.Config{Pin: []string{"GPIO17=closed"}}.Openers(live.Options{})
	fmt.Println(err)
	// Output:
	// GPIO22
	// GPIO27
	// <nil>
	// a pin follows a model's answer: give Options.Model
}
