package pin_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/outputs/pin"
)

func ExampleParseRule() {
	rule, err := pin.ParseRule("GPIO17>60")
	fmt.Println(rule.Line, string(rule.Test), rule.Limit, err)
	fmt.Println(rule.Check(&model.Model{Classes: []string{"open", "closed"}}))
	// Output:
	// GPIO17 > 60 <nil>
	// pin GPIO17 must be LINE=STATE, where STATE is one of open, closed
}
