package livetest_test

import (
	"context"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func Example() {
	decisions := &livetest.Log{}
	err := livetest.Session(2*time.Second, decisions).Run(context.Background())
	fmt.Println(len(decisions.Lines()), err)
	// Output: 6 <nil>
}
