package main

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/doctor"
	"github.com/spindle-eeg/spindle/core/kernel"
)

const version = "0.1.0"

type versionCmd struct{}

func (versionCmd) Help() string { return "Example:\n\n  spindle version --json" }

func (versionCmd) Run(_ context.Context, out *console.Console) error {
	about := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
		Kernel   string `json:"kernel"`
		// Advice says why the kernels are scalar, and how to get the fast ones.
		Advice string `json:"advice,omitempty"`
	}{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, kernel.Name(), ""}
	if check := doctor.ThisComputer().Kernels(); check.Fix != "" {
		about.Advice = "The kernels are " + check.Detail + ". For the fast ones, " + check.Fix + "."
	}
	return out.Result(about, func(w io.Writer) {
		fmt.Fprintf(w, "spindle\t%s\nbuilt with\t%s for %s\nkernel\t%s\n", about.Version, about.Go, about.Platform, about.Kernel)
		if about.Advice != "" {
			fmt.Fprintln(w, about.Advice)
		}
	})
}
