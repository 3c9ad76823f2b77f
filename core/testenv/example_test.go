package testenv_test

import (
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

func ExampleData() {
	// Without the variable, a test would be skipped.
	if err := os.Setenv("SPINDLE_DATA", "/srv/eeg"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(testenv.Data(new(testing.T), "bonn", "Z"))
	// Output: /srv/eeg/bonn/Z
}
