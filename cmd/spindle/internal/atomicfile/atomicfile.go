// Package atomicfile has moved to core.
package atomicfile

import "github.com/spindle-eeg/spindle/core/atomicfile"

// The functions of core/atomicfile.
var (
	Write     = atomicfile.Write
	WriteFile = atomicfile.WriteFile
	Check     = atomicfile.Check
)
