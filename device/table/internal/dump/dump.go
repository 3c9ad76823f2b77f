// Package dump reads the files in which boards write an ADS1299's raw counts.
package dump

import (
	"io"

	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// Rate is the one at which the boards' own software runs.
const Rate = 250

// A Reader yields the frames of a dump.
type Reader interface {
	// Next fills counts, one for each of the board's inputs, and says what is missing
	// before them. The Jump is zero if nothing is.
	Next(counts []int32) (timeline.Jump, error)
	io.Closer
}

// A Dump describes a file.
type Dump struct {
	Inputs int
	// Gain is the one that the board's own software sets.
	Gain int
	// Rate is the one that the file states, or 0.
	Rate float64
	// Open starts a reading at the first frame, given the rate.
	Open func(rate float64) (Reader, error)
}
