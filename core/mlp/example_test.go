package mlp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/core/mlp"
)

func ExampleTrain() {
	exclusiveOr := mlp.Data{X: []float32{-1, -1, -1, 1, 1, -1, 1, 1}, Width: 2, Y: []int{0, 1, 1, 0}, Outputs: 2}
	options := mlp.Options{Hidden: []int{8}, Activation: mlp.Tanh, Rate: 0.05}
	network, _, err := mlp.Train(context.Background(), exclusiveOr, options)
	if err != nil {
		log.Fatal(err)
	}
	p := make([]float32, network.Outputs())
	network.NewRunner().Probabilities(p, []float32{1, -1})
	fmt.Printf("%.1f\n", p)
	// Output: [0.0 1.0]
}
