package live_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// changes is an output that prints each new state.
type changes struct {
	live.Tally
	state string
}

func (c *changes) Decide(d *live.Decision) {
	if d.State != c.state && d.State != model.Unknown {
		c.state = d.State
		fmt.Println(d.State) // only a lossless session may be kept waiting like this
	}
}

func (*changes) Serve(context.Context, *live.Session) {}

func Example() {
	// A program would call live.New with its own source and model.
	session := livetest.Session(25*time.Second, &changes{})
	if err := session.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Status().Frames, "frames")
	// Output:
	// open
	// closed
	// open
	// 6250 frames
}
