package table_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spindle-eeg/spindle/device/table"
)

func Example() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("example-", os.Getpid(), ".csv"))
	defer os.Remove(path)
	text := "time;Fp1 (mV);battery;marker\n0,000;0,02;99;\n0,004;0,08;99;blink\n0,008;0,03;98;\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		panic(err)
	}

	file, err := table.Open(context.Background(), path, table.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(file.Signal.Info.Rate, "Hz", file.Signal.Events)
	fmt.Println(strings.Join(file.Assumed, "\n"))
	// Output:
	// 250 Hz [{0.004 0 blink}]
	// channels: Fp1
	// clock: time, in seconds
	// labels: marker
	// left out: battery (not EEG)
}

func ExampleWriter() {
	w := table.NewWriter(os.Stdout, table.LIBSVM, table.Heading{Width: 3, Label: "label"})
	if err := errors.Join(w.Write(nil, []float32{0.5, 0, 2}, "1"), w.Write(nil, []float32{0, 1, 0}, "-1"), w.Flush()); err != nil {
		panic(err)
	}
	// Output:
	// 1 1:0.5 3:2
	// -1 2:1 3:0
}
