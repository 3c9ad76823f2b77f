package lines_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
)

func Example() {
	labels := lines.New(os.Stdout, lines.Options{Wait: true, Format: func(line []byte, d *live.Decision) []byte {
		return append(append(line, d.Label...), '\n')
	}})
	if err := livetest.Session(1200*time.Millisecond, labels).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// open
	// open
}
