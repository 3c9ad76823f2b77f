package systemd_test

import (
	"fmt"
	"os"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/outputs/systemd"
)

func ExampleNew() {
	os.Unsetenv("NOTIFY_SOCKET") // as for a program that is no service
	var options live.Options
	if manager := systemd.New(); manager != nil {
		options.Outputs = append(options.Outputs, manager)
	}
	fmt.Println(len(options.Outputs))
	// Output: 0
}
