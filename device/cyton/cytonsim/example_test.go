package cytonsim_test

import (
	"bufio"
	"fmt"
	"net"

	"github.com/spindle-eeg/spindle/device/cyton/cytonsim"
)

func Example() {
	dongle, line := net.Pipe()
	defer dongle.Close()
	cytonsim.New(line, cytonsim.Options{})
	fmt.Fprint(dongle, "v")
	banner, _ := bufio.NewReader(dongle).ReadString('\n')
	fmt.Print(banner)
	// Output: OpenBCI V3 8-16 channel
}
