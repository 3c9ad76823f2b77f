// Package inspect describes recordings, tables and models, for people and as JSON.
package inspect

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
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
		return describeModel(path)
	}
	file, err := files.Describe(ctx, path, opts)
	if err != nil {
		return nil, err
	}
	if file.Matrix != nil {
		return describeTable(file), nil
	}
	file.NoteRate(opts)
	return describeRecording(ctx, file, opts)
}

// A Label is one label and how often it occurs.
type Label struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func countLabels(names []string) []Label {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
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
	text := strings.Join(items[:min(len(items), listed)], ", ")
	if len(items) == 0 {
		text = "none"
	} else if len(items) > listed {
		text += fmt.Sprintf(" and %d more", len(items)-listed)
	}
	printField(w, heading, "%s", text)
}

func printField(w io.Writer, heading, format string, args ...any) {
	fmt.Fprintf(w, "%s\t%s\n", heading, console.Text(fmt.Sprintf(format, args...)))
}
