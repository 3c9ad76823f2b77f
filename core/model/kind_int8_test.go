package model

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model/internal/safetensors"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/testenv"
)

// int8Model returns an eyesModel in int8. It has the same layers, so the baseline still fits.
func int8Model(tb testing.TB, kind string) *Model {
	tb.Helper()
	m := *eyesModel(tb, kind)
	switch c := m.Classifier.(type) {
	case *mlp.Network:
		m.Classifier = must(c.Quantize(nil))
	case *svm.Linear:
		m.Classifier = must(c.Quantize(nil))
	case *svm.RBF:
		m.Classifier = must(c.Quantize())
	}
	return &m
}

func TestInt8ModelsLoadDecideAlikeAndAllocateNothing(t *testing.T) {
	for _, kind := range floatKinds {
		t.Run(kind, func(t *testing.T) {
			m := int8Model(t, kind)
			file := fileOf(m)
			loaded := must(Read(bytes.NewReader(file)))
			chunk := dataset.Chunk{Samples: eyes(100, 1, 12)}
			sameOutcomes(t, decideAll(loaded, testLayout, chunk), decideAll(m, testLayout, chunk))
			if loaded.Kind() != kind+"-int8" || !bytes.Equal(fileOf(loaded), file) {
				t.Errorf("it loaded as %s, or saves as other bytes", loaded.Kind())
			}
			stream := must(loaded.NewStream(testLayout, Smoothing{}))
			if allocations := testing.AllocsPerRun(3, func() {
				must(0, stream.Write(chunk, func(*Decision) error { return nil }))
				chunk.Index += 12 * testRate
			}); allocations > 0 {
				t.Errorf("%v allocations", allocations)
			}
		})
	}
}

func TestScalesTooFineForBfloat16AreKept(t *testing.T) {
	m := int8Model(t, "svm-linear")
	p := m.Classifier.(*svm.Int8Linear).Params()
	p.Layer.Scales[0] = 0.1
	m.Classifier = must(svm.NewInt8Linear(p))
	if got := must(Read(bytes.NewReader(fileOf(m)))).Classifier.(*svm.Int8Linear).Params().Layer.Scales[0]; got != 0.1 {
		t.Errorf("a scale of 0.1 came back as %v", got)
	}
}

func TestBadInt8FilesAreRefusedByCause(t *testing.T) {
	good := fileOf(int8Model(t, "mlp"))
	for cause, edit := range map[string]func(*safetensors.File){
		"-128":           func(f *safetensors.File) { f.Tensors["layers.0.weight"].Data[0] = 0x80 },
		"NaN":            func(f *safetensors.File) { copy(f.Tensors["layers.0.scale"].Data, "\xc0\x7f") },
		"layers.1.scale": func(f *safetensors.File) { delete(f.Tensors, "layers.1.scale") },
		"rather than I8": func(f *safetensors.File) { f.Tensors["layers.0.weight"] = safetensors.New([]float32{1}, 1, 1) },
	} {
		if _, err := Read(bytes.NewReader(edited(good, edit))); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
}

func TestPythonRunsAnInt8File(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	python := testenv.Python(t, "safetensors", "numpy", "ml_dtypes")
	m, path := int8Model(t, "mlp"), filepath.Join(t.TempDir(), "model")
	must(0, os.WriteFile(path, fileOf(m), 0o600))
	row := make([]float32, m.Width())
	for i := range row {
		row[i] = float32(i%7-3) / 9
	}
	var got []float32
	must(0, json.Unmarshal(testenv.Run(t, python, "testdata/run_int8.py", path, string(must(json.Marshal(row)))), &got))
	want := make([]float32, 2)
	m.Classifier.(*mlp.Int8Network).NewRunner().Scores(want, row)
	if got[0] != want[0] || got[1] != want[1] {
		t.Errorf("Python's scores are %v, want exactly %v", got, want)
	}
}

// FuzzInt8Tensors gets past the checksum, to the shapes and contents of int8 tensors.
func FuzzInt8Tensors(f *testing.F) {
	var files [][]byte
	for i, kind := range floatKinds {
		files = append(files, fileOf(int8Model(f, kind)))
		f.Add(uint8(i), uint8(i), uint8(2), []byte{0x7f, 0x7f, 1, 2}, true)
	}
	f.Fuzz(func(_ *testing.T, kind, which, rows uint8, data []byte, replace bool) {
		use(edited(files[int(kind)%len(files)], func(file *safetensors.File) {
			name := file.Names()[int(which)%len(file.Tensors)]
			tensor := file.Tensors[name]
			copy(tensor.Data, data)
			if size := map[string]int{"I8": 1, "BF16": 2, "F32": 4}[tensor.Type] * int(rows); replace && size > 0 {
				tensor.Shape, tensor.Data = []int{int(rows), len(data) / size}, data[:len(data)/size*size]
				file.Tensors[name] = tensor
			}
		}))
	})
}
