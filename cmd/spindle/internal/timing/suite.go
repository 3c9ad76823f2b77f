package timing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/spindle-eeg/spindle/cmd/internal/cold"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A Figure is one timing of the suite.
type Figure struct {
	Work        string  `json:"work"`
	Nanoseconds float64 `json:"ns"`
	// Per names what the time is for.
	Per string `json:"per"`
	// Cold is set for work that is also timed with empty caches.
	Cold *cold.Latency `json:"cold,omitempty"`
}

// A Suite is the timings of the shapes in docs/performance.md.
type Suite struct {
	// Latency is that of the 178-82-3 network.
	Latency
	Figures []Figure `json:"figures"`
}

// RunSuite times the usual shapes, and tells progress as it goes.
func RunSuite(ctx context.Context, progress func(done, total int)) (*Suite, error) {
	s := &Suite{}
	steps := []func() error{
		func() (err error) { s.Latency, err = s.network(ctx, []int{178, 82, 3}, 9200, 32); return err },
		func() error { _, err := s.network(ctx, []int{784, 256, 128, 128, 128, 32, 10}, 2560, 64); return err },
		func() error { return s.machines(ctx) },
		s.manyVectors,
		func() error { return s.signal(ctx, 8) },
		func() error { return s.signal(ctx, 64) },
	}
	for i, step := range steps {
		progress(i, len(steps))
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s, ctx.Err()
}

func (s *Suite) add(work string, nanoseconds float64, per string) {
	s.Figures = append(s.Figures, Figure{Work: work, Nanoseconds: nanoseconds, Per: per})
}

func (s *Suite) classify(name string, classifier model.Classifier) Latency {
	latency := Classify(wrap(classifier), nil)
	s.add(name+", one window", latency.Single, "window")
	s.add(fmt.Sprintf("%s, %d at a time", name, BatchRows), latency.Batch, "window")
	return latency
}

func (s *Suite) network(ctx context.Context, widths []int, rows, batch int) (Latency, error) {
	const epochs = 3
	name := "MLP " + strconv.Itoa(widths[0])
	for _, width := range widths[1:] {
		name += "-" + strconv.Itoa(width)
	}
	network, took, err := fitNetwork(ctx, widths, rows, mlp.Options{Epochs: epochs, Batch: batch})
	if err != nil {
		return Latency{}, err
	}
	s.add(fmt.Sprintf("Train %s, %d rows, batch %d", name, rows, batch), float64(took), "epoch")
	single := len(s.Figures)
	latency := s.classify(name, network)
	s.Figures[single].Cold = new(ClassifyCold(wrap(network)))
	return latency, nil
}

// fitNetwork also returns the median time of an epoch.
func fitNetwork(ctx context.Context, widths []int, rows int, opts mlp.Options) (*mlp.Network, time.Duration, error) {
	classes := widths[len(widths)-1]
	table := overlappingClasses(rows, widths[0], classes)
	opts.Hidden, opts.Threads = widths[1:len(widths)-1], 1
	var times []time.Duration
	last := time.Now()
	opts.OnEpoch = func(mlp.Epoch) { times, last = append(times, time.Since(last)), time.Now() }
	network, _, err := mlp.Train(ctx, mlp.Data{X: table.X, Width: table.Width, Outputs: classes, Y: table.Y}, opts)
	if err != nil {
		return nil, 0, err
	}
	slices.Sort(times)
	return network, times[len(times)/2], nil
}

func (s *Suite) machines(ctx context.Context) error {
	const rows, width = 2000, 178
	table, opts := overlappingClasses(rows, width, 3), svm.Options{Threads: 1}
	start := time.Now()
	linear, _, err := svm.TrainLinear(ctx, table, opts)
	if err != nil {
		return err
	}
	middle := time.Now()
	if _, _, err := svm.TrainRBF(ctx, table, opts); err != nil {
		return err
	}
	shape := fmt.Sprintf(" SVM, %d rows of %d", rows, width)
	s.add("Train RBF"+shape, float64(time.Since(middle)), "fit")
	s.add("Train linear"+shape, float64(middle.Sub(start)), "fit")
	s.classify("Linear SVM 178-3", linear)
	return nil
}

func (s *Suite) manyVectors() error {
	const each, width = 1800, 178
	machine, err := svm.NewRBF(svm.RBFParams{Inputs: width, Vectors: noise(3*each*width, 1), Expansion: svm.Expansion{
		Gamma: 1.0 / width, Counts: []int{each, each, each}, Coefficients: noise(2*3*each, 1),
		Rho: make([]float32, 3), Calibration: svm.Uncalibrated(3),
	}})
	if err != nil {
		return err
	}
	s.classify(fmt.Sprintf("RBF SVM, %d vectors of %d", 3*each, width), machine)
	return nil
}

func (s *Suite) signal(ctx context.Context, channels int) error {
	spec := pipeline.Spec{Features: features.EEG}.WithDefaults(dataset.Layout{Rate: 250, Channels: channels}, 0)
	network, _, err := fitNetwork(ctx, []int{spec.Width(), 64, 2}, 64, mlp.Options{Epochs: 1})
	if err != nil {
		return err
	}
	m := wrap(network)
	m.Pipeline = &spec
	nanoseconds, live, err := Decide(m)
	s.Figures = append(s.Figures, Figure{fmt.Sprintf("Samples to decision, %d channels at 250 Hz", channels), nanoseconds, "window", &live})
	return err
}

// overlappingClasses generates rows whose classes can be learnt, but not perfectly.
func overlappingClasses(rows, width, classes int) *dataset.Table {
	table := &dataset.Table{Width: width, X: noise(rows*width, 1), Y: make([]int, rows)}
	centres := noise(classes*width, 2/math.Sqrt(float64(width)))
	for i := range table.Y {
		table.Y[i] = i % classes
		for j, shift := range centres[table.Y[i]*width:][:width] {
			table.Row(i)[j] += shift
		}
	}
	return table
}

// wrap makes a model of a classifier, with a scaler that changes nothing.
func wrap(classifier model.Classifier) *model.Model {
	m := &model.Model{Classifier: classifier, Transform: features.Identity(classifier.Inputs())}
	for class := range classifier.Outputs() {
		m.Classes = append(m.Classes, strconv.Itoa(class))
	}
	return m
}
