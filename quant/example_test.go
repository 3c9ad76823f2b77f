package quant_test

import (
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/quant"
)

func Example() {
	layer, err := quant.Quantize([]float32{0.5, -1, 2, 0.25}, []float32{0, 1}, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	packed, err := quant.Pack(layer)
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float32, 2)
	packed.NewRunner(quant.LeakyReLU(0)).Dense(y, []float32{1, 4})
	fmt.Printf("%v %.1f\n", layer.Weights, y)
	// Output: [63 -126 126 16] [0.0 4.0]
}
