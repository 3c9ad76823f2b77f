package features_test

import (
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/features"
)

func ExampleExtractor() {
	shape := features.Shape{Rate: 250, Channels: 1, Window: 500}
	extractor, err := features.NewExtractor(features.Bands, shape, nil)
	if err != nil {
		log.Fatal(err)
	}
	window, row := make([]float32, shape.Window), make([]float32, extractor.Width())
	for i := range window {
		window[i] = float32(100 * math.Sin(2*math.Pi*10*float64(i)/shape.Rate))
	}
	extractor.Extract(row, window)
	fmt.Println(extractor.Names([]string{"O1"})[slices.Index(row, slices.Max(row))])
	// Output: O1 power alpha
}
