package libsvm

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A File is a model file that has been read.
type File struct {
	// Labels numbers the classes, in the order of the outputs.
	Labels []string
	// Inputs is the highest feature that it mentions. The data may have had more,
	// since zeros are left out.
	Inputs int
	// Calibrated is set if it was trained with probabilities.
	Calibrated bool

	kernel    string
	classes   int
	total     int
	expansion svm.Expansion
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

// Read reads a C-SVC or ν-SVC model with a linear or RBF kernel.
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
	} else if !r.ended {
		r.failf("its last line has no line break, so it may be cut short; if it is whole, add one")
	}
	if r.err != nil {
		return nil, r.err
	}
	return f, nil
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
		if only != "c_svc" && only != "nu_svc" {
			r.failf("its svm_type, %.30q, is not supported; only c_svc and nu_svc are", only)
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
		e.Slopes = negate(r.numbers(values))
	case "probB":
		e.Offsets = negate(r.numbers(values))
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

func negate(values []float32) []float32 {
	for i, v := range values {
		values[i] = -v
	}
	return values
}

func (f *File) checkHeader() error {
	e, counted := &f.expansion, int64(0)
	for _, n := range e.Counts {
		counted += int64(n)
	}
	switch {
	case f.kernel == "" || f.classes == 0 || f.total == 0:
		return errors.New("it lacks one of kernel_type, nr_class and total_sv")
	case len(f.Labels) != f.classes || len(e.Counts) != f.classes || len(e.Rho) != svm.Pairs(f.classes):
		return fmt.Errorf("its label, nr_sv and rho do not all fit %d classes", f.classes)
	case counted != int64(f.total):
		return fmt.Errorf("its nr_sv adds up to %d, and its total_sv is %d", counted, f.total)
	}
	if f.Calibrated = e.Slopes != nil || e.Offsets != nil; !f.Calibrated {
		e.Calibration = svm.Uncalibrated(f.classes)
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

// Classifier returns the file's model, for rows of so many features.
func (f *File) Classifier(inputs int) (model.Classifier, error) {
	rows := f.total
	if f.kernel == "linear" {
		rows = svm.Pairs(f.classes)
	}
	switch {
	case inputs < f.Inputs:
		return nil, fmt.Errorf("it uses %d features, and a row has only %d", f.Inputs, inputs)
	case int64(rows)*int64(inputs) > maxValues:
		return nil, errTooLarge
	case f.kernel == "linear":
		return svm.NewLinear(f.linear(inputs))
	}
	p := svm.RBFParams{Inputs: inputs, Vectors: make([]float32, f.total*inputs), Expansion: f.expansion}
	p.Coefficients = make([]float32, len(f.weights))
	for v := range f.total {
		weights, entries := f.vector(v)
		for row, w := range weights {
			p.Coefficients[row*f.total+v] = w
		}
		for _, e := range entries {
			p.Vectors[v*inputs+int(e.feature)] = e.value
		}
	}
	return svm.NewRBF(p)
}

func (f *File) vector(v int) (weights []float32, entries []entry) {
	start := 0
	if v > 0 {
		start = f.ends[v-1]
	}
	return f.weights[v*(f.classes-1):][:f.classes-1], f.entries[start:f.ends[v]]
}

// linear adds each pair's vectors up into one row of weights.
func (f *File) linear(inputs int) svm.LinearParams {
	e := f.expansion
	p := svm.LinearParams{Inputs: inputs, Classes: f.classes, Pairwise: true, Bias: negate(slices.Clone(e.Rho)), Calibration: e.Calibration}
	starts := []int{0}
	for class, count := range e.Counts {
		starts = append(starts, starts[class]+count)
	}
	// The terms are large and nearly cancel, so the sums are in double precision.
	sums := make([]float64, inputs)
	add := func(class, row int) {
		for v := starts[class]; v < starts[class+1]; v++ {
			weights, entries := f.vector(v)
			for _, e := range entries {
				sums[e.feature] += float64(weights[row]) * float64(e.value)
			}
		}
	}
	for i := range f.classes {
		for j := i + 1; j < f.classes; j++ {
			clear(sums)
			add(i, j-1)
			add(j, i)
			for _, sum := range sums {
				p.Weights = append(p.Weights, float32(sum))
			}
		}
	}
	return p
}
