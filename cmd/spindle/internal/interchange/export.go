package interchange

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx"
	"github.com/spindle-eeg/spindle/core/svm"
)

// An Exported describes what Export wrote.
type Exported struct {
	Format Format `json:"format"`
	File   string `json:"file"`
	// Range is the file for svm-scale, if that can express the scaler.
	Range string `json:"range,omitempty"`
	// Companion is the file that holds what a LIBSVM model cannot.
	Companion string   `json:"companion,omitempty"`
	Features  int      `json:"features"`
	Classes   []string `json:"classes,omitempty"`
	Target    string   `json:"target,omitempty"`
	// Labels is LIBSVM's label for each class.
	Labels []string `json:"labels,omitempty"`
}

// A companion is the rest of a model whose classifier is in a LIBSVM file.
type companion struct {
	// Checksum is that file's CRC-32, which shows whether the two still belong together.
	Checksum uint32 `json:"model_crc32"`
	onnx.Description
	// Coupling is the model's own, where svm-predict would choose another.
	Coupling   svm.Coupling    `json:"coupling,omitempty"`
	Mean       []float32       `json:"mean"`
	Scale      []float32       `json:"scale"`
	Limit      float32         `json:"limit,omitempty"`
	Fill       map[int]float32 `json:"fill,omitempty"`
	Projection []float32       `json:"projection,omitempty"`
}

// Beside returns the files that a LIBSVM export writes along with its model.
func Beside(path string) (companion, ranges string) { return path + ".json", path + ".range" }

// Export writes a model in a format. It writes nothing if that cannot express it.
func Export(m *model.Model, format Format, path string) (Exported, error) {
	result := Exported{Format: format, File: path, Features: m.Width(), Classes: m.Classes, Target: m.Target}
	if format == ONNX {
		file, err := onnx.Export(m)
		if err == nil {
			err = write(path, file)
		}
		return result, err
	}
	checksum := crc32.NewIEEE()
	if err := atomicfile.Write(path, func(w io.Writer) error { return libsvm.Export(io.MultiWriter(w, checksum), m) }); err != nil {
		return result, err
	}
	t := m.Transform
	c := companion{checksum.Sum32(), onnx.Describe(m), coupling(m.Classifier), t.Mean, t.Scale, t.Limit, t.Fill, t.Projection}
	rest, err := json.Marshal(c)
	if err != nil {
		return result, err
	}
	companionPath, rangePath := Beside(path)
	result.Labels, result.Companion = libsvm.Labels(m.Classes), companionPath
	if scaling := libsvm.ExportRange(t); scaling != nil {
		result.Range = rangePath
		err = write(result.Range, scaling)
	} else if err = os.Remove(rangePath); errors.Is(err, fs.ErrNotExist) { // One left there is another model's.
		err = nil
	}
	return result, errors.Join(err, write(result.Companion, append(rest, '\n')))
}

func coupling(c model.Classifier) svm.Coupling {
	if linear, ok := c.(*svm.Linear); ok {
		return linear.Params().Coupling
	}
	return c.(*svm.RBF).Params().Coupling
}

func write(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
