package table

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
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

func TestMatrixAgreesWithPython(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Python")
	}
	python, folder := testenv.Python(t, "numpy", "pandas", "sklearn"), t.TempDir()
	want := &Matrix{Width: 6, Labels: []string{"1", "0", "2", "1"}}
	for i := range 24 {
		want.X = append(want.X, float32(i+1))
	}
	for name, write := range map[string]func(io.Writer) error{
		"out.csv": want.WriteCSV, "out.libsvm": want.WriteLIBSVM, "out.npy": want.WriteNPY, "out.labels.npy": want.WriteNPYLabels,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(written(t, write)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, python, "testdata/arrays.py", folder)
	inputs, _ := filepath.Glob(filepath.Join(folder, "in-*"))
	labelFiles, _ := filepath.Glob(filepath.Join(folder, "labels-*"))
	if len(inputs) != 9 || len(labelFiles) != 4 {
		t.Fatalf("Python wrote %q and %q", inputs, labelFiles)
	}
	for _, path := range inputs {
		if m := mustOpen(t, path, Options{}).Matrix; m == nil || !slices.Equal(m.X, want.X) || m.Labels != nil && !slices.Equal(m.Labels, want.Labels) {
			t.Errorf("%s gives %+v", path, m)
		}
	}
	for _, path := range labelFiles {
		if labels, err := ReadLabels(path, 4); err != nil || !slices.Equal(labels, want.Labels) {
			t.Errorf("%s gives %q, %v", path, labels, err)
		}
	}
}

func TestMatrixRoundTrip(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		width, rows := rapid.IntRange(1, 9).Draw(r, "width"), rapid.IntRange(2, 9).Draw(r, "rows")
		m := &Matrix{
			Width:  width,
			X:      rapid.SliceOfN(rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32), width*rows, width*rows).Draw(r, "x"),
			Labels: rapid.SliceOfN(rapid.SampledFrom([]string{"-1", "0", "7"}), rows, rows).Draw(r, "labels"),
		}
		for _, write := range []func(io.Writer) error{m.WriteCSV, m.WriteLIBSVM, m.WriteNPY} {
			content := written(t, write)
			got := mustOpen(t, save(t, content), Options{Rows: Features}).Matrix
			if !slices.Equal(got.X, m.X) || !slices.Equal(got.Labels, m.Labels) && !strings.HasPrefix(content, npyMagic) {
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
			f := &framer{info: device.Info{Rate: rate}, frame: make([]float32, len(names)), close: func() error { return nil }}
			for _, name := range names {
				f.info.Channels = append(f.info.Channels, device.Channel{Name: name})
			}
			row := -1
			f.read = func(frame []float32, _ []int32) (int64, string, error) {
				if row++; row == 200 {
					return 0, "", io.EOF
				}
				for c := range frame {
					frame[c] = float32(noise(row+c)) / 3
				}
				return lost[row], "lost", nil
			}
			return f, nil
		}
		source, _ := open()
		content := written(t, func(w io.Writer) error { return WriteSignal(t.Context(), w, source, notes) })
		records, err := csv.NewReader(strings.NewReader(content)).ReadAll()
		if err != nil || slices.ContainsFunc(slices.Concat(records...), func(cell string) bool {
			return cell != "" && strings.Contains(formulaStarts, cell[:1]) && !looksNumeric([]byte(cell))
		}) {
			r.Fatalf("a formula, or %v, in %.400q", err, content)
		}
		file := mustOpen(t, save(t, content), Options{})
		got, want := play(t, file), play(t, &File{Signal: &Signal{Open: open}})
		if !slices.Equal(got.Indexes, want.Indexes) || !slices.Equal(got.Samples, want.Samples) {
			r.Fatalf("gaps %q, want %q", gapsOf(got), gapsOf(want))
		}
		if info := file.Signal.Info; info.Rate != rate || !slices.Equal(info.Names(), names) || !reflect.DeepEqual(file.Signal.Annotations, notes) {
			r.Fatalf("got %g Hz, %q, %v", info.Rate, info.Names(), file.Signal.Annotations)
		}
	})
}

func ExampleMatrix_WriteLIBSVM() {
	m := Matrix{Width: 3, X: []float32{0.5, 0, 2, 0, 1, 0}, Labels: []string{"1", "-1"}}
	if err := m.WriteLIBSVM(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// 1 1:0.5 3:2
	// -1 2:1 3:0
}

func TestUnlabelledRowsJoinNoClassInLIBSVM(t *testing.T) {
	m := &Matrix{Width: 1, X: []float32{1, 2}, Labels: []string{"0", ""}}
	if err := m.WriteLIBSVM(&strings.Builder{}); err == nil || !strings.Contains(err.Error(), "row 2 has no label") {
		t.Errorf("got %v", err)
	}
}
