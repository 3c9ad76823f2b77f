package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model/internal/safetensors"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func fileOf(m *Model) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}

// edited returns a changed file with a good checksum.
func edited(file []byte, edit func(*safetensors.File)) []byte {
	parsed := must(safetensors.Read(bytes.NewReader(file)))
	edit(parsed)
	parsed.Metadata["checksum"] = checksum(parsed)
	var out bytes.Buffer
	must(parsed.WriteTo(&out))
	return out.Bytes()
}

func TestLoadedModelDecidesAlike(t *testing.T) {
	eachKind(t, func(t *testing.T, m *Model) {
		file := fileOf(m)
		loaded := must(Read(bytes.NewReader(file)))
		chunk := dataset.Chunk{Samples: eyes(100, 1, 12)}
		sameOutcomes(t, decideAll(loaded, testLayout, chunk), decideAll(m, testLayout, chunk))
		if !bytes.Equal(fileOf(loaded), file) {
			t.Error("saving the loaded model gives other bytes")
		}
	})
}

func TestAFileSaysFormat2OnlyIfItNeedsIt(t *testing.T) {
	m := *eyesModel(t, "mlp")
	plain := must(safetensors.Read(bytes.NewReader(fileOf(&m)))).Metadata
	if plain["format_version"] != "1" || strings.Contains(plain["model"], "needs") || plain["checksum"] != "crc32:"+m.ID() {
		t.Errorf("the model %s is stored as %v", m.ID(), plain)
	}
	m.Smoothing.Windows = 2
	tuned := must(safetensors.Read(bytes.NewReader(fileOf(&m)))).Metadata
	if tuned["format_version"] != "2" || !strings.Contains(tuned["model"], `"needs":["policy"]`) {
		t.Errorf("with a policy it is stored as %v", tuned)
	}
	path := filepath.Join(t.TempDir(), "model")
	must(0, m.Save(path))
	if loaded := must(Load(path)); loaded.Smoothing.Windows != 2 || loaded.ID() != m.ID() {
		t.Errorf("loaded %s with %+v", loaded.ID(), loaded.Smoothing)
	}
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	good := fileOf(eyesModel(t, "mlp"))
	flipped := slices.Clone(good)
	flipped[len(flipped)-9] ^= 1
	headed := func(header string) []byte {
		return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	}
	described := func(old, with string) []byte {
		return edited(good, func(f *safetensors.File) { f.Metadata["model"] = strings.Replace(f.Metadata["model"], old, with, 1) })
	}
	for cause, file := range map[string][]byte{
		"empty":                   nil,
		"is truncated":            good[:len(good)-1],
		"the file is truncated":   good[:100],
		"checksum":                flipped,
		"extra bytes":             append(slices.Clone(good), 0),
		"not a Spindle model":     []byte("svm_type c_svc\nkernel_type rbf\n"),
		"a safetensors file, but": headed(`{}`),
		"over the limit":          headed(`{"a":{"dtype":"F32","shape":[500000000],"data_offsets":[0,2000000000]}}`),
		"upgrade Spindle":         edited(good, func(f *safetensors.File) { f.Metadata["format_version"] = "3" }),
		`needs "telepathy"`:       described(`{`, `{"needs":["telepathy"],"minds":2,`),
		`field "minds"`:           described(`"pipeline":{`, `"pipeline":{"minds":2,`),
		`tensor "extra"`:          edited(good, func(f *safetensors.File) { f.Tensors["extra"] = safetensors.New([]float32{1}) }),
		`no alarm for "ajar"`:     described(`{`, `{"policy":{"alarms":[{"class":"ajar","threshold":0.5}]},`),
		"layers.1.bias":           edited(good, func(f *safetensors.File) { delete(f.Tensors, "layers.1.bias") }),
		"NaN": edited(good, func(f *safetensors.File) {
			binary.LittleEndian.PutUint32(f.Tensors["layers.0.weight"].Data, 0x7fc00000)
		}),
		"baseline": edited(good, func(f *safetensors.File) { delete(f.Tensors, "baseline.layers.0.shares") }),
	} {
		if _, err := Read(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
}

func TestPythonOpensAndRewritesTheFile(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	python := testenv.Python(t, "safetensors", "numpy")
	m := eyesModel(t, "mlp")
	ours, theirs := filepath.Join(t.TempDir(), "ours"), filepath.Join(t.TempDir(), "theirs")
	must(0, os.WriteFile(ours, fileOf(m), 0o600))
	var answer struct {
		Classes       []string
		Probabilities []float32
	}
	must(0, json.Unmarshal(testenv.Run(t, python, "testdata/open_model.py", ours, theirs), &answer))

	want := make([]float32, 2)
	must(Load(theirs)).NewRunner().Probabilities(want, m.Transform.Mean)
	if gap := answer.Probabilities[0] - want[0]; !slices.Equal(answer.Classes, m.Classes) || max(gap, -gap) > 1e-5 {
		t.Errorf("Python found %+v, want %v and %v", answer, m.Classes, want)
	}
}

// use drives whatever loaded, since a file that passes its checks must not panic later.
func use(file []byte) {
	m, err := Read(bytes.NewReader(file))
	if err != nil {
		return
	}
	m.NewRowStream(Smoothing{}).Decide(make([]float32, m.Width()))
	if stream, err := m.NewStream(testLayout, Smoothing{}); err == nil {
		_ = stream.Write(dataset.Chunk{Samples: eyes(1, 0, 2)}, func(*Decision) error { return nil })
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fileOf(eyesModel(f, "svm-linear")))
	f.Fuzz(func(_ *testing.T, file []byte) { use(file) })
}

// FuzzDescription gets past the checksum, which stops nearly all of FuzzRead's files.
func FuzzDescription(f *testing.F) {
	var files [][]byte
	for i, kind := range floatKinds {
		files = append(files, fileOf(eyesModel(f, kind)))
		f.Add(uint8(i), must(safetensors.Read(bytes.NewReader(files[i]))).Metadata["model"], uint8(255))
	}
	f.Fuzz(func(_ *testing.T, kind uint8, description string, drop uint8) {
		use(edited(files[int(kind)%len(files)], func(file *safetensors.File) {
			file.Metadata["model"] = strings.ToValidUTF8(description, "")
			if names := file.Names(); int(drop) < len(names) {
				delete(file.Tensors, names[drop])
			}
		}))
	})
}
