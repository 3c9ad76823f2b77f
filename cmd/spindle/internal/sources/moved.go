package sources

import (
	"os"

	"github.com/spindle-eeg/spindle/boards"
	"github.com/spindle-eeg/spindle/boards/sensors"
)

// These have moved to package sensors.
type (
	Options = sensors.Options
	Source  = sensors.Source
)

// Board returns the computer that this is.
func Board() boards.Board {
	board, _ := boards.Detect(os.DirFS("/"))
	return board
}

// ExplainLine gives way to sensors.OpenPin and sensors.OpenButton.
func ExplainLine(err error, _ string) error { return err }
