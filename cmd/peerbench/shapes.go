package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/internal/cold"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
)

const (
	againstC table = "One window beside compiled C|Network|Spindle|Ratio to C|To C with transposed weights|To ONNX Runtime"
	coldRuns table = "One window with cold caches|Network: median, 99th percentile|Spindle|Fastest C|Ratio of medians|ONNX Runtime|Ratio of medians"
)

// networkShapes have 20 to 1,000 inputs, and one to three hidden layers.
var networkShapes = [][]int{
	{20, 16, 2}, {24, 32, 16, 8, 2}, {36, 24, 3}, {60, 48, 24, 3}, {64, 32, 32, 32, 4}, {103, 64, 3},
	{153, 20, 5}, {178, 82, 3}, {206, 64, 32, 2}, {412, 32, 16, 2}, {512, 128, 64, 32, 5}, {1000, 100, 10},
}

// A race is one network's times for a window.
type race struct {
	name              string
	ours, runtime     result
	usual, transposed []result
}

func bySeconds(a, b result) int { return cmp.Compare(a.Seconds, b.Seconds) }

// race gives every program the same random network and rows. With flush, the caches are cold.
func (b *bench) race(widths []int, flush int) (race, error) {
	random := rand.New(rand.NewPCG(1, 1))
	normal := func(n int, deviation float64) (x []float32) {
		for range n {
			x = append(x, float32(deviation*random.NormFloat64()))
		}
		return x
	}
	var layers []mlp.Layer
	for i, out := range widths[1:] {
		in := widths[i]
		layers = append(layers, mlp.Layer{In: in, Out: out, Weights: normal(in*out, math.Sqrt(2/float64(in))), Bias: normal(out, 0.1)})
	}
	network, err := mlp.New(layers, mlp.Spec{Activation: mlp.ReLU, Output: mlp.Softmax})
	if err != nil {
		return race{}, err
	}
	// The true classes are Spindle's labels, so a peer's accuracy is its agreement.
	width, classes, runner := network.Inputs(), network.Outputs(), network.NewRunner()
	rows, p := &dataset.Table{Width: width, X: normal(batchRows*width, 1)}, make([]float32, classes)
	for row := range batchRows {
		runner.Probabilities(p, rows.Row(row))
		rows.Y = append(rows.Y, slices.Index(p, slices.Max(p)))
	}
	if err := errors.Join(b.shareLayers(network), b.shareProblem(problem{rows, rows, classes})); err != nil {
		return race{}, err
	}
	peers, err := b.python(mainPeers, "compiled.run", settings{"layers": len(layers), "flush": flush})
	if err != nil {
		return race{}, err
	}
	r := race{name: strings.ReplaceAll(strings.Trim(fmt.Sprint(widths), "[]"), " ", "-"), runtime: peers["runtime"][0], usual: peers["usual"], transposed: peers["transposed"]}
	for _, peer := range slices.Concat(r.usual, r.transposed, peers["runtime"]) {
		if peer.Score < 99.5 {
			return race{}, fmt.Errorf("%s: %s gives %g %% of Spindle's labels", r.name, peer.Name, peer.Score)
		}
	}
	if flush == 0 {
		r.ours.Seconds = timeRows(runner, rows.X, width, classes, 1)
	} else {
		l := cold.Time(func(call int) { runner.Probabilities(p, rows.Row(call%batchRows)) })
		r.ours = result{Seconds: l.Median / 1e9, P99: l.P99 / 1e9}
	}
	return r, nil
}

func (b *bench) shapes() error {
	means := [3]float64{1, 1, 1}
	for _, widths := range networkShapes {
		r, err := b.race(widths, 0)
		if err != nil {
			return err
		}
		cells := []string{r.name, duration(r.ours.Seconds)}
		for i, peers := range [][]result{r.usual, r.transposed, {r.runtime}} {
			ratio := slices.MinFunc(peers, bySeconds).Seconds / r.ours.Seconds
			means[i] *= math.Pow(ratio, 1/float64(len(networkShapes)))
			cells = append(cells, factor(ratio))
		}
		b.report.add(againstC, cells...)
	}
	b.report.add(againstC, "Geometric mean", "", "**"+factor(means[0])+"**", "**"+factor(means[1])+"**", "**"+factor(means[2])+"**")
	return nil
}

func (b *bench) coldShapes() error {
	for _, widths := range [][]int{{60, 48, 24, 3}, {178, 82, 3}, {1000, 100, 10}} {
		r, err := b.race(widths, cold.FlushBytes())
		if err != nil {
			return err
		}
		both := func(r result) string { return duration(r.Seconds) + ", " + duration(r.P99) }
		c := slices.MinFunc(slices.Concat(r.usual, r.transposed), bySeconds)
		b.report.add(coldRuns, r.name, both(r.ours), both(c), factor(c.Seconds/r.ours.Seconds), both(r.runtime), factor(r.runtime.Seconds/r.ours.Seconds))
	}
	return nil
}
