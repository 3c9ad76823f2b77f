// Package inspect describes recordings, tables and models, for people and as JSON.
package inspect

import (
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// listed is the most lines of one kind that are printed for people.
const listed = 12

// A Report marshals as JSON, and prints itself in tab-separated columns.
type Report interface{ Print(w io.Writer) }

// File reads path to its end and describes it.
func File(ctx context.Context, path string, opts files.Options) (Report, error) {
	if format, _ := table.Sniff(path); format == table.Safetensors || strings.HasSuffix(path, ".safetensors") {
		if opts.Warn, opts.Progress = nil, nil; !reflect.ValueOf(opts).IsZero() {
			return nil, fmt.Errorf("%s is a model, so the flags for data do not apply", path)
		}
		return describeModel(path)
	}
	file, err := files.Describe(ctx, path, opts)
	if err != nil {
		return nil, err
	}
	if file.Matrix != nil {
		t := describeTable(file)
		t.Training, err = describeTraining(ctx, path, 0, opts)
		return t, err
	}
	if err := file.CheckRate(opts); err != nil {
		return nil, err
	}
	r, err := describeRecording(ctx, file, opts)
	if err != nil {
		return nil, err
	}
	r.Training, err = describeTraining(ctx, path, r.Seconds, opts)
	return r, err
}

// assumed words a file's guesses for the command line.
func assumed(file *files.File) []string {
	lines := []string{}
	for _, line := range file.Assumed {
		lines = append(lines, console.Flags(line))
	}
	return lines
}

func printAssumed(w io.Writer, lines []string) {
	heading := "Assumed"
	for _, line := range lines {
		printField(w, heading, "%s", line)
		heading = ""
	}
}

// A Label is one label and how often it occurs.
type Label struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func listLabels(counts map[string]int) []Label {
	delete(counts, "")
	labels := []Label{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		labels = append(labels, Label{name, counts[name]})
	}
	return labels
}

func printLabels(w io.Writer, labels []Label) {
	var parts []string
	for _, label := range labels {
		parts = append(parts, fmt.Sprintf("%s ×%d", label.Name, label.Count))
	}
	printList(w, "Labels", parts)
}

// printList prints the first few items of a list.
func printList(w io.Writer, heading string, items []string) {
	if len(items) == 0 {
		items = []string{"none"}
	}
	printField(w, heading, "%s", dataset.Abridge(items, listed))
}

func printField(w io.Writer, heading, format string, args ...any) {
	fmt.Fprintf(w, "%s\t%s\n", heading, console.Text(fmt.Sprintf(format, args...)))
}
