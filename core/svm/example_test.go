package svm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/svm"
)

// No line parts the classes of exclusive or, but an RBF kernel does.
func ExampleTrainRBF() {
	data := &dataset.Table{Width: 2, X: []float32{0, 0, 0, 1, 1, 0, 1, 1}, Y: []int{0, 1, 1, 0}}
	model, report, err := svm.TrainRBF(context.Background(), data, svm.Options{C: 10, Gamma: 2})
	if err != nil {
		log.Fatal(err)
	}
	probabilities := make([]float32, model.Outputs())
	model.NewRunner().Probabilities(probabilities, []float32{1, 0})
	fmt.Printf("converged: %v, probabilities: %.2f\n", report.Converged, probabilities)
	// Output: converged: true, probabilities: [0.12 0.88]
}
