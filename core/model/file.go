package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model/internal/safetensors"
)

const (
	formatName    = "spindle"
	formatVersion = "1"
)

// description is the JSON in the file's metadata: all but the long arrays.
type description struct {
	*Model
	Classifier settings `json:"classifier"`
	// Limit belongs to the Transform.
	Limit float32 `json:"scaler_limit,omitempty"`
}

// Load reads and checks a model file.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model: %w", err)
	}
	defer file.Close()
	m, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model %s: %w", path, err)
	}
	return m, nil
}

// Sniff reports whether a file's first nine bytes or more could begin a model.
func Sniff(start []byte) bool { return safetensors.Sniff(start) }

// Read reads and checks a model.
func Read(r io.Reader) (*Model, error) {
	file, err := safetensors.Read(r)
	switch {
	case errors.Is(err, safetensors.ErrForeign):
		return nil, errors.New("not a Spindle model file (spindle import converts ONNX and LIBSVM models)")
	case err != nil:
		return nil, err
	case file.Metadata["format"] != formatName:
		return nil, errors.New("a safetensors file, but not a Spindle model")
	case file.Metadata["format_version"] != formatVersion:
		return nil, fmt.Errorf("its format version is %q and this Spindle reads %s; upgrade Spindle",
			file.Metadata["format_version"], formatVersion)
	case file.Metadata["checksum"] != checksum(file):
		return nil, errors.New("the file is damaged: its checksum does not match")
	}
	m, err := decode(file)
	if err != nil {
		return nil, err
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m, nil
}

func decode(file *safetensors.File) (*Model, error) {
	m := &Model{Transform: &features.Transform{}}
	about := description{Model: m}
	if err := json.Unmarshal([]byte(file.Metadata["model"]), &about); err != nil {
		return nil, fmt.Errorf("its description is malformed: %w", err)
	}
	kind := kindNamed(about.Classifier.Kind)
	if kind == nil {
		return nil, fmt.Errorf("its kind of classifier, %q, is unknown; upgrade Spindle", about.Classifier.Kind)
	}
	store := &store{file: file}
	m.Transform.Limit = about.Limit
	for name, array := range m.arrays() {
		*array = optional[float32](store, name)
	}
	m.TrainedOn = optional[int32](store, "trained_on")
	var err error
	if m.Classifier, err = kind.decode(store, about.Classifier); store.err != nil {
		err = store.err
	}
	return m, err
}

// arrays names the vectors outside the classifier. An empty one is not stored.
func (m *Model) arrays() map[string]*[]float32 {
	arrays := map[string]*[]float32{
		"scaler.mean":      &m.Transform.Mean,
		"scaler.scale":     &m.Transform.Scale,
		"tangent.whitener": &m.Transform.Whitener,
	}
	if m.Baseline != nil {
		for name, array := range m.Baseline.Arrays() {
			arrays["baseline."+name] = array
		}
	}
	return arrays
}

// WriteTo writes the model as a safetensors file. The same model always gives
// the same bytes. To replace a file safely, write another and rename it.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	if err := m.Validate(); err != nil {
		return 0, err
	}
	store := newStore()
	file := store.file
	for name, array := range m.arrays() {
		if len(*array) > 0 {
			put(store, name, *array)
		}
	}
	if len(m.TrainedOn) > 0 {
		put(store, "trained_on", m.TrainedOn)
	}
	kind := kindOf(m.Classifier)
	classifier := kind.encode(store, m.Classifier)
	classifier.Kind = kind.name
	about, err := json.Marshal(description{m, classifier, m.Transform.Limit})
	if err = errors.Join(err, store.err); err != nil {
		return 0, err
	}
	file.Metadata = map[string]string{"format": formatName, "format_version": formatVersion, "model": string(about)}
	file.Metadata["checksum"] = checksum(file)
	return file.WriteTo(w)
}

// checksum covers content rather than layout, so that it survives another
// program's rewriting the container.
func checksum(file *safetensors.File) string {
	sum := crc32.NewIEEE()
	_, _ = io.WriteString(sum, file.Metadata["model"]) // a hash takes every write
	for _, name := range file.Names() {
		tensor := file.Tensors[name]
		_, _ = fmt.Fprintf(sum, "\n%s %s %v\n", name, tensor.Type, tensor.Shape)
		_, _ = sum.Write(tensor.Data)
	}
	return fmt.Sprintf("crc32:%08x", sum.Sum32())
}
