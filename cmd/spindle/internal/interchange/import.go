package interchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/device/files"
)

// Options supply what a file does not say.
type Options struct {
	// Like, if set, is the model whose features the imported one was trained on.
	// It gives the pipeline and the class names.
	Like *model.Model
	// Scaled says whether those features were scaled. By default they were for
	// LIBSVM without a Range, and otherwise not.
	Scaled *bool
	// Range is the path of svm-scale's file, for a LIBSVM model.
	Range string
	// Inputs is the number of features of a LIBSVM model, if more than it mentions.
	Inputs int
	// Classes names ONNX's outputs in order, or LIBSVM's labels from the lowest.
	Classes []string
	// Target names a regression's value.
	Target string
	// TwoClasses says that an ONNX network's lone score is a logit, if nothing
	// else says what it is.
	TwoClasses bool
	// Note is told of what was assumed.
	Note func(format string, args ...any)
}

// An Imported is a model from another program's file.
type Imported struct {
	*model.Model
	// Undecided is set if it is a regression only because nothing said that its
	// lone score is a logit.
	Undecided bool
	// order lists the outputs in the order in which --classes names them.
	order []int
	// named is set if the file named its classes, and numbered if they are still
	// just the numbers of its outputs.
	named, numbered bool
}

// Import reads a model, which has no baseline.
func Import(format Format, path string, opts Options) (Imported, error) {
	read := readONNX
	if format == LIBSVM {
		read = readLIBSVM
	}
	a, err := read(path, opts)
	if err == nil {
		err = a.complete(format, opts)
	}
	if err != nil {
		return Imported{}, fmt.Errorf("cannot import %s: %w", path, err)
	}
	return a, nil
}

// open refuses at once what is no file, or is larger than any model.
func open(path string, limit int64) (*os.File, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is over the limit of %d MB", path, limit>>20)
	}
	return os.Open(path)
}

func readAll(path string) ([]byte, error) {
	file, err := open(path, onnx.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func readONNX(path string, opts Options) (Imported, error) {
	file, err := readAll(path)
	if err != nil {
		return Imported{}, err
	}
	// A root keeps the file from naming weights outside its own folder.
	var beside fs.FS
	if folder, err := os.OpenRoot(filepath.Dir(path)); err == nil {
		defer folder.Close()
		beside = folder.FS()
	}
	how := onnx.Options{Beside: beside, TwoClasses: opts.TwoClasses || opts.Classes != nil}
	if like := opts.Like; like != nil {
		how.TwoClasses = how.TwoClasses || like.Target == "" && opts.Target == ""
		if how.Columns, err = featureNames(like); err != nil {
			return Imported{}, err
		}
	}
	imported, err := onnx.Import(file, how)
	if imported.Logits && err == nil {
		opts.Note("the network ends in plain scores, which are taken for logits")
	}
	if imported.Uncalibrated && err == nil {
		opts.Note("the SVM was trained without probability=True, so its labels are exact and its probabilities only a guide")
	}
	undecided := imported.LoneScore && !how.TwoClasses && opts.Like == nil && opts.Target == ""
	return Imported{Model: imported.Model, Undecided: undecided, named: imported.Named, numbered: !imported.Named}, err
}

// featureNames is nil for a model of a table that had no header.
func featureNames(m *model.Model) ([]string, error) {
	if m.Pipeline == nil {
		return m.Columns, nil
	}
	extractor, err := m.Pipeline.NewExtractor()
	if err != nil {
		return nil, err
	}
	return extractor.Names(m.Channels()), nil
}

// maxText allows a LIBSVM file four bytes for each that its weights may take.
const maxText int64 = 4 * onnx.MaxBytes

func readLIBSVM(path string, opts Options) (Imported, error) {
	text, err := open(path, maxText)
	if err != nil {
		return Imported{}, err
	}
	defer text.Close()
	sum := crc32.NewIEEE()
	file, err := libsvm.Read(io.TeeReader(text, sum))
	if err != nil {
		return Imported{}, err
	}
	if file.Labels != nil && file.Coupling == svm.Votes {
		opts.Note("the model was trained without -b 1, so its labels are exact and its probabilities only a guide")
	}
	a := Imported{Model: &model.Model{Classes: file.Labels}}
	if file.Labels == nil {
		a.Target = onnx.DefaultTarget
	}
	if err := a.readCompanion(file, path, sum.Sum32(), opts); err != nil {
		return Imported{}, err
	}
	if a.Transform == nil {
		if a.Transform, err = readScaler(file, path, opts); err != nil {
			return Imported{}, err
		}
	}
	a.Classifier, err = file.Classifier(a.Transform.Width())
	return a, err
}

// readCompanion takes what an export left beside the file. Even if the options give
// the rest, it says how the model chooses its label.
func (a *Imported) readCompanion(file *libsvm.File, path string, checksum uint32, opts Options) error {
	path, _ = Beside(path)
	text, err := readAll(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var c companion
	belongs := json.Unmarshal(text, &c) == nil && c.Checksum == checksum
	if belongs {
		file.Coupling = c.Coupling
	}
	if opts.Like != nil || opts.Range != "" {
		return nil
	} else if !belongs {
		return fmt.Errorf("%s was not exported with this model; remove it, or give --like or --range", path)
	}
	opts.Note("the scaler, the class names and any pipeline come from %s", path)
	a.Model = c.Model(&features.Transform{Mean: c.Mean, Scale: c.Scale, Limit: c.Limit, Fill: c.Fill, Projection: c.Projection}, nil)
	a.named = true
	return nil
}

// readScaler returns a LIBSVM model's own scaler, which may be one that does nothing.
func readScaler(file *libsvm.File, path string, opts Options) (*features.Transform, error) {
	inputs := file.Inputs
	// A file leaves out zeros, so it need not mention last features that never vary.
	if like := opts.Like; like != nil && inputs < like.Width() &&
		!slices.ContainsFunc(like.Transform.Scale[inputs:], func(scale float32) bool { return scale != 0 }) {
		inputs = like.Width()
	}
	inputs = cmp.Or(opts.Inputs, inputs)
	if opts.Range == "" {
		for _, stem := range []string{path, strings.TrimSuffix(path, filepath.Ext(path))} {
			_, unused := Beside(stem)
			if _, err := os.Stat(unused); err == nil && opts.Like == nil {
				opts.Note("warning: %s is not used without --range, so the model takes features that are already scaled", unused)
			}
		}
		return features.Identity(inputs), nil
	}
	text, err := open(opts.Range, maxText)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	scaler, err := libsvm.ReadRange(text, inputs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Range, err)
	}
	file.Rescale(scaler)
	return scaler.Transform, nil
}

// complete adds what the options supply.
func (a *Imported) complete(format Format, opts Options) error {
	labels := slices.Clone(a.Classes)
	if format == LIBSVM && !a.named {
		slices.SortFunc(labels, files.CompareLabels)
	}
	for _, label := range labels {
		a.order = append(a.order, slices.Index(a.Classes, label))
	}
	if opts.Like != nil {
		if err := a.adopt(opts.Like, *cmp.Or(opts.Scaled, new(format == LIBSVM && opts.Range == ""))); err != nil {
			return err
		}
	}
	switch {
	case a.Target != "" && opts.Classes != nil:
		return errors.New("it is a regression, so --classes does not apply")
	case a.Target == "" && opts.Target != "":
		return errors.New("it is a classifier, so --target does not apply")
	case opts.Target != "":
		a.Target = opts.Target
	case a.Target != "" && opts.Like != nil && !a.named:
		a.Target = cmp.Or(opts.Like.Target, a.Target)
	case opts.Classes != nil && len(opts.Classes) != len(a.Classes):
		return fmt.Errorf("it has %d classes, %q, and --classes names %d", len(a.Classes), a.Classes, len(opts.Classes))
	case opts.Classes != nil && format == LIBSVM && !a.named:
		a.rename(labels, opts.Classes)
	case opts.Classes != nil:
		a.Classes, a.named, a.numbered = opts.Classes, false, false
	case opts.Like != nil && format == LIBSVM:
		a.rename(libsvm.Labels(opts.Like.Classes), opts.Like.Classes)
	case opts.Like != nil && !a.named && len(a.Classes) == len(opts.Like.Classes):
		a.Classes, a.numbered = opts.Like.Classes, false
		opts.Note("the file names no classes, so its outputs are taken to be %q; --classes says otherwise", a.Classes)
	}
	return cmp.Or(a.Validate(), model.CheckClasses(a.Classes))
}

// rename gives labels their names, if all of the model's classes are among them.
func (a *Imported) rename(labels, names []string) {
	var renamed []string
	for _, class := range a.Classes {
		i := slices.Index(labels, class)
		if i < 0 {
			return
		}
		renamed = append(renamed, names[i])
	}
	a.Classes = renamed
}

// adopt puts another model's pipeline in front, and its scaler if the features were scaled.
func (a *Imported) adopt(like *model.Model, scaled bool) error {
	if a.Width() != like.Width() {
		return fmt.Errorf("it takes %d features, and the model given with --like makes %d", a.Width(), like.Width())
	}
	a.Pipeline, a.Columns = like.Pipeline, like.Columns
	if !scaled {
		return nil
	}
	if !reflect.DeepEqual(a.Transform, features.Identity(a.Width())) {
		return errors.New("it has a scaler of its own, and a model has room for one; train it on spindle features --no-scaled")
	}
	a.Transform = like.Transform
	return nil
}
