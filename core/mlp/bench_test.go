package mlp

import (
	"fmt"
	"testing"
)

var benchShapes = [][]int{
	{178, 82, 3},
	{784, 256, 128, 128, 128, 32, 10},
	{7, 7, 3},
	{33, 33, 33, 5},
	{246, 246, 2},
	{1000, 1000, 7},
}

func benchmarkRunner(b *testing.B, newRunner func(*Network) *Runner) {
	for _, widths := range benchShapes {
		network := randomNetwork(b, Spec{ReLU, 0, Softmax}, widths...)
		runner, in, out := newRunner(network), network.Inputs(), network.Outputs()
		// The rows differ, so that no branch predictor can learn which units are zero.
		const cases = 256
		x, dst := noise(1, cases*in), make([]float32, cases*out)
		for _, rows := range []int{1, cases} {
			b.Run(fmt.Sprintf("%v/rows=%d", widths, rows), func(b *testing.B) {
				for i := 0; b.Loop(); i = (i + rows) % cases {
					runner.Probabilities(dst[:rows*out], x[i*in:][:rows*in])
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}

// Run it with SPINDLE_KERNEL=scalar as well, to compare the kernels.
func BenchmarkProbabilities(b *testing.B) { benchmarkRunner(b, (*Network).NewRunner) }

func BenchmarkInt8Probabilities(b *testing.B) {
	benchmarkRunner(b, func(n *Network) *Runner { return mustQuantize(b, n, nil).NewRunner() })
}

func BenchmarkEpoch(b *testing.B) {
	for _, c := range []struct {
		widths      []int
		rows, batch int
	}{
		{benchShapes[0], 9200, 32},
		{benchShapes[1], 4020, 64},
		{benchShapes[2], 9200, 32},
		{benchShapes[3], 9200, 32},
		{benchShapes[4], 9200, 32},
		{benchShapes[5], 1000, 32},
	} {
		last := len(c.widths) - 1
		data := blobs(1, c.rows, c.widths[0], c.widths[last], 0.05)
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%v/rows=%d/threads=%d", c.widths, c.rows, threads), func(b *testing.B) {
				mustTrain(b, data, Options{Hidden: c.widths[1:last], Batch: c.batch, Epochs: b.N, Threads: threads})
			})
		}
	}
}
