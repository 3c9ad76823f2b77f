package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	arrays "github.com/spindle-eeg/spindle/device/table"
)

// A problem is standardised rows to train on, and others to test on.
type problem struct {
	train, test *dataset.Table
	classes     int
}

func (b *bench) seizurePath() string {
	return filepath.Join(b.data, "uci-seizure", "epileptic_seizure_recognition.csv")
}

// seizure returns the raw rows of the UCI seizure set as seizure, between
// seizures and healthy.
func (b *bench) seizure() (problem, error) {
	return b.readProblem(b.seizurePath(), 9200, func(label int) int { return label / 2 })
}

// images returns the first rows of an MNIST-like set, and 10,000 more.
func (b *bench) images(folder string) (problem, error) {
	return b.readProblem(filepath.Join(folder, "train-images-idx3-ubyte.gz"), 40_200, func(label int) int { return label })
}

func (b *bench) readProblem(path string, trainRows int, class func(label int) int) (problem, error) {
	file, err := files.Load(b.ctx, []string{path}, files.Options{})
	if err != nil {
		return problem{}, err
	}
	m := file.Matrix
	if m == nil || m.Classes == nil || m.Rows() < trainRows+batchRows {
		return problem{}, fmt.Errorf("%s has too few labelled rows", path)
	}
	y := make([]int, min(m.Rows(), trainRows+10_000))
	for i := range y {
		label, err := strconv.Atoi(m.LabelAt(i))
		if err != nil {
			return problem{}, err
		}
		y[i] = class(label)
	}
	x, cut := m.X[:len(y)*m.Width], trainRows*m.Width
	scaler, err := features.Fit(features.Raw, features.Rows{X: x[:cut], Width: m.Width})
	if err != nil {
		return problem{}, err
	}
	scaler.Limit = 0 // As scikit-learn's StandardScaler.
	scaler.NewMapper().Map(x, x)
	return problem{
		train:   &dataset.Table{Width: m.Width, X: x[:cut], Y: y[:trainRows]},
		test:    &dataset.Table{Width: m.Width, X: x[cut:], Y: y[trainRows:]},
		classes: slices.Max(y) + 1,
	}, nil
}

// shareProblem saves a problem as train_x, train_y, test_x and test_y.
func (b *bench) shareProblem(p problem) (err error) {
	for name, t := range map[string]*dataset.Table{"train": p.train, "test": p.test} {
		y := make([]float32, t.Rows())
		for i, class := range t.Y {
			y[i] = float32(class)
		}
		err = errors.Join(err, b.share(name+"_x", t.X, t.Width), b.share(name+"_y", y, 1))
	}
	return err
}

// saveLIBSVM writes rows in LIBSVM's format, and returns the path.
func (b *bench) saveLIBSVM(name string, t *dataset.Table) (string, error) {
	m := &arrays.Matrix{Table: *t}
	for class := range slices.Max(t.Y) + 1 {
		m.Classes = append(m.Classes, strconv.Itoa(class))
	}
	return b.path(name), b.save(name, func(w io.Writer) error { return m.Write(w, arrays.LIBSVM) })
}

func (b *bench) save(name string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(b.path(name), content.Bytes(), 0o600)
}

// accuracy returns the percentage of rows that r labels rightly.
func accuracy(r runner, t *dataset.Table, classes int) float64 {
	probabilities, right := make([]float32, t.Rows()*classes), 0
	r.Probabilities(probabilities, t.X)
	for row, class := range t.Y {
		if p := probabilities[row*classes:][:classes]; slices.Index(p, slices.Max(p)) == class {
			right++
		}
	}
	return 100 * float64(right) / float64(t.Rows())
}

// clouds returns three normal classes, which overlap alike at any width.
func clouds(rows, width int) *dataset.Table {
	random, t := rand.New(rand.NewPCG(1, 1)), &dataset.Table{Width: width}
	offset := 4 / math.Sqrt(float64(width))
	for row := range rows {
		t.Y = append(t.Y, row%3)
		for k := range width {
			v := random.NormFloat64()
			if k%3 == row%3 {
				v += offset
			}
			t.X = append(t.X, float32(v))
		}
	}
	return t
}

// recordings describes the files that match a pattern, as one class up to a time.
func (b *bench) recordings(pattern string, opts files.Options, class int, end float64) ([]dataset.Recording, error) {
	paths, err := b.glob(pattern)
	if err != nil {
		return nil, err
	}
	var all []dataset.Recording
	for _, path := range paths {
		source, err := files.Open(path, opts)
		if err != nil {
			return nil, err
		}
		all = append(all, dataset.Recording{
			Name: path, Group: path, Layout: source.Info().Layout(), Spans: []dataset.Span{{End: end, Class: class}},
			Play: func(ctx context.Context, yield func(dataset.Chunk) error) error {
				return play(ctx, path, opts, func(block *device.Block) error { return yield(block.Chunk()) })
			},
		})
		source.Close()
	}
	return all, nil
}

func (b *bench) glob(pattern string) ([]string, error) {
	pattern, err := filepath.Abs(filepath.Join(b.data, pattern))
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		return nil, errors.Join(err, fmt.Errorf("no file matches %s", pattern))
	}
	return paths, nil
}

func play(ctx context.Context, path string, opts files.Options, yield func(*device.Block) error) error {
	source, err := files.Open(path, opts)
	if err != nil {
		return err
	}
	defer source.Close()
	return device.Play(ctx, source, yield)
}

// bonn returns the Bonn recordings as healthy, between seizures and seizure.
// They are parsed once and kept, as the command keeps text files.
func (b *bench) bonn() (*dataset.Set, error) {
	set := &dataset.Set{Classes: []string{"healthy", "interictal", "seizure"}}
	for class, folders := range []string{"[ZO]", "[NF]", "S"} {
		recordings, err := b.recordings("bonn/"+folders+"/*", files.Options{Rate: 173.61}, class, math.Inf(1))
		if err != nil {
			return nil, err
		}
		set.Recordings = append(set.Recordings, recordings...)
	}
	for i := range set.Recordings {
		var whole dataset.Chunk
		if err := set.Recordings[i].Play(b.ctx, func(c dataset.Chunk) error {
			whole.Samples = append(whole.Samples, c.Samples...)
			return nil
		}); err != nil {
			return nil, err
		}
		set.Recordings[i].Play = func(_ context.Context, yield func(dataset.Chunk) error) error { return yield(whole) }
	}
	return set, nil
}
