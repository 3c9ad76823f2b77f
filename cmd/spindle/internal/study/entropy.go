package study

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/entropy"
	"github.com/spindle-eeg/spindle/core/mlp"
)

var entropyStudy = Study{
	Name: "entropy", title: "The entropy of hidden layers", paper: alphaPaper, run: runEntropy,
	defaults: Settings{Alphas: []float64{0, 0.1, 0.4, 1}, Repeats: 3, Epochs: 8, Rows: 60000, Rate: 0.001},
	quick:    Settings{Alphas: []float64{0, 0.4}, Repeats: 2, Epochs: 3, Rows: 600},
	full:     Settings{Alphas: []float64{0, 0.1, 0.2, 0.3, 0.4}, Epochs: 100},
}

// The hidden layers of Figures 5, 6 and 7. The last two are cut to each depth.
var (
	alphaHidden    = []int{256, 128, 128, 128, 32}
	evenHidden     = []int{246, 246, 246, 246, 246}
	taperingHidden = []int{458, 229, 114, 57, 28}
)

const (
	depthAlpha = 0.1
	leastDepth = 2
	// probeRows is the most held-out rows on which KL divergence is taken.
	probeRows = 512
)

type entropyFindings struct {
	Summary
	Sets []entropySet `json:"sets"`
}

type entropySet struct {
	Data     string    `json:"data"`
	ByAlpha  []profile `json:"by_alpha"`
	Even     []profile `json:"even_by_depth"`
	Tapering []profile `json:"tapering_by_depth"`
}

// A profile follows one network through its epochs, as the mean of its repeats.
type profile struct {
	Hidden []int   `json:"hidden"`
	Alpha  float64 `json:"alpha"`
	// Entropy and KL have a row for each layer, and a column for each epoch.
	Entropy        [][]float64 `json:"entropy"`
	KL             [][]float64 `json:"kl"`
	MeanEntropy    []float64   `json:"mean_entropy"`
	TrainingLoss   []float64   `json:"training_loss"`
	ValidationLoss []float64   `json:"validation_loss"`
	// Final is the last mean entropy, and Lowest the lowest validation loss.
	Final  estimate `json:"final_entropy"`
	Lowest estimate `json:"lowest_loss"`
	// falls holds each layer's first entropy less its last.
	falls []estimate
}

func runEntropy(ctx context.Context, r *runner) (findings, error) {
	f := &entropyFindings{}
	for _, d := range r.data {
		t, err := r.holdOutThird(d, r.Rows, standardPixels)
		if err != nil {
			return nil, err
		}
		trials := r.entropyTrials(t)
		traces, err := runAll(ctx, r, d.Name, trials)
		if err != nil {
			return nil, err
		}
		var profiles []profile
		for i := 0; i < len(trials); i += r.Repeats {
			profiles = append(profiles, newProfile(trials[i].fit, traces[i:][:r.Repeats]))
		}
		byDepth := profiles[len(r.Alphas):]
		f.Sets = append(f.Sets, entropySet{d.Name, profiles[:len(r.Alphas)], byDepth[:len(byDepth)/2], byDepth[len(byDepth)/2:]})
	}
	return f, nil
}

// entropyTrials start from the weights that the authors' two scripts do.
func (r *runner) entropyTrials(t *task) []tracedFit {
	var trials []tracedFit
	add := func(hidden []int, alpha float64, init mlp.Init) {
		for repeat := range r.Repeats {
			trials = append(trials, tracedFit{fit{
				Task: t, Hidden: hidden, Alpha: alpha, Init: init, Optimizer: mlp.Adam,
				Rate: r.Rate, Epochs: r.Epochs, Batch: paperBatch, Seed: r.seed(repeat),
			}})
		}
	}
	for _, alpha := range r.Alphas {
		add(alphaHidden, alpha, mlp.FanIn)
	}
	for _, hidden := range [][]int{evenHidden, taperingHidden} {
		for depth := leastDepth; depth <= len(hidden); depth++ {
			add(hidden[:depth], depthAlpha, mlp.SmallNormal)
		}
	}
	return trials
}

// A tracedFit also takes each layer's KL divergence from its untrained self.
type tracedFit struct{ fit }

type trace struct {
	history
	// KL has a row for each epoch, and a column for each layer.
	KL [][]float64 `json:"kl"`
}

func (f tracedFit) run(ctx context.Context) (trace, error) {
	test := f.Task.test
	var probe []float32
	for row := 0; row < len(test.Y); row += (len(test.Y)-1)/probeRows + 1 {
		probe = append(probe, test.X[row*test.Width:][:test.Width]...)
	}
	var untrained [][]float32
	var kl [][]float64
	opts := f.options()
	opts.OnWeights = func(epochs int, network *mlp.Network) {
		outputs := hiddenOutputs(network, probe)
		if epochs == 0 {
			untrained = outputs
			return
		}
		row := make([]float64, len(outputs))
		for layer := range row {
			row[layer] = divergence(outputs[layer], untrained[layer])
		}
		kl = append(kl, row)
	}
	_, report, err := mlp.Train(ctx, f.Task.train, opts)
	return trace{history{Epochs: report.Epochs}, kl}, err
}

// hiddenOutputs pools each layer's outputs over some rows. As in the paper's
// entropy, each row's are first stretched to run from 0 to 1.
func hiddenOutputs(network *mlp.Network, x []float32) [][]float32 {
	runner, scores := network.NewRunner(), make([]float32, network.Outputs())
	pooled := make([][]float32, len(network.Hidden()))
	for row := range slices.Chunk(x, network.Inputs()) {
		runner.Scores(scores, row)
		for layer, outputs := range runner.Layers() {
			low, high := slices.Min(outputs), slices.Max(outputs)
			for _, v := range outputs {
				pooled[layer] = append(pooled[layer], (v-low)/(high-low))
			}
		}
	}
	return pooled
}

// divergence is KL(p ‖ q) in nats, between histograms of values from 0 to 1.
func divergence(p, q []float32) float64 { return stat.KullbackLeibler(histogram(p), histogram(q)) }

// histogram gives every bin half a count to start with, so that no divergence is
// infinite. NaN, from a layer whose outputs are all equal, goes in the first.
func histogram(values []float32) []float64 {
	shares := slices.Repeat([]float64{0.5}, entropy.Bins)
	for _, v := range values {
		bin := 0
		if v > 0 {
			bin = min(int(v*entropy.Bins), entropy.Bins-1)
		}
		shares[bin]++
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

func newProfile(f fit, repeats []trace) profile {
	over := func(figure func(trace) float64) estimate { return estimateOf(each(repeats, figure)) }
	byEpoch := func(figure func(t trace, epoch int) float64) []float64 {
		means := make([]float64, f.Epochs)
		for epoch := range means {
			means[epoch] = over(func(t trace) float64 { return figure(t, epoch) }).Mean
		}
		return means
	}
	last := f.Epochs - 1
	p := profile{
		Hidden: f.Hidden, Alpha: f.Alpha,
		MeanEntropy:    byEpoch(func(t trace, e int) float64 { return stat.Mean(t.Epochs[e].Entropy, nil) }),
		TrainingLoss:   byEpoch(func(t trace, e int) float64 { return t.Epochs[e].Training.Loss }),
		ValidationLoss: byEpoch(func(t trace, e int) float64 { return t.Epochs[e].Validation.Loss }),
		Final:          over(func(t trace) float64 { return stat.Mean(t.Epochs[last].Entropy, nil) }),
		Lowest:         over(trace.lowestLoss),
	}
	for layer := range f.Hidden {
		p.Entropy = append(p.Entropy, byEpoch(func(t trace, e int) float64 { return t.Epochs[e].Entropy[layer] }))
		p.KL = append(p.KL, byEpoch(func(t trace, e int) float64 { return t.KL[e][layer] }))
		p.falls = append(p.falls, over(func(t trace) float64 { return t.Epochs[0].Entropy[layer] - t.Epochs[last].Entropy[layer] }))
	}
	return p
}
