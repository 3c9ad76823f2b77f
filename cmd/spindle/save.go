package main

import (
	"context"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/atomicfile"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/model"
	"io"
	"slices"
)

// saveModel replaces a file with a model, unless the user has interrupted.
func saveModel(ctx context.Context, path string, m *model.Model) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := m.WriteTo(w); err != nil {
			return err
		}
		return ctx.Err()
	})
}

// warnAll prints each warning once.
func warnAll(out *console.Console, warnings []string) {
	for i, warning := range warnings {
		if slices.Index(warnings, warning) == i {
			out.Notef("warning: %s", warning)
		}
	}
}
