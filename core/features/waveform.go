package features

import (
	"cmp"
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// maxPoints bounds a waveform's length, so that a long one has a lower top.
	maxPoints = 64
	// usualShrinkage keeps the whitening from raising the faintest directions, which are noise.
	usualShrinkage = 0.1
	// A window's own covariance counts in full once it has so many points for each channel.
	pointsPerChannel = 8
)

var (
	waveformKind = lowPass(20).definition(Waveform, scaling{shared: true, relevance: true, limit: true})
	slowKind     = lowPass(4).definition(Slow, scaling{shared: true, limit: true})
)

// A lowPass is the frequency below which a waveform is kept.
type lowPass float64

func (l lowPass) definition(kind Kind, scaled scaling) definition {
	return definition{
		kind: kind, check: l.check, width: l.values, top: l.top, newMeasure: l.newMeasure, scaling: scaled,
		names: func(s Shape, channels []string) []string {
			return crossNames(channels, numberedNames("point ", 0, l.points(s)))
		},
		learner: &learner{
			measured: l.values,
			weights:  func(s Shape) int { return s.Channels * s.Channels },
			fit: func(s Shape, rows Rows, eigen eigenSolver) []float32 {
				return fitDenoiser(rows, s.Channels, l.points(s), eigen)
			},
			newProject: func(s Shape, weights []float32) func(dst, measured []float32) {
				return newDenoiser(weights, s.Channels, l.points(s)).apply
			},
		},
	}
}

func (l lowPass) check(s Shape) error {
	return cmp.Or(needRate(s), needFewChannels(s), needShortWindow(s, maxPoints))
}

// points is the number of samples that the waveform needs.
func (l lowPass) points(s Shape) int {
	return min(max(int(math.Ceil(2*min(float64(l), s.top())*float64(s.Window)/s.Rate)), 2), maxPoints)
}

func (l lowPass) values(s Shape) int { return s.Channels * l.points(s) }

func (l lowPass) top(s Shape) float64 {
	return min(s.top(), float64(l.points(s))*s.Rate/float64(2*s.Window))
}

// newMeasure resamples through the cosine transform, less its constant term. That
// shifts no phase, and needs nothing from outside the window.
func (l lowPass) newMeasure(in *input) measure {
	points := l.points(in.Shape)
	return in.shared(l, l.values(in.Shape), func(in *input) measure {
		basis, centred := kernel.NewMatrix(in.Window, points), in.centred()
		kernel.Mul(basis, cosines(points, in.Window, 2/float64(in.Window)).T(), cosines(points, points, 1), kernel.Matrix{})
		return func(dst []float32) {
			kernel.Mul(kernel.View(dst, points), kernel.View(centred(), in.Window), basis, kernel.Matrix{})
		}
	}).copyTo
}

// cosines returns the basis of the cosine transform, from its second row up to end.
func cosines(end, length int, scale float64) kernel.Matrix {
	m := kernel.NewMatrix(end-1, length)
	for k := range end - 1 {
		for i := range length {
			m.Row(k)[i] = float32(scale * math.Cos(math.Pi*float64(k+1)*(float64(i)+0.5)/float64(length)))
		}
	}
	return m
}

// A denoiser whitens a waveform by the channels' usual covariance, and then divides
// it by its own covariance plus that. This is the matched filter for the noise of
// this very window: a blink makes one direction loud, and that direction counts less.
type denoiser struct {
	whitener, samples kernel.Matrix
	covariance        *gram
	cholesky          *cholesky
	own               []float32
}

func newDenoiser(whitener []float32, channels, points int) *denoiser {
	return &denoiser{
		kernel.View(whitener, channels), kernel.NewMatrix(channels, points),
		newGram(channels), newCholesky(channels), make([]float32, triangle(channels)),
	}
}

func (d *denoiser) whiten(dst, waveform []float32) {
	points := d.samples.Cols()
	d.samples.Copy(kernel.View(waveform, points))
	kernel.Mul(kernel.View(dst, points), d.whitener, d.samples, kernel.Matrix{})
}

func (d *denoiser) apply(dst, waveform []float32) {
	channels, points := d.samples.Rows(), d.samples.Cols()
	d.whiten(dst, waveform)
	variance := d.covariance.of(d.own, kernel.View(dst, points))
	trust := min(1, float32(points)/float32(pointsPerChannel*channels))
	kernel.Rescale(d.own, d.own, 0, trust)
	// Beside a window that is very loud, the usual covariance would be lost in rounding.
	addToDiagonal(d.own, channels, 1+leastShrinkage*trust*variance)
	d.cholesky.factor(d.own)
	d.samples.Copy(kernel.View(dst, points))
	d.cholesky.solve(d.samples)
	kernel.View(dst, points).Copy(d.samples)
}

// fitDenoiser returns the whitener that gives the median window a variance of 1.
// A loud window counts no more towards it than twice a usual one.
func fitDenoiser(rows Rows, channels, points int, eigen eigenSolver) []float32 {
	values := channels * points
	medianEnergy := func(of func(waveform []float32) []float32) float32 {
		energies := make([]float32, rows.len())
		for i := range energies {
			x := of(rows.row(i)[:values])
			energies[i] = kernel.Dot(x, x) / float32(values)
		}
		return median(energies) + flatRange*flatRange
	}
	usual := medianEnergy(func(x []float32) []float32 { return x })
	covariance := newGram(channels)
	one, mean := make([]float32, triangle(channels)), make([]float32, triangle(channels))
	for i := range rows.len() {
		variance := covariance.of(one, kernel.View(rows.row(i)[:values], points))
		kernel.Axpy(mean, 1/(variance+usual)/float32(rows.len()), one)
	}
	shrink(mean, channels, max(meanVariance(mean, channels), leastShrinkage), usualShrinkage)
	whitener, white := eigen.inverseRoot(mean, channels), make([]float32, values)
	d := newDenoiser(whitener, channels, points)
	energy := medianEnergy(func(x []float32) []float32 { d.whiten(white, x); return white })
	kernel.Rescale(whitener, whitener, 0, float32(1/math.Sqrt(float64(energy))))
	return whitener
}
