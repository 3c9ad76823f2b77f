package outputs_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
)

func Example() {
	var here, there bytes.Buffer
	session := livetest.Session(2*time.Second, lines.New(&here, lines.Options{}), lines.New(&there, lines.Options{}))
	err := session.Run(context.Background())
	fmt.Println(strings.Count(here.String(), "\n"), here.String() == there.String(), err)
	// Output: 6 true <nil>
}
