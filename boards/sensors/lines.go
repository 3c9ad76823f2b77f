package sensors

import (
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/gpioline"
)

// OpenPin drives a GPIO line of this computer, such as "GPIO17", at a level. Its
// error is a *PortError.
func OpenPin(name string, level gpio.Level) (*gpioline.Output, error) {
	pin, err := gpioline.OpenOutput(thisBoard().Line(name), level)
	return pin, explainLine(err, name)
}

// OpenButton watches a GPIO line for a button or a trigger that pulls it low. Its
// error is a *PortError.
func OpenButton(name string) (*gpioline.Button, error) {
	button, err := gpioline.OpenButton(thisBoard().Line(name))
	return button, explainLine(err, name)
}
