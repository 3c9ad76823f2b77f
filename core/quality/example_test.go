package quality_test

import (
	"fmt"
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
)

func ExampleChecker() {
	checker, window := quality.NewChecker(250, 500), make([]float32, 500)
	for _, offset := range []float64{20_000, 180_000} {
		for i := range window {
			window[i] = float32(offset + 20*math.Sin(float64(i)/4))
		}
		reading := checker.Check(window, dataset.Rails{Low: -187_500, High: 187_500})
		fmt.Printf("%.0f µV RMS: %v\n", reading.RMS, reading.Defect)
	}
	// Output:
	// 14 µV RMS: ok
	// 14 µV RMS: railed
}
