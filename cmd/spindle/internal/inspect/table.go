package inspect

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
)

// A Table describes a file whose rows are examples. Its channels are its features,
// or the one signal that its windows were cut from.
type Table struct {
	// Kind is "table" or "windows".
	Kind        string          `json:"kind"`
	Files       []string        `json:"files"`
	Format      string          `json:"format"`
	Rows        int             `json:"rows"`
	Features    int             `json:"features"`
	Groups      int             `json:"groups,omitempty"`
	Labels      []Label         `json:"labels"`
	Channels    []Channel       `json:"channels"`
	Annotations []dataset.Event `json:"annotations"`
	Assumed     []string        `json:"assumed"`
	Training    *Training       `json:"training,omitempty"`
}

func describeTable(file *files.File) *Table {
	m := file.Matrix
	t := &Table{
		Kind: "table", Files: file.Paths, Format: file.Format, Rows: m.Rows(), Features: m.Width,
		Annotations: []dataset.Event{}, Assumed: assumed(file),
	}
	if m.IDs != nil {
		t.Groups = len(m.IDs[0].Texts)
	}
	counts := map[string]int{}
	for row := 0; m.Classes != nil && row < m.Rows(); row++ {
		counts[m.LabelAt(row)]++
	}
	t.Labels = listLabels(counts)
	if m.Windows {
		t.Kind, t.Channels = "windows", columns(m.X, 1)
		t.Channels[0].Name, t.Channels[0].Rate, t.Channels[0].Unit = "ch1", m.Rate, "uV"
		return t
	}
	t.Channels = columns(m.X, m.Width)
	for c, name := range m.Columns {
		t.Channels[c].Name = name
	}
	return t
}

func columns(x []float32, width int) []Channel {
	channels := slices.Repeat([]Channel{{Min: math.MaxFloat32, Max: -math.MaxFloat32, Used: true}}, width)
	for row := range slices.Chunk(x, width) {
		for c, v := range row {
			if channel := &channels[c]; v-v == 0 {
				channel.Min, channel.Max = min(channel.Min, v), max(channel.Max, v)
				channel.Mean, channel.Samples = channel.Mean+float64(v), channel.Samples+1
			}
		}
	}
	for c := range channels {
		channels[c].Name = fmt.Sprint(c + 1)
		channels[c].Mean /= float64(max(1, channels[c].Samples))
	}
	return channels
}

// Print implements Report.
func (t *Table) Print(w io.Writer) {
	printList(w, "File", t.Files)
	printField(w, "Format", "%s", t.Format)
	if t.Kind == "windows" {
		printField(w, "Rows", "%d windows of %d samples at %g Hz", t.Rows, t.Features, t.Channels[0].Rate)
	} else {
		printField(w, "Rows", "%d, of %d features", t.Rows, t.Features)
	}
	if t.Groups > 0 {
		printField(w, "Groups", "%d", t.Groups)
	}
	printLabels(w, t.Labels)
	t.Training.print(w)
	printAssumed(w, t.Assumed)
	const shown = 4 * listed
	fmt.Fprintln(w, "\nColumn\tMin\tMax\tMean")
	for _, c := range t.Channels[:min(len(t.Channels), shown)] {
		fmt.Fprintf(w, "%s\t%.7g\t%.7g\t%.6g\n", console.Text(c.Name), c.Min, c.Max, c.Mean)
	}
	if more := len(t.Channels) - shown; more > 0 {
		fmt.Fprintf(w, "and %d more, which --json lists\n", more)
	}
}
