package mlp

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/entropy"
)

// assess returns the share of rows classified rightly, and the mean confidence.
func assess(r *Runner, data Data) (accuracy, confidence float64) {
	p := make([]float32, data.rows()*data.Outputs)
	r.Probabilities(p, data.X)
	for i, class := range data.Y {
		row := p[i*data.Outputs:][:data.Outputs]
		if argmax(row) == class {
			accuracy++
		}
		confidence += float64(slices.Max(row))
	}
	return accuracy / float64(data.rows()), confidence / float64(data.rows())
}

// quadrants has classes that no line separates.
func quadrants(seed uint64, rows int) Data {
	d := Data{X: noise(seed, 2*rows), Width: 2, Outputs: 2, Y: make([]int, rows)}
	for i := range d.Y {
		if d.X[2*i]*d.X[2*i+1] > 0 {
			d.Y[i] = 1
		}
	}
	return d
}

func TestOnlyANonlinearNetworkLearnsQuadrants(t *testing.T) {
	for _, spec := range everySpec {
		network, _ := mustTrain(t, quadrants(1, 400), Options{
			Hidden: []int{16}, Activation: spec.Activation, Alpha: spec.Alpha, Rate: 0.05, Epochs: 25, Anneal: true,
		})
		if accuracy, _ := assess(network.NewRunner(), quadrants(2, 500)); (accuracy > 0.9) == (spec.Alpha == 1) {
			t.Errorf("%v: accuracy %.3f", spec, accuracy)
		}
	}
}

func TestEveryLossGivesCalibratedProbabilities(t *testing.T) {
	for loss := range losses {
		network, _ := mustTrain(t, blobs(1, 1500, 6, 4, 0.9), Options{Hidden: []int{8}, Loss: loss, Rate: 0.01, Epochs: 8})
		if accuracy, confidence := assess(network.NewRunner(), blobs(2, 2000, 6, 4, 0.9)); accuracy < 0.7 || math.Abs(accuracy-confidence) > 0.04 {
			t.Errorf("%s: accuracy %.3f with confidence %.3f", loss, accuracy, confidence)
		}
	}
}

func TestRegression(t *testing.T) {
	data := Data{X: noise(1, 300), Width: 1, Outputs: 1}
	for _, x := range data.X {
		data.Targets = append(data.Targets, 3*max(x, -x)-5)
	}
	network, _ := mustTrain(t, data, Options{Hidden: []int{8}, Rate: 0.05, Epochs: 40, Anneal: true})
	y := make([]float32, 3)
	network.NewRunner().Probabilities(y, []float32{-1, 0.5, 2})
	near(t, "outputs", y, []float32{-2, -3.5, 1}, 0.1)
}

func TestASeedGivesOneNetworkOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	data, validation := blobs(1, maxChunk+45, 70, 3, 0.2), blobs(2, 30, 70, 3, 0.2)
	for _, batch := range []int{203, math.MaxInt} {
		opts := Options{Hidden: []int{150, 37}, Batch: batch, Epochs: 2, Validation: &validation, Threads: 1}
		want, wantReport := mustTrain(t, data, opts)
		for opts.Threads = 2; opts.Threads <= 3; opts.Threads++ {
			filled := opts.withDefaults(data)
			probe := newTrainer(&data, &filled)
			if probe.team.Stop(); probe.team.Size() != opts.Threads {
				t.Fatalf("the network is too small for %d threads", opts.Threads)
			}
			if got, report := mustTrain(t, data, opts); !reflect.DeepEqual(got.Layers(), want.Layers()) || !reflect.DeepEqual(report, wantReport) {
				t.Errorf("batch %d differs on %d threads", batch, opts.Threads)
			}
		}
		opts.Seed++
		if other, _ := mustTrain(t, data, opts); reflect.DeepEqual(other.Layers(), want.Layers()) {
			t.Error("the seed made no difference")
		}
	}
}

func TestEarlyStoppingKeepsTheBestEpoch(t *testing.T) {
	data, validation := blobs(1, 60, 30, 2, 0.2), blobs(2, 100, 30, 2, 0.2)
	network, report := mustTrain(t, data, Options{Hidden: []int{20}, Rate: 0.01, Validation: &validation, Patience: 3})
	if len(report.Epochs) != report.Kept+3 {
		t.Fatalf("kept epoch %d of %d", report.Kept, len(report.Epochs))
	}
	best := report.Epochs[report.Kept-1].Validation
	if slices.ContainsFunc(report.Epochs, func(e Epoch) bool { return e.Validation.Loss < best.Loss }) {
		t.Error("a better epoch was dropped")
	}
	accuracy, _ := assess(network.NewRunner(), validation)
	loss := naiveObjective(network.Layers(), network.Spec(), validation, Options{Loss: CrossEntropy})
	near(t, "validation", []float64{best.Loss, best.Accuracy}, []float64{loss, accuracy}, 1e-5)
}

func TestFrozenLayersUnderANewHead(t *testing.T) {
	start := randomNetwork(t, everySpec[1], 6, 20, 12, 2)
	before := start.Layers()
	network, _ := mustTrain(t, blobs(1, 200, 6, 4, 3), Options{Start: start, NewHead: true, Frozen: 1, Rate: 0.01, Epochs: 15})
	after := network.Layers()
	if !reflect.DeepEqual(after[0], before[0]) || reflect.DeepEqual(after[1], before[1]) || !reflect.DeepEqual(start.Layers(), before) {
		t.Error("the wrong layers changed")
	}
	if accuracy, _ := assess(network.NewRunner(), blobs(2, 200, 6, 4, 3)); accuracy < 0.95 || network.Spec() != start.Spec() {
		t.Errorf("accuracy %.3f with %v", accuracy, network.Spec())
	}
}

func TestWeightsAreShownFromStartToEnd(t *testing.T) {
	start, shown := randomNetwork(t, everySpec[0], 6, 5, 2), map[int]*Network{}
	end, _ := mustTrain(t, blobs(1, 20, 6, 2, 1), Options{Start: start, Epochs: 2, OnWeights: func(n int, at *Network) { shown[n] = at }})
	if len(shown) != 3 || !reflect.DeepEqual(shown[0].Layers(), start.Layers()) || !reflect.DeepEqual(shown[2].Layers(), end.Layers()) {
		t.Errorf("the %d networks shown do not run from the start to the end", len(shown))
	}
}

func TestFirstWeights(t *testing.T) {
	for init, want := range map[Init]float64{Glorot: math.Sqrt(2.0 / 150), FanIn: math.Sqrt(1.0 / 300), SmallNormal: 0.01} {
		network, _ := mustTrain(t, blobs(1, 4, 100, 2, 1), Options{Hidden: []int{50}, Init: init, Rate: 1e-9, Epochs: 1})
		var squares float64
		for _, w := range network.Layers()[0].Weights {
			squares += float64(w * w)
		}
		near(t, string(init), []float64{math.Sqrt(squares / 5000)}, []float64{want}, want/30)
	}
}

func TestAnEpochsEntropyIsTheMeanOverItsRows(t *testing.T) {
	for rows, tolerance := range map[int]float64{101: 1e-3, 2*entropyRows + 1: 0.03} {
		data := blobs(1, rows, 5, 2, 1)
		network, report := mustTrain(t, data, Options{Hidden: []int{40, 9}, Rate: 1e-9, Epochs: 1})
		runner, want := network.NewRunner(), make([]float64, 2)
		for row := range slices.Chunk(data.X, 5) {
			runner.Scores(make([]float32, 2), row)
			for j, outputs := range runner.Layers() {
				want[j] += float64(entropy.Of(outputs)) / float64(rows)
			}
		}
		near(t, "entropy", report.Epochs[0].Entropy, want, tolerance)
	}
}

func TestDivergenceIsAnError(t *testing.T) {
	for _, opts := range []Options{
		{Loss: MSE, Optimizer: SGD, Rate: 10},
		{Loss: Hinge, Optimizer: SGD, Rate: 1e6},
		{Loss: CrossEntropy, Optimizer: Adam, Rate: 1e4},
		{Loss: CrossEntropy, Optimizer: SGD, Rate: 1e30, Epochs: 1, Batch: math.MaxInt},
	} {
		opts.Hidden = []int{16, 16}
		network, _, err := Train(t.Context(), blobs(1, 100, 5, 3, 1), opts)
		mustFail(t, err, "lower the learning rate")
		if network != nil || !errors.Is(err, ErrDiverged) {
			t.Errorf("%+v gave %v", opts, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, report, err := Train(ctx, blobs(1, 50, 5, 3, 1), Options{OnEpoch: func(Epoch) { cancel() }})
	if !errors.Is(err, context.Canceled) || len(report.Epochs) != 1 {
		t.Errorf("%v after %d epochs", err, len(report.Epochs))
	}
}

func TestBadTrainingIsRefused(t *testing.T) {
	start := randomNetwork(t, everySpec[0], 2, 4, 3)
	for want, spoil := range map[string]func(*Data, *Options){
		"no rows":                   func(d *Data, _ *Options) { d.X = nil },
		"feature 2 of row 3 is NaN": func(d *Data, _ *Options) { d.X[5] = float32(math.NaN()) },
		"one class only":            func(d *Data, _ *Options) { clear(d.Y) },
		"row 1 has class -1":        func(d *Data, _ *Options) { d.Y[0] = -1 },
		"3 labels for 6 rows":       func(d *Data, _ *Options) { d.Y = d.Y[:3] },
		"layer 2 has 0 units":       func(_ *Data, o *Options) { o.Hidden = []int{4, 0} },
		"smaller hidden layers":     func(_ *Data, o *Options) { o.Hidden = []int{math.MaxInt, math.MaxInt} },
		`loss "l1"`:                 func(_ *Data, o *Options) { o.Loss = "l1" },
		`optimizer "lbfgs"`:         func(_ *Data, o *Options) { o.Optimizer = "lbfgs" },
		"learning rate is NaN":      func(_ *Data, o *Options) { o.Rate = math.NaN() },
		"L2 penalty is -1":          func(_ *Data, o *Options) { o.L2 = -1 },
		"not of adam":               func(_ *Data, o *Options) { o.Momentum = 0.9 },
		"cannot be negative":        func(_ *Data, o *Options) { o.Batch = -1 },
		"class 1 has weight 0":      func(_ *Data, o *Options) { o.ClassWeights = []float64{1, 0} },
		"needs validation data":     func(_ *Data, o *Options) { o.Patience = 1 },
		"differ in shape":           func(_ *Data, o *Options) { o.Validation = &Data{Width: 3} },
		"give it a new head":        func(_ *Data, o *Options) { o.Start = start },
		"cannot freeze 2":           func(_ *Data, o *Options) { o.Start, o.Frozen = start, 2 },
	} {
		data, opts := blobs(1, 6, 2, 2, 1), Options{}
		spoil(&data, &opts)
		_, _, err := Train(t.Context(), data, opts)
		mustFail(t, err, want)
	}
}
