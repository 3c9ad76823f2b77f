package kernel_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/kernel"
)

func ExamplePacked_Dense() {
	weights := []float32{
		1, 2, 3,
		-1, 0, 1,
	}
	layer := kernel.Pack(weights, []float32{0.5, 0}, 3, 2)
	y := make([]float32, 4)
	layer.Dense(y, []float32{1, 1, 2, 4, 0, 0}, kernel.LeakyReLU(0.25))
	fmt.Println(y)
	// Output: [9.5 1 4.5 -1]
}
