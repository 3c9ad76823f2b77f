package option_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/option"
)

func ExampleRename() {
	advice := "MyOptions.Old and Options.csv have no labels: give Options.LabelColumn, or lower Recipe.C"
	fmt.Println(option.Rename(advice, func(words string) string { return "<" + words + ">" }))
	// Output: MyOptions.Old and Options.csv have no labels: give <label-column>, or lower <c>
}
