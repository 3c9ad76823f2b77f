package dataset_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
)

func ExampleDerive() {
	board := []string{"EEG Cz-Ref", "EEG Fpz-Ref", "T3"}
	fmt.Println(dataset.Derive([]string{"t7", "Fpz-Cz"}, board))
	// Output: [{2 -1} {1 0}] <nil>
}
