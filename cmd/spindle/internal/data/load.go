package data

import (
	"cmp"
	"context"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
)

// Options are what a command knows when it loads its DATA.
type Options struct {
	Flags Flags
	// Labels is nil if labels are not wanted.
	Labels *LabelFlags
	// The rest are as in files.Options.
	KeepUnlabelled bool
	Model          *model.Model
	Warn, Assume   func(string)
}

// Load reads the data that args name.
func Load(ctx context.Context, args []string, o Options) (*dataset.Set, error) {
	opts, err := cmp.Or(o.Labels, new(LabelFlags)).Options(o.Flags)
	if err != nil {
		return nil, err
	}
	opts.Unlabelled, opts.KeepUnlabelled = o.Labels == nil, o.KeepUnlabelled
	opts.Model, opts.Warn, opts.Assume = o.Model, o.Warn, o.Assume
	return files.LoadSet(ctx, args, opts)
}
