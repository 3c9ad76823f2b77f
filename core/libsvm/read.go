package libsvm

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A File is a model file that has been read.
type File struct {
	// Labels numbers the classes, in the order of the outputs. A regression has none.
	Labels []string
	// Inputs is the highest feature that it mentions. The data may have had more,
	// since zeros are left out.
	Inputs int
	// Coupling is how svm-predict -b 1 gives its probabilities. It is svm.Votes if
	// the model was trained without them.
	Coupling svm.Coupling

	regression bool
	kernel     string
	classes    int
	total      int
	expansion  svm.Expansion
	// weights holds each vector's coefficients, and entries their features. Vector v's end at ends[v].
	weights []float32
	entries []entry
	ends    []int
}

type entry struct {
	feature int32
	value   float32
}

var errForeign = errors.New("it is not a LIBSVM model, which begins with svm_type")

// Read reads a C-SVC, ν-SVC, ε-SVR or ν-SVR model with a linear or RBF kernel.
func Read(text io.Reader) (*File, error) {
	r, f := newLineReader(text), &File{}
	f.readHeader(r)
	if r.err == nil {
		r.err = f.checkHeader()
	}
	for fields := r.next(); fields != nil; fields = r.next() {
		f.readVector(r, fields)
	}
	if len(f.ends) < f.total {
		r.failf("it is cut short, after %d of its %d vectors", len(f.ends), f.total)
	} else if r.last != '\n' && (r.last != ' ' || !f.endsInLastFeature()) {
		r.failf("its last line has no line break, so it may be cut short; if it is whole, add one")
	}
	if r.err != nil {
		return nil, r.err
	}
	return f, nil
}

// endsInLastFeature reports whether the last vector can have had no more entries.
func (f *File) endsInLastFeature() bool {
	if len(f.ends) < 2 {
		return false
	}
	last := f.vector(len(f.ends) - 1)
	return len(last) > 0 && int(last[len(last)-1].feature)+1 == f.Inputs
}

func (f *File) readHeader(r *lineReader) {
	seen := map[string]bool{}
	for fields := r.next(); fields != nil; fields = r.next() {
		switch key := fields[0]; {
		case len(seen) == 0 && key == "solver_type":
			r.failf("it is a LIBLINEAR model; train with LIBSVM's svm-train -t 0 instead")
		case len(seen) == 0 && key != "svm_type":
			r.failf("%w", errForeign)
		case key == "SV":
			return
		case seen[key] || len(fields) == 1:
			r.failLinef("%.30q is repeated or has no value", key)
		default:
			seen[key] = true
			f.readSetting(r, key, fields[1:])
		}
	}
	if len(seen) == 0 {
		r.failf("%w", errForeign)
	}
	r.failf("it is cut short, before its vectors")
}

func (f *File) readSetting(r *lineReader, key string, values []string) {
	e, only := &f.expansion, strings.Join(values, " ")
	switch key {
	case "svm_type":
		f.regression = only == "epsilon_svr" || only == "nu_svr"
		if !f.regression && only != "c_svc" && only != "nu_svc" {
			r.failf("its svm_type, %.30q, is not supported; only c_svc, nu_svc, epsilon_svr and nu_svr are", only)
		}
	case "kernel_type":
		if f.kernel = only; only != "linear" && only != "rbf" {
			r.failf("its kernel, %.30q, is not supported; only linear and rbf are", only)
		}
	case "gamma":
		e.Gamma = float32(r.number(only))
	case "nr_class":
		f.classes = r.integer(key, only, 2, svm.MaxClasses)
	case "total_sv":
		f.total = r.integer(key, only, 1, maxValues)
	case "rho":
		e.Rho = r.numbers(values)
	case "probA":
		e.Slopes = negated(r.numbers(values))
	case "probB":
		e.Offsets = negated(r.numbers(values))
	case "label":
		for _, v := range values {
			f.Labels = append(f.Labels, strconv.Itoa(r.integer("a label", v, math.MinInt32, math.MaxInt32)))
		}
	case "nr_sv":
		for _, v := range values {
			e.Counts = append(e.Counts, r.integer("a count of vectors", v, 0, maxValues))
		}
	case "degree", "coef0": // Other kernels' settings, which some writers always give.
	default:
		r.failLinef("%.30q is not a setting of a LIBSVM model", key)
	}
}

func negated(values []float32) (opposite []float32) {
	for _, v := range values {
		opposite = append(opposite, -v)
	}
	return opposite
}

func (f *File) checkHeader() error {
	e, counted := &f.expansion, int64(0)
	for _, n := range e.Counts {
		counted += int64(n)
	}
	switch {
	case f.kernel == "" || f.classes == 0 || f.total == 0:
		return errors.New("it lacks one of kernel_type, nr_class and total_sv")
	case f.regression && (f.classes != 2 || f.Labels != nil || e.Counts != nil || len(e.Rho) != 1):
		return errors.New("a regression has nr_class 2, one rho, and no label or nr_sv")
	case f.regression:
		// Its probA is the spread of its errors, which has no part in its values.
		e.Counts, e.Calibration = []int{f.total}, svm.Calibration{}
		return nil
	case len(f.Labels) != f.classes || len(e.Counts) != f.classes || len(e.Rho) != svm.Pairs(f.classes):
		return fmt.Errorf("its label, nr_sv and rho do not all fit %d classes", f.classes)
	case counted != int64(f.total):
		return fmt.Errorf("its nr_sv adds up to %d, and its total_sv is %d", counted, f.total)
	}
	switch {
	case e.Slopes == nil && e.Offsets == nil:
		e.Calibration = svm.Uncalibrated(f.classes)
	case f.classes == 2:
		f.Coupling = svm.Sigmoid
	default:
		f.Coupling = svm.LeastSquares
	}
	return nil
}

func (f *File) readVector(r *lineReader, fields []string) {
	switch {
	case len(f.ends) == f.total:
		r.failLinef("there are more vectors than the %d of total_sv", f.total)
		return
	case len(fields) < f.classes-1:
		r.failLinef("a vector needs %d coefficients", f.classes-1)
		return
	case len(f.entries)+len(f.weights) > maxValues:
		r.failf("%w", errTooLarge)
		return
	}
	f.weights = append(f.weights, r.numbers(fields[:f.classes-1])...)
	last := 0
	for _, field := range fields[f.classes-1:] {
		index, value, found := strings.Cut(field, ":")
		if !found {
			r.failLinef("%.30q is not index:value", field)
		}
		last = r.integer("the next feature's index", index, last+1, MaxInputs)
		f.entries = append(f.entries, entry{int32(last - 1), float32(r.number(value))})
	}
	f.Inputs, f.ends = max(f.Inputs, last), append(f.ends, len(f.entries))
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MB of weights", 4*maxValues>>20)

// A sparse file takes far more memory than its size, since vectors are held dense.
// Above smallValues values, at least one in maxSparsity must be in the file.
const (
	smallValues = 8 << 20
	maxSparsity = 32
)

// Classifier returns the file's model, for rows of so many features.
func (f *File) Classifier(inputs int) (model.Classifier, error) {
	rows := f.total
	if f.kernel == "linear" {
		rows = svm.Pairs(f.classes)
	}
	switch dense := int64(rows) * int64(inputs); {
	case inputs < f.Inputs:
		return nil, fmt.Errorf("it uses %d features, and a row has only %d", f.Inputs, inputs)
	case dense > maxValues:
		return nil, errTooLarge
	case dense > smallValues && dense > maxSparsity*int64(len(f.entries)):
		return nil, fmt.Errorf("it is too sparse: its %d values would take %d MB as %d dense rows of %d features", len(f.entries), 4*dense>>20, rows, inputs)
	}
	e := f.expansion
	e.Coupling, e.Coefficients = f.Coupling, make([]float32, len(f.weights))
	for i, w := range f.weights {
		e.Coefficients[i%(f.classes-1)*f.total+i/(f.classes-1)] = w
	}
	if f.kernel == "linear" {
		return e.Linear(inputs, func(sums []float64, vector int, weight float64) {
			for _, entry := range f.vector(vector) {
				sums[entry.feature] += weight * float64(entry.value)
			}
		})
	}
	vectors := make([]float32, f.total*inputs)
	for v := range f.total {
		for _, entry := range f.vector(v) {
			vectors[v*inputs+int(entry.feature)] = entry.value
		}
	}
	return svm.NewRBF(svm.RBFParams{Inputs: inputs, Vectors: vectors, Expansion: e})
}

func (f *File) vector(v int) []entry {
	if v == 0 {
		return f.entries[:f.ends[0]]
	}
	return f.entries[f.ends[v-1]:f.ends[v]]
}

// Rescale makes a regression give its target's own units, if a range file says
// that the target was scaled.
func (f *File) Rescale(r *Range) {
	if !f.regression || r.TargetScale == 0 {
		return
	}
	for i, w := range f.weights {
		f.weights[i] = float32(r.TargetScale * float64(w))
	}
	f.expansion.Rho[0] = float32(r.TargetScale*float64(f.expansion.Rho[0]) - r.TargetOffset)
}
