package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func written(t testing.TB, write func(io.Writer) error) string {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func as(m *Matrix, format Format) func(io.Writer) error {
	return func(w io.Writer) error { return m.Write(w, format) }
}

func TestMatrixAgreesWithPython(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	python, folder := testenv.Python(t, "numpy", "pandas", "sklearn"), t.TempDir()
	want := pythonsMatrix()
	for name, write := range map[string]func(io.Writer) error{
		"out.csv": as(want, Text), "out.libsvm": as(want, LIBSVM), "out.npy": as(want, NPY), "out.labels.npy": want.WriteNPYLabels,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(written(t, write)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, python, "testdata/arrays.py", folder)
	checkPythonsFiles(t, folder)
}

func TestStoredFilesOfPython(t *testing.T) { checkPythonsFiles(t, "testdata/arrays") }

func pythonsMatrix() *Matrix {
	m := newMatrix(make([]float32, 24), "1", "0", "2", "1")
	for i := range m.X {
		m.X[i] = float32(i + 1)
	}
	return m
}

func checkPythonsFiles(t *testing.T, folder string) {
	want := pythonsMatrix()
	inputs, _ := filepath.Glob(filepath.Join(folder, "in-*"))
	labelFiles, _ := filepath.Glob(filepath.Join(folder, "labels-*"))
	if len(inputs) != 9 || len(labelFiles) != 4 {
		t.Fatalf("Python wrote %q and %q", inputs, labelFiles)
	}
	for _, path := range inputs {
		if m := mustOpen(t, path, Options{}).Matrix; m == nil || !slices.Equal(m.X, want.X) || m.Classes != nil && !slices.Equal(labelsOf(m), labelsOf(want)) {
			t.Errorf("%s gives %+v", path, m)
		}
	}
	for _, path := range labelFiles {
		m := newMatrix(want.X, "", "", "", "")
		if err := m.ReadLabels(t.Context(), path, Options{}); err != nil || !slices.Equal(labelsOf(m), labelsOf(want)) {
			t.Errorf("%s gives %q, %v", path, labelsOf(m), err)
		}
	}
}

func TestMatrixRoundTrip(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		width, rows := rapid.IntRange(1, 9).Draw(r, "width"), rapid.IntRange(2, 9).Draw(r, "rows")
		m := newMatrix(
			rapid.SliceOfN(rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32), width*rows, width*rows).Draw(r, "x"),
			rapid.SliceOfN(rapid.SampledFrom([]string{"-1", "0", "7"}), rows, rows).Draw(r, "labels")...,
		)
		for _, write := range []func(io.Writer) error{as(m, Text), as(m, LIBSVM), as(m, NPY)} {
			content := written(t, write)
			got := mustOpen(t, save(t, content), Options{Rows: Features}).Matrix
			if !slices.Equal(got.X, m.X) || !slices.Equal(labelsOf(got), labelsOf(m)) && !strings.HasPrefix(content, array.NPYMagic) {
				r.Fatalf("%q gives %+v", content, got)
			}
		}
	})
}

func TestSignalRoundTrip(t *testing.T) {
	texts := rapid.SampledFrom([]string{"rest", "=cmd|' /C calc'!A0", "+1", "-x", "@a", "'=b", "a,\"b\"\nc", "#1", "仰卧", "\tx"})
	rapid.Check(t, func(r *rapid.T) {
		rate := rapid.SampledFrom([]float64{12.8, 100, 173.61, 256, 499.5, 2048}).Draw(r, "rate")
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"Fp1", "=A1+1", "time", "label", "Right AUX", "7", "a;b"}), 1, 4).Draw(r, "names")
		lost := rapid.MapOfN(rapid.IntRange(0, 199), rapid.Int64Range(1, 5000), 0, 4).Draw(r, "lost")
		var notes []dataset.Event
		for i, text := range rapid.SliceOfN(texts, 0, 5).Draw(r, "texts") {
			notes = append(notes, dataset.Event{Onset: float64(i/2) * 1.25, Duration: float64(i % 2), Text: text})
		}
		open := func() (device.Source, error) {
			f := &framer{info: device.Info{Rate: rate}, frame: make([]float32, len(names)), Closer: io.NopCloser(nil)}
			for _, name := range names {
				f.info.Channels = append(f.info.Channels, device.Channel{Name: name})
			}
			row := -1
			f.read = func(_ context.Context, frame []float32, _ []int32) (gap, error) {
				if row++; row == 200 {
					return gap{}, io.EOF
				}
				for c := range frame {
					frame[c] = float32(noise(row+c)) / 3
				}
				if lost[row] == 0 {
					return gap{}, nil
				}
				return gap{lost: lost[row], cause: "lost"}, nil
			}
			return f, nil
		}
		source, _ := open()
		content := written(t, func(w io.Writer) error { return WriteSignal(t.Context(), w, source, notes) })
		records, err := csv.NewReader(strings.NewReader(content)).ReadAll()
		if err != nil || slices.ContainsFunc(slices.Concat(records...), func(text string) bool {
			return text != "" && strings.Contains("=+-@\t\r", text[:1]) && !cell.IsNumber([]byte(text))
		}) {
			r.Fatalf("a formula, or %v, in %.400q", err, content)
		}
		file := mustOpen(t, save(t, content), Options{})
		got, want := play(t, file), play(t, &File{Signal: &device.Signal{Open: open}})
		if !slices.Equal(got.Indexes, want.Indexes) || !slices.Equal(got.Samples, want.Samples) {
			r.Fatalf("gaps %q, want %q", gapsOf(got), gapsOf(want))
		}
		if info := file.Signal.Info; info.Rate != rate || !slices.Equal(info.Names(), names) || !reflect.DeepEqual(file.Signal.Events, notes) {
			r.Fatalf("got %g Hz, %q, %v", info.Rate, info.Names(), file.Signal.Events)
		}
	})
}

func TestUnlabelledRowsJoinNoClassInLIBSVM(t *testing.T) {
	m := newMatrix([]float32{1, 2}, "0", "")
	if err := m.Write(io.Discard, LIBSVM); err == nil || !strings.Contains(err.Error(), "row 2 has no label") {
		t.Errorf("got %v", err)
	}
}
