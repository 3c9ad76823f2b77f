package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model/internal/safetensors"
)

const (
	formatName = "spindle"
	// A file is of the first version unless it lists needs.
	firstVersion = "1"
	needsVersion = "2"

	projectionName = "scaler.projection"
)

// description is the JSON in the file's metadata: all but the long arrays.
type description struct {
	// Needs names what the model uses beyond the first version of the format.
	Needs []string `json:"needs,omitempty"`
	*Model
	Classifier settings `json:"classifier"`
	// These belong to the Transform.
	Limit float32         `json:"scaler_limit,omitempty"`
	Fill  map[int]float32 `json:"scaler_fill,omitempty"`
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
	case !slices.Contains([]string{firstVersion, needsVersion}, file.Metadata["format_version"]):
		return nil, fmt.Errorf("its format version is %q and this Spindle reads %s and %s; upgrade Spindle",
			file.Metadata["format_version"], firstVersion, needsVersion)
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
	text := file.Metadata["model"]
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	// An unknown key does not stop the decoder, and an unknown need explains it better.
	err := strict.Decode(&about)
	m.Transform.Limit, m.Transform.Fill = about.Limit, about.Fill
	store := &store{file: file, read: map[string]bool{}}
	m.Transform.Projection = optional[float32](store, projectionName)
	for _, need := range about.Needs {
		if !slices.Contains(append(m.needs(), about.Classifier.needs()...), need) && json.Valid([]byte(text)) {
			return nil, fmt.Errorf("it needs %q, which this Spindle lacks; upgrade Spindle", need)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("its description is malformed, or is for a later Spindle: %w", err)
	}
	kind := kindNamed(about.Classifier.Kind)
	if kind == nil {
		return nil, fmt.Errorf("its kind of classifier, %q, is unknown; upgrade Spindle", about.Classifier.Kind)
	}
	for name, array := range m.arrays() {
		*array = optional[float32](store, name)
	}
	m.TrainedOn = optional[int32](store, "trained_on")
	if m.Classifier, err = kind.decode(store, about.Classifier); store.err != nil {
		err = store.err
	}
	for _, name := range file.Names() {
		if err == nil && !store.read[name] {
			err = fmt.Errorf("its tensor %q is unknown; upgrade Spindle", name)
		}
	}
	return m, err
}

// needs names what a reader must know beyond the first version of the format.
// It does not look at the classifier, and the model may not be valid yet.
func (m *Model) needs() (needs []string) {
	if m.Pipeline != nil {
		needs = m.Pipeline.Needs()
	}
	if m.Target != "" {
		needs = append(needs, "regression")
	}
	if s := m.Smoothing; s.Windows != 0 || s.Confidence != 0 || len(s.Alarms) > 0 || m.Calibrated {
		needs = append(needs, "policy")
	}
	if m.Electrodes != nil {
		needs = append(needs, "electrodes")
	}
	if len(m.Transform.Fill) > 0 {
		needs = append(needs, "fill")
	}
	if len(m.Transform.Projection) > 0 {
		needs = append(needs, "projection")
	}
	return needs
}

// arrays names the vectors outside the classifier. An empty one is not stored.
func (m *Model) arrays() map[string]*[]float32 {
	arrays := map[string]*[]float32{
		"scaler.mean":  &m.Transform.Mean,
		"scaler.scale": &m.Transform.Scale,
		projectionName: &m.Transform.Projection,
	}
	if p := m.Pipeline; p != nil && p.Features == features.Covariance {
		arrays["tangent.whitener"] = &p.Learnt
	} else if p != nil {
		arrays["features.learnt"] = &p.Learnt
	}
	if m.Electrodes != nil {
		arrays["electrodes.covariance"] = (*[]float32)(&m.Electrodes.Covariance)
	}
	if m.Baseline != nil {
		for name, array := range m.Baseline.Arrays() {
			arrays["baseline."+name] = array
		}
	}
	return arrays
}

// Save replaces the file at path with the model. After a failure or a power
// cut, the path holds its old content or the whole model.
func (m *Model) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := m.WriteTo(w)
		return err
	})
}

// WriteTo writes the model as a safetensors file. The same model always gives
// the same bytes.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	if err := m.Validate(); err != nil {
		return 0, err
	}
	file, err := m.encode()
	if err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}

// ID tells a valid model from others: it is the eight hex digits of its file's
// checksum. It takes as long as saving does.
func (m *Model) ID() string {
	file, _ := m.encode() // what cannot be stored still has a checksum
	return strings.TrimPrefix(file.Metadata["checksum"], "crc32:")
}

func (m *Model) encode() (*safetensors.File, error) {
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
	needs, version := append(m.needs(), classifier.needs()...), firstVersion
	if len(needs) > 0 {
		version = needsVersion
	}
	about, err := json.Marshal(description{needs, m, classifier, m.Transform.Limit, m.Transform.Fill})
	file.Metadata = map[string]string{"format": formatName, "format_version": version, "model": string(about)}
	file.Metadata["checksum"] = checksum(file)
	return file, errors.Join(err, store.err)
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
