package boards_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/spindle-eeg/spindle/boards"
)

// A program would detect with os.DirFS("/").
func Example() {
	board, _ := boards.Detect(fstest.MapFS{"proc/device-tree/compatible": {Data: []byte("raspberrypi,5-model-b\x00")}})
	shield := boards.Shields()[1]
	chips, err := shield.On(board)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shield.Name, "on", board.Describe())
	for _, chip := range chips {
		fmt.Printf("%s, ready on %s, select %q\n", chip.SPI, board.Line(chip.Ready), board.Line(chip.Select))
	}
	// Output:
	// pieeg-16 on the Raspberry Pi 5
	// /dev/spidev0.0, ready on pinctrl-rp1:26, select ""
	// /dev/spidev0.1, ready on pinctrl-rp1:13, select "pinctrl-rp1:19"
}
