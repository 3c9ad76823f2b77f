package svm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// ReduceOptions are the settings of Reduce. A zero field takes its default.
type ReduceOptions struct {
	// Vectors is how many vectors the result may have. By default it has as few
	// as MaxLoss allows.
	Vectors int
	// MaxLoss is the accuracy that the default size may be expected to lose, as
	// a fraction, by default 0.002. A regression's accuracy is its R².
	MaxLoss float64
	// LastResort, if it is more, takes the place of MaxLoss once that is out of reach.
	LastResort float64
	// Seed fixes the first vectors and the order of the rows.
	Seed uint64
	// Progress, if set, is told each size before it is tried.
	Progress func(vectors int)
}

// Reduce returns a model with fewer vectors that decides as m does, or m itself
// if it is small enough already or cannot be halved within MaxLoss.
//
// The new vectors start as some of m's. They, their coefficients and γ are then
// fitted to m's own decisions on the rows of x, which need no labels but should
// be like those that the model will meet. The loss is judged by m's probabilities,
// on rows of x that the fit did not see.
func Reduce(ctx context.Context, m *RBF, x []float32, opts ReduceOptions) (*RBF, error) {
	fewest := 0
	for _, count := range m.params.Counts {
		fewest += min(count, 1)
	}
	switch {
	case len(x) == 0 || len(x)%m.Inputs() != 0 || kernel.FirstNonFinite(x) >= 0:
		return nil, fmt.Errorf("reducing the SVM needs whole rows of %d finite features", m.Inputs())
	case opts.Vectors != 0 && opts.Vectors < fewest:
		return nil, fmt.Errorf("the SVM needs at least %d vectors, one a class", fewest)
	case opts.Vectors >= m.SupportVectors():
		return m, nil
	}
	if m.Outputs() == 1 {
		return reduceRegression(ctx, m, x, opts)
	}
	return distil(ctx, m, x, opts, fewest)
}

// reduceRegression distils the standardised values, which suit the learning rates.
func reduceRegression(ctx context.Context, m *RBF, x []float32, opts ReduceOptions) (*RBF, error) {
	var sum, squares float64
	values := answer(m, x).decisions
	for _, v := range values {
		sum += float64(v)
	}
	mean := sum / float64(len(values))
	for _, v := range values {
		squares += (float64(v) - mean) * (float64(v) - mean)
	}
	deviation := cmp.Or(math.Sqrt(squares/float64(len(values))), 1)
	teacher, err := m.Rescale(1/deviation, -mean/deviation)
	if err != nil {
		return nil, err
	}
	small, err := distil(ctx, teacher, x, opts, 1)
	if err != nil {
		return nil, err
	} else if small == teacher {
		return m, nil
	}
	return small.Rescale(deviation, mean)
}

// distil trains students of growing size until one is good enough.
func distil(ctx context.Context, m *RBF, x []float32, opts ReduceOptions, fewest int) (*RBF, error) {
	random := rand.New(rand.NewPCG(opts.Seed, 0))
	seen, unseen := splitRows(m, x, random)
	training, validation := answer(m, seen), answer(m, unseen)
	try := func(vectors int) (*RBF, error) {
		if opts.Progress != nil {
			opts.Progress(vectors)
		}
		return newStudent(m, vectors, random).learn(ctx, training, random)
	}
	if opts.Vectors > 0 {
		return try(opts.Vectors)
	}
	var losses []float64
	aim := cmp.Or(opts.MaxLoss, 0.002)
	for vectors := max(16, 2*fewest); 2*vectors <= m.SupportVectors(); vectors *= 2 {
		small, err := try(vectors)
		if err != nil {
			return nil, err
		}
		losses = append(losses, validation.loss(small))
		best := expectedLoss(losses, bits.Len(uint(m.SupportVectors()/vectors))-2)
		if best > aim {
			aim = max(aim, opts.LastResort)
		}
		if losses[len(losses)-1] <= aim {
			return small, nil
		} else if best > aim {
			break
		}
	}
	return m, nil
}

// expectedLoss returns the loss to expect after so many more doublings of the size, given
// the losses so far. Each takes twice as long as the last, so hopeless ones are worth
// skipping, but the first few are cheap and show no trend.
func expectedLoss(losses []float64, doublings int) float64 {
	n := len(losses)
	if n < 4 && doublings > 0 {
		return 0
	}
	if doublings == 0 || losses[n-1] >= losses[n-3] {
		return losses[n-1]
	}
	return losses[n-1] * math.Pow(losses[n-1]/losses[n-3], float64(doublings)/2)
}

// splitRows returns rows to learn from and others to be judged on. Each is real
// rows, from x, and then made-up ones.
func splitRows(m *RBF, x []float32, random *rand.Rand) (seen, unseen []float32) {
	const fewest, most, values = 500, 30_000, 8 << 20
	width := m.Inputs()
	count := min(max(values/(width+Pairs(m.Outputs())), fewest), most)
	order := random.Perm(len(x) / width)
	for i, row := range order[:min(len(order), count*5/8)] {
		if i%5 == 0 {
			unseen = append(unseen, x[row*width:][:width]...)
		} else {
			seen = append(seen, x[row*width:][:width]...)
		}
	}
	return synthesize(m, seen, count, random), synthesize(m, unseen, fewest, random)
}

// synthesize adds rows to x until there are count. A trained SVM keeps its own rows
// clear of its boundary, so they say little about where exactly that runs. Each
// new row is a support vector moved part of the way to another, or to a row of x.
func synthesize(m *RBF, x []float32, count int, random *rand.Rand) []float32 {
	width := m.Inputs()
	anyRow := func(x []float32) []float32 { return x[random.IntN(len(x)/width)*width:][:width] }
	rows := make([]float32, max(count*width, len(x)))
	for row := range slices.Chunk(rows[copy(rows, x):], width) {
		towards, share := m.params.Vectors, random.Float32()/2
		if len(x) > 0 && random.IntN(2) == 0 {
			towards = x
		}
		kernel.Axpy(row, 1-share, anyRow(m.params.Vectors))
		kernel.Axpy(row, share, anyRow(towards))
	}
	return rows
}

// answers are rows with what a model makes of them.
type answers struct{ x, decisions, probabilities []float32 }

func answer(m *RBF, x []float32) *answers {
	r, rows, classes, pairs := m.NewRunner(), len(x)/m.Inputs(), m.Outputs(), decisionCount(m.Outputs())
	a := &answers{x, make([]float32, rows*pairs), make([]float32, rows*classes)}
	r.Decisions(a.decisions, x)
	if classes == 1 {
		return a
	}
	for row := range rows {
		r.coupler.probabilities(a.probabilities[row*classes:], a.decisions[row*pairs:][:pairs])
	}
	return a
}

// loss returns the accuracy that small is expected to lose if the original's
// probabilities are true: over all rows, or averaged over the classes if that is
// worse, so that a rare class is not given up. For a standardised regression it is
// the mean squared difference, which is the R² to be lost.
func (a *answers) loss(small *RBF) float64 {
	if small.Outputs() == 1 {
		misses := answer(small, a.x).decisions
		kernel.Axpy(misses, -1, a.decisions)
		return float64(kernel.Dot(misses, misses)) / float64(len(misses))
	}
	classes, guesses := small.Outputs(), answer(small, a.x).probabilities
	lost, rows := make([]float64, classes), make([]float64, classes)
	for at := 0; at < len(guesses); at += classes {
		truth, guess := a.probabilities[at:][:classes], guesses[at:][:classes]
		best := slices.Index(truth, slices.Max(truth))
		lost[best] += float64(truth[best] - truth[slices.Index(guess, slices.Max(guess))])
		rows[best]++
	}
	var plain, balanced, present float64
	for class, count := range rows {
		if count > 0 {
			plain += lost[class] / float64(len(guesses)/classes)
			balanced += lost[class] / count
			present++
		}
	}
	return max(plain, balanced/present)
}
