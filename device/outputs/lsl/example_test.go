package lsl_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/outputs/lsl"
)

func Example() {
	info := livetest.Session(0).Info()
	streams, err := lsl.New("head", "127.0.0.1:0", info)
	if err != nil {
		log.Fatal(err)
	}
	defer streams.Close()
	err = livetest.Session(2*time.Second, streams).Run(context.Background())
	fmt.Println(streams.Status().Dropped, err)
	// Output: 0 <nil>
}
