package mlp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/spindle-eeg/spindle/core/entropy"
	"github.com/spindle-eeg/spindle/core/internal/team"
	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// maxChunk is the most rows held at once. A larger batch adds up the
	// gradients of several chunks, so its size costs no memory.
	maxChunk = 256
	// entropyRows is the most rows in an epoch whose entropy is taken.
	entropyRows = 1024
)

// workPerThread is the least number of weights times rows in a chunk that repays
// handing some to another thread. The weights cross between cores at every step.
// A Pi's cores share a cache, and an x86 server's may not.
func workPerThread() int {
	if runtime.GOARCH == "amd64" {
		return 1 << 18
	}
	return 1 << 16
}

// A trainer takes each chunk of rows through two stages, which its team shares.
// First each row goes forward and back, apart from the others. Then each piece
// of the weights takes its gradient over all the rows, and its step. No sum is
// ever split between threads, so their number cannot change the result.
type trainer struct {
	data   *Data
	opts   *Options
	shape  *shape
	rng    *rand.Rand
	order  []int
	layers []*trainedLayer
	team   *team.Team

	activation kernel.Activation
	loss       lossFunc
	chunk      chunk
	descent    descent
	// entropies has a row for each sampled case, and a column for each hidden layer.
	entropies    []float32
	entropyEvery int
	firstLoss    float64
}

// A chunk is the rows that are going through the network.
type chunk struct {
	data *Data
	rows []int
	// position is the number of rows before these in the epoch.
	position int
	// classWeights is nil if the classes count equally.
	classWeights []float32
	// share is each row's part in the gradient, or 0 if none is wanted.
	share float32
	// loss and right are each row's results.
	loss  [maxChunk]float32
	right [maxChunk]bool
}

func newTrainer(data *Data, opts *Options) *trainer {
	t := &trainer{
		data: data, opts: opts, shape: opts.shape(*data),
		rng:          rand.New(rand.NewPCG(opts.Seed, 0)),
		order:        make([]int, data.rows()),
		loss:         losses[opts.Loss],
		entropyEvery: (data.rows() + entropyRows - 1) / entropyRows,
	}
	for i := range t.order {
		t.order[i] = i
	}
	opts.Batch = min(opts.Batch, data.rows())
	t.activation = t.shape.spec.activation()
	t.entropies = make([]float32, ((data.rows()-1)/t.entropyEvery+1)*len(opts.Hidden))
	t.buildLayers()
	worthwhile := t.shape.Parameters() / (workPerThread() / t.chunkRows())
	t.team = team.New(max(1, min(opts.Threads, worthwhile)))
	t.descent = newDescent(opts, t.layers, t.team.Size())
	return t
}

func (t *trainer) chunkRows() int { return min(t.opts.Batch, maxChunk) }

// learn takes one step for each batch of the shuffled rows.
func (t *trainer) learn(ctx context.Context, epoch int) (Score, error) {
	t.rng.Shuffle(len(t.order), func(i, j int) { t.order[i], t.order[j] = t.order[j], t.order[i] })
	c, total := &t.chunk, tally{}
	c.data, c.classWeights = t.data, t.data.rowWeights(t.opts.ClassWeights)
	propagate, descend := t.propagate, t.descent.run
	for start := 0; start < len(t.order); start += t.opts.Batch {
		end := min(start+t.opts.Batch, len(t.order))
		c.share = 1 / float32(end-start)
		t.descent.nextStep(t.opts.rate(float64(epoch-1) + float64(start)/float64(len(t.order))))
		for c.position = start; c.position < end; c.position += len(c.rows) {
			if err := ctx.Err(); err != nil {
				return Score{}, err
			}
			c.rows = t.order[c.position:min(c.position+maxChunk, end)]
			t.team.Each(t.team.Size(), propagate)
			total.add(c)
			t.descent.nextChunk(len(c.rows), c.position == start, c.position+len(c.rows) == end)
			t.team.Each(len(t.descent.tasks), descend)
		}
		if epoch == 1 && start == 0 {
			t.firstLoss = total.score().Loss
		}
		if !(total.loss <= math.MaxFloat64) {
			return Score{}, diverged(epoch, fmt.Sprint("the loss is ", total.loss))
		}
	}
	return total.score(), nil
}

// score runs the network on the first rows of data.
func (t *trainer) score(ctx context.Context, data *Data, rows int) (Score, error) {
	c, total := &t.chunk, tally{}
	c.data, c.classWeights, c.share = data, data.rowWeights(t.opts.ClassWeights), 0
	indices, propagate := make([]int, t.layers[0].input.Rows()), t.propagate
	for start := 0; start < rows && ctx.Err() == nil; start += len(indices) {
		c.rows = indices[:min(len(indices), rows-start)]
		for i := range c.rows {
			c.rows[i] = start + i
		}
		t.team.Each(t.team.Size(), propagate)
		total.add(c)
	}
	return total.score(), ctx.Err()
}

// propagate takes one thread's part of the chunk forward and, if learning, back.
func (t *trainer) propagate(_, part int) {
	c := &t.chunk
	// The matrix kernel is fastest on multiples of four rows.
	each := ((len(c.rows)-1)/(4*t.team.Size()) + 1) * 4
	lo, hi := part*each, min((part+1)*each, len(c.rows))
	if lo >= hi {
		return
	}
	input := t.layers[0].input
	for i := lo; i < hi; i++ {
		copy(input.Row(i), c.data.X[c.rows[i]*c.data.Width:])
	}
	hidden, last := t.layers[:len(t.layers)-1], t.layers[len(t.layers)-1]
	for _, l := range hidden {
		l.forward(lo, hi, t.activation)
	}
	last.forward(lo, hi, kernel.Identity)
	for i := lo; i < hi; i++ {
		t.judge(i, last.delta.Row(i), last.output.Row(i))
	}
	if c.share == 0 {
		return
	}
	t.sampleEntropy(lo, hi)
	for i := len(hidden); i > t.opts.Frozen; i-- {
		t.layers[i].backward(t.layers[i-1].delta, lo, hi, t.activation)
	}
}

// judge records how row i of the chunk did, and starts its backward pass.
func (t *trainer) judge(i int, delta, scores []float32) {
	c := &t.chunk
	row, weight := c.rows[i], float32(1)
	if c.classWeights != nil {
		weight = c.classWeights[c.data.Y[row]]
	}
	c.loss[i] = weight * t.loss(delta, scores, c.data, row)
	c.right[i] = !c.data.isRegression() && argmax(scores) == c.data.Y[row]
	for j := range delta {
		delta[j] *= weight * c.share
	}
}

func (t *trainer) sampleEntropy(lo, hi int) {
	hidden, position := t.layers[:len(t.layers)-1], t.chunk.position
	for n := (position + lo + t.entropyEvery - 1) / t.entropyEvery; n*t.entropyEvery < position+hi; n++ {
		for j, l := range hidden {
			t.entropies[n*len(hidden)+j] = entropy.Of(l.output.Row(n*t.entropyEvery - position))
		}
	}
}

func (t *trainer) meanEntropy() []float64 {
	means := make([]float64, len(t.opts.Hidden))
	for i, h := range t.entropies {
		means[i%len(means)] += float64(h)
	}
	for j := range means {
		means[j] /= float64(len(t.entropies) / len(means))
	}
	return means
}

// A tally adds up the results of chunks.
type tally struct {
	loss        float64
	right, rows int
}

func (t *tally) add(c *chunk) {
	for i := range c.rows {
		t.loss += float64(c.loss[i])
		if c.right[i] {
			t.right++
		}
	}
	t.rows += len(c.rows)
}

func (t *tally) score() Score {
	return Score{t.loss / float64(t.rows), float64(t.right) / float64(t.rows)}
}
