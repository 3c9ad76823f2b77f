package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/testenv"
)

// blobs returns overlapping normal classes. Their centres do not depend on the
// seed, so two seeds give a training and a test set.
func blobs(seed uint64, rows, width, classes int, spread float64) *dataset.Table {
	centres, random := rand.New(rand.NewPCG(0, 1)), rand.New(rand.NewPCG(seed, 2))
	centre := make([]float64, classes*width)
	for i := range centre {
		centre[i] = centres.NormFloat64() * spread / math.Sqrt(float64(width))
	}
	t := &dataset.Table{Width: width}
	for range rows {
		class := random.IntN(classes)
		t.Y = append(t.Y, class)
		for _, c := range centre[class*width:][:width] {
			t.X = append(t.X, float32(c+random.NormFloat64()))
		}
	}
	return t
}

type model interface {
	Inputs() int
	Outputs() int
	NewRunner() *Runner
}

type trainer func(context.Context, *dataset.Table, Options) (model, Report, error)

var trainers = map[string]trainer{
	"rbf": func(ctx context.Context, d *dataset.Table, o Options) (model, Report, error) {
		return TrainRBF(ctx, d, o)
	},
	"linear": func(ctx context.Context, d *dataset.Table, o Options) (model, Report, error) {
		return TrainLinear(ctx, d, o)
	},
	"hinge": func(ctx context.Context, d *dataset.Table, o Options) (model, Report, error) {
		o.Loss = Hinge
		return TrainLinear(ctx, d, o)
	},
}

// eachTrainer runs a subtest for each kind of model.
func eachTrainer(t *testing.T, f func(*testing.T, trainer)) {
	for name, train := range trainers {
		t.Run(name, func(t *testing.T) { f(t, train) })
	}
}

func mustTrain[M any](t testing.TB, train func(context.Context, *dataset.Table, Options) (M, Report, error), data *dataset.Table, opts Options) (M, Report) {
	t.Helper()
	m, report, err := train(t.Context(), data, opts)
	if err != nil || !report.Converged {
		t.Fatalf("training gave %+v, %v", report, err)
	}
	return m, report
}

func probabilities(m model, x []float32) []float32 {
	p := make([]float32, len(x)/m.Inputs()*m.Outputs())
	m.NewRunner().Probabilities(p, x)
	return p
}

func labels(m model, x []float32) (labels []int) {
	for p := range slices.Chunk(probabilities(m, x), m.Outputs()) {
		labels = append(labels, slices.Index(p, slices.Max(p)))
	}
	return labels
}

func agreement(a, b []int) float64 {
	same := 0
	for i := range a {
		if a[i] == b[i] {
			same++
		}
	}
	return float64(same) / float64(len(a))
}

// calibrationError returns the expected calibration error, in ten bins, and by
// how much the mean confidence exceeds the accuracy.
func calibrationError(m model, data *dataset.Table) (ece, excess float64) {
	var bins [11]float64
	row := 0
	for p := range slices.Chunk(probabilities(m, data.X), m.Outputs()) {
		confidence := slices.Max(p)
		bins[int(confidence*10)] += float64(confidence)
		if p[data.Y[row]] == confidence {
			bins[int(confidence*10)]--
		}
		row++
	}
	for _, b := range bins {
		ece, excess = ece+math.Abs(b)/float64(row), excess+b/float64(row)
	}
	return ece, excess
}

// bonnFeatures returns the EEG features of the Bonn recordings' windows, in three
// classes, grouped by recording.
func bonnFeatures(t testing.TB) *dataset.Table {
	const window = 178
	extractor, err := features.NewExtractor(features.EEG, features.Shape{Rate: 173.61, Channels: 1, Window: window}, nil)
	if err != nil {
		t.Fatal(err)
	}
	table := &dataset.Table{Width: extractor.Width()}
	row := make([]float32, table.Width)
	for set, folder := range []string{"Z", "O", "N", "F", "S"} {
		files, err := os.ReadDir(testenv.Data(t, "bonn", folder))
		if err != nil {
			t.Fatal(err)
		}
		for i, file := range files {
			var samples []float32
			for s := range strings.FieldsSeq(testenv.ReadText(t, testenv.Data(t, "bonn", folder, file.Name()))) {
				samples = append(samples, float32(parse(t, s)))
			}
			for ; len(samples) >= window; samples = samples[window:] {
				extractor.Extract(row, samples[:window])
				table.X, table.Y, table.Groups = append(table.X, row...), append(table.Y, set/2), append(table.Groups, set*len(files)+i)
			}
		}
	}
	transform, err := features.Fit(features.EEG, features.Rows{X: table.X, Width: table.Width})
	if err != nil {
		t.Fatal(err)
	}
	transform.NewMapper().Map(table.X, table.X)
	return table
}

func parse(t testing.TB, s string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// split deals the groups into five folds, and returns four of them and the other.
func split(data *dataset.Table, fold int) (train, test *dataset.Table) {
	train, test = &dataset.Table{Width: data.Width}, &dataset.Table{Width: data.Width}
	for row, group := range data.Groups {
		side := train
		if group%5 == fold {
			side = test
		}
		side.X, side.Y, side.Groups = append(side.X, data.Row(row)...), append(side.Y, data.Y[row]), append(side.Groups, group)
	}
	return train, test
}
