package libsvm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// Labels returns LIBSVM's label for each class: its own name if all the names
// are integers, and otherwise its place, from 1.
func Labels(classes []string) []string {
	if !slices.ContainsFunc(classes, func(name string) bool {
		n, err := strconv.ParseInt(name, 10, 32)
		return err != nil || strconv.FormatInt(n, 10) != name
	}) {
		return slices.Clone(classes)
	}
	labels := make([]string, len(classes))
	for i := range labels {
		labels[i] = strconv.Itoa(i + 1)
	}
	return labels
}

// Export writes a valid model's classifier as a model file, a line at a time.
func Export(w io.Writer, m *model.Model) error {
	var p svm.RBFParams
	text := []byte("svm_type c_svc\n")
	if m.Target != "" {
		text = []byte("svm_type epsilon_svr\n")
	}
	switch c := m.Classifier.(type) {
	case *svm.Linear:
		p, text = expand(c.Params()), append(text, "kernel_type linear\n"...)
	case *svm.RBF:
		p = c.Params()
		text = appendLine(append(text, "kernel_type rbf\n"...), "gamma", p.Gamma)
	case *svm.Int8Linear, *svm.Int8RBF:
		return errors.New("LIBSVM has no int8 arithmetic, so it cannot express a quantized model; export its original")
	default:
		return fmt.Errorf("LIBSVM holds only SVMs, and this model is an %s; export a float MLP as .onnx", m.Kind())
	}
	vectors := len(p.Vectors) / p.Inputs
	classes := max(len(p.Counts), 2) // LIBSVM gives a regression two.
	text = fmt.Appendf(text, "nr_class %d\ntotal_sv %d\n", classes, vectors)
	text = appendLine(text, "rho", p.Rho...)
	if m.Target == "" {
		text = appendLine(text, "label", Labels(m.Classes)...)
		text = appendLine(appendLine(text, "probA", negated(p.Slopes)...), "probB", negated(p.Offsets)...)
		text = appendLine(text, "nr_sv", p.Counts...)
	}
	text = append(text, "SV\n"...)
	for v := range vectors {
		if _, err := w.Write(text); err != nil {
			return err
		}
		text = text[:0]
		for row := range classes - 1 {
			text = append(appendNumber(text, p.Coefficients[row*vectors+v]), ' ')
		}
		text = appendSparse(text, p.Vectors[v*p.Inputs:][:p.Inputs])
	}
	_, err := w.Write(text)
	return err
}

// expand writes each row of weights as a vector, which is all that LIBSVM knows.
func expand(p svm.LinearParams) svm.RBFParams {
	if p.Classes == 1 {
		e := svm.Expansion{Counts: []int{1}, Coefficients: []float32{1}, Rho: []float32{-p.Bias[0]}}
		return svm.RBFParams{Inputs: p.Inputs, Vectors: p.Weights, Expansion: e}
	}
	vectors := len(p.Bias)
	e := svm.Expansion{Counts: make([]int, p.Classes), Coefficients: make([]float32, (p.Classes-1)*vectors), Calibration: p.Calibration}
	for i := range p.Classes {
		if e.Counts[i] = 1; p.Pairwise {
			e.Counts[i] = p.Classes - 1 - i
		}
		for j := i + 1; j < p.Classes; j++ {
			if pair := len(e.Rho); p.Pairwise {
				e.Coefficients[(j-1)*vectors+pair] = 1
				e.Rho = append(e.Rho, -p.Bias[pair])
			} else {
				e.Coefficients[(j-1)*vectors+i], e.Coefficients[i*vectors+j] = 1, -1
				e.Rho = append(e.Rho, p.Bias[j]-p.Bias[i])
			}
		}
	}
	return svm.RBFParams{Inputs: p.Inputs, Vectors: p.Weights, Expansion: e}
}

func appendNumber(text []byte, v float32) []byte {
	return strconv.AppendFloat(text, float64(v), 'g', -1, 32)
}

func appendLine[T any](text []byte, key string, values ...T) []byte {
	text = append(text, key...)
	for _, v := range values {
		text = fmt.Append(append(text, ' '), v)
	}
	return append(text, '\n')
}

func appendSparse(text []byte, vector []float32) []byte {
	for k, v := range vector {
		// The last feature is written even if it is 0, so that the width survives.
		if v != 0 || k == len(vector)-1 {
			text = append(strconv.AppendInt(text, int64(k+1), 10), ':')
			text = append(appendNumber(text, v), ' ')
		}
	}
	return append(text, '\n')
}
