package train

import (
	"cmp"
	"errors"
	"runtime"
	"time"

	"github.com/spindle-eeg/spindle/core/pipeline"
)

// NoValidation is the number of folds that skips validation.
const NoValidation = -1

const defaultFolds = 5

// Options say what to fit. The zero value searches for everything, and
// validates on five folds.
type Options struct {
	// Pipeline says how recordings are filtered and cut. Its zero fields take
	// their defaults; its features are those of Recipe. A table has no use for it.
	Pipeline pipeline.Spec
	Recipe   Recipe
	// Unbalanced weighs every row alike. By default every class weighs alike.
	Unbalanced bool
	// Unscaled leaves features as they are. By default they are standardised.
	Unscaled bool
	// MaxWindows is the most windows or rows to keep; the commonest classes are thinned
	// to fit. By default it is as many as leave room on a 512 MB board.
	MaxWindows int
	// Overwrite lets fits work in the memory of a table that is too large for such
	// a board to copy. The table is put back only to within rounding.
	Overwrite bool

	// Folds is 5 by default, or NoValidation.
	Folds int
	Seed  uint64
	// Threads is one for each core by default, and has no effect on the result.
	Threads int

	// KeepInputs asks for Report.Inputs.
	KeepInputs bool
	// Progress, if set, is called from one goroutine at a time.
	Progress func(stage string, done, total int)
	// Now, if set, is the clock for Report.FitSeconds.
	Now func() time.Time
}

// complete checks the options and fills in their defaults.
func (o *Options) complete() error {
	switch {
	case o.Folds == 1 || o.Folds < NoValidation:
		return errors.New("validation needs at least 2 folds")
	case o.Threads < 0 || o.MaxWindows < 0:
		return errors.New("the numbers of threads and windows cannot be negative")
	}
	cores := runtime.GOMAXPROCS(0)
	o.Folds, o.Threads = cmp.Or(o.Folds, defaultFolds), min(cmp.Or(o.Threads, cores), cores)
	if o.Now == nil {
		o.Now = func() time.Time { return time.Time{} }
	}
	return nil
}
