package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/xlsx"
)

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	w.Close()
	return packed.String()
}

func mustOpen(t testing.TB, path string, opts Options) *File {
	t.Helper()
	opts.Workbook = xlsx.Text
	file, err := Open(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// play reads a signal in small blocks, holding it to a source's contract.
func play(t testing.TB, file *File) sourcetest.Frames {
	t.Helper()
	if file.Signal == nil {
		t.Fatal("got a matrix, want a signal")
	}
	source, err := file.Signal.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	return sourcetest.Collect(t, source, 0, 7)
}

func gapsOf(frames sourcetest.Frames) string {
	var gaps []string
	for _, gap := range frames.Gaps {
		gaps = append(gaps, fmt.Sprint(gap.Index, "+", gap.Lost))
	}
	return strings.Join(gaps, " ")
}

// labelsOf lists each row's label.
func labelsOf(m *Matrix) (labels []string) {
	for row := range m.Rows() {
		labels = append(labels, m.LabelAt(row))
	}
	return labels
}

// newMatrix returns rows with a class for each.
func newMatrix(x []float32, labels ...string) *Matrix {
	m := &Matrix{Table: dataset.Table{Width: len(x) / len(labels), X: x}}
	add := m.newLabeller(cell.Point, Options{}).add
	for _, label := range labels {
		_ = add([]byte(label))
	}
	return m
}

// lines joins n rows under a header. A row of "" is left out.
func lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header)
	for i := range n {
		if line := row(i); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// wave is a smooth signal that float32 holds exactly.
func wave(i int) float64 { return math.Round(400*math.Sin(float64(i)/9)) / 8 }

// noise is a value that does not follow on from the one before.
func noise(i int) float64 { return float64((i*i*7919+i*31)%1009) / 16 }
