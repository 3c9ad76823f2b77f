package features

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// Filter-bank CCA, after Chen et al. (2015). Each sub-band starts below one more
// harmonic of the lowest frequency, and counts less than the last.
const (
	harmonics   = 3
	subBandEdge = 0.8
	// tones counts the sines and cosines of one frequency.
	tones        = 2 * harmonics
	flickerTaper = 0.1
)

var subBandWeights = []float32{1.25, 0.67}

// filterCounts are how many of the learnt filters each set of SSVEP features uses.
var filterCounts = []int{1, 2, 4}

var ccaKind = definition{
	kind:  CCA,
	check: needFlicker,
	width: func(s Shape) int { return len(s.Flicker) },
	names: func(s Shape, _ []string) []string { return flickerNames(s) },
	top:   flickerTop,
	newMeasure: func(in *input) measure {
		p, measured := planFlicker(in.Shape), in.flickerProducts()
		correlator := p.newCorrelator([]int{in.Channels})
		return func(dst []float32) { correlator.correlate(dst, kernel.View(measured(), p.width())) }
	},
	scaling: scaling{limit: true},
}

// ssvepKind is CCA on a few spatial components. With every channel to choose from,
// CCA finds something like any frequency in any window; with the components that
// held the wearer's response in training, it finds far less by chance.
var ssvepKind = definition{
	kind:  SSVEP,
	check: needFlicker,
	width: func(s Shape) int { return len(usedFilters(s)) * len(s.Flicker) },
	names: func(s Shape, _ []string) []string {
		var sets []string
		for _, count := range usedFilters(s) {
			sets = append(sets, fmt.Sprint("first ", count))
		}
		return crossNames(sets, flickerNames(s))
	},
	top:        flickerTop,
	newMeasure: newFlickerProducts,
	learner:    flickerLearner(func(s Shape) int { return slices.Max(usedFilters(s)) }, newSSVEPProject),
	scaling:    scaling{limit: true},
}

func newSSVEPProject(s Shape, weights []float32) func(dst, measured []float32) {
	p, filters := planFlicker(s), kernel.View(weights, s.Channels)
	channels, components := kernel.NewMatrix(s.Channels, p.width()), kernel.NewMatrix(filters.Rows(), p.width())
	correlator := p.newCorrelator(usedFilters(s))
	return func(dst, measured []float32) {
		channels.Copy(kernel.View(measured, p.width()))
		kernel.Mul(components, filters, channels, kernel.Matrix{})
		correlator.correlate(dst, components)
	}
}

// flickerLearner keeps so many of the spatial filters that raise the response most.
func flickerLearner(filters func(Shape) int, newProject func(Shape, []float32) func(dst, measured []float32)) *learner {
	weights := func(s Shape) int { return filters(s) * s.Channels }
	return &learner{
		supervised: true, spatial: true, measured: flickerMeasured, weights: weights, newProject: newProject,
		fit: func(s Shape, rows Rows, eigen eigenSolver) []float32 {
			return fitFlickerFilters(s, rows, eigen)[:weights(s)]
		},
	}
}

func newFlickerProducts(in *input) measure { return in.flickerProducts().copyTo }

func flickerMeasured(s Shape) int { return s.Channels * planFlicker(s).width() }

func needFlicker(s Shape) error {
	if len(s.Flicker) == 0 {
		return errors.New("need the frequencies of Options.Flicker")
	}
	return cmp.Or(needFewChannels(s), needShortWindow(s, tones*len(s.Flicker)))
}

func usedFilters(s Shape) []int {
	return slices.DeleteFunc(slices.Clone(filterCounts), func(count int) bool { return count > s.Channels })
}

func flickerNames(s Shape) (names []string) {
	for _, hz := range s.Flicker {
		names = append(names, fmt.Sprintf("%g Hz", hz))
	}
	return names
}

// flickerTop takes in the last harmonic, and enough of the spectrum to estimate the noise.
func flickerTop(s Shape) float64 {
	const margin, least = 4, 45
	return min(s.top(), max(harmonics*slices.Max(s.Flicker)+margin, least))
}

// A flickerPlan says what is measured of each channel: its products with the tones
// of every frequency, and then its Fourier coefficients.
type flickerPlan struct {
	flicker []float64
	size    int
	// Each sub-band starts at an edge, and has some of the first one's bins.
	edges    []float64
	subBands []binRange
}

func planFlicker(s Shape) flickerPlan {
	p := flickerPlan{flicker: s.Flicker, size: dsp.FourierSize(s.Window)}
	for b := range subBandWeights {
		harmonic := float64(b+1) * slices.Min(s.Flicker)
		if harmonic < flickerTop(s) {
			p.edges = append(p.edges, subBandEdge*harmonic)
			p.subBands = append(p.subBands, binsOf(subBandEdge*harmonic, flickerTop(s), s.Rate, p.size))
		}
	}
	return p
}

func (p flickerPlan) tones() int { return tones * len(p.flicker) }

func (p flickerPlan) width() int { return p.tones() + span(p.subBands).values() }

// coefficients returns a sub-band's part of the measurements.
func (p flickerPlan) coefficients(measured kernel.Matrix, subBand int) kernel.Matrix {
	from, to := span(p.subBands).columns(p.subBands[subBand])
	return measured.Columns(p.tones()+from, p.tones()+to)
}

func (in *input) flickerProducts() step {
	return in.shared(SSVEP, flickerMeasured(in.Shape), planFlicker(in.Shape).newMeasure)
}

func (p flickerPlan) newMeasure(in *input) measure {
	s := in.Shape
	// The tones are on the scale of the Fourier coefficients. One above the top stays 0.
	basis := kernel.NewMatrix(s.Window, p.tones())
	for i, weight := range dsp.Tukey(s.Window, flickerTaper) {
		scale := float64(weight) / math.Sqrt(float64(s.Window))
		for t := 0; t < p.tones(); t += 2 {
			if hz := p.toneHz(t); hz < flickerTop(s) {
				sin, cos := math.Sincos(2 * math.Pi * hz * float64(i) / s.Rate)
				basis.Row(i)[t], basis.Row(i)[t+1] = float32(scale*cos), float32(scale*sin)
			}
		}
	}
	spectrum, centred := in.spectrum(flickerTaper, p.size, span(p.subBands)), in.centred()
	return func(dst []float32) {
		measured := kernel.View(dst, p.tones()+spectrum.values())
		kernel.Mul(measured.Columns(0, p.tones()), kernel.View(centred(), s.Window), basis, kernel.Matrix{})
		measured.Columns(p.tones(), measured.Cols()).Copy(spectrum.band(spectrum.binRange))
	}
}

func (p flickerPlan) toneHz(tone int) float64 {
	return p.flicker[tone/tones] * float64(tone%tones/2+1)
}

// fitFlickerFilters finds the spatial filters that raise the response most above
// the noise. All frequencies share them, since the response comes from one place.
func fitFlickerFilters(s Shape, rows Rows, eigen eigenSolver) []float32 {
	p, n := planFlicker(s), s.Channels
	covariance := newGram(n)
	signal, noise, one := make([]float32, triangle(n)), make([]float32, triangle(n)), make([]float32, triangle(n))
	for i, frequency := range attended(s, rows) {
		if frequency < 0 {
			continue
		}
		measured := kernel.View(rows.row(i)[:n*p.width()], p.width())
		// Every window counts alike, however loud.
		weight := 1 / covariance.of(one, p.coefficients(measured, 0))
		kernel.Axpy(noise, weight, one)
		covariance.of(one, measured.Columns(frequency*tones, (frequency+1)*tones))
		kernel.Axpy(signal, weight, one)
	}
	shrink(noise, n, max(meanVariance(noise, n), leastShrinkage), leastShrinkage)
	whitener, square, product := padded(eigen.inverseRoot(noise, n), n), kernel.NewMatrix(n, n), kernel.NewMatrix(n, n)
	unpack(square, signal)
	kernel.Mul(product, whitener, square, kernel.Matrix{})
	kernel.Mul(square, product, whitener, kernel.Matrix{})
	pack(signal, square, 1)
	_, vectors := eigen(signal, n)
	filters := make([]float32, slices.Max(usedFilters(s))*n)
	kernel.Mul(kernel.View(filters, n), kernel.View(vectors[:len(filters)], n), whitener, kernel.Matrix{})
	return filters
}

// attended returns the frequency that each row's class names, or -1. If none names
// any, each row is taken to follow the frequency that it is most like.
func attended(s Shape, rows Rows) []int {
	frequencies := slices.Repeat([]int{-1}, rows.len())
	if slices.ContainsFunc(rows.Names, func(name string) bool { return s.FlickerOf(name) >= 0 }) {
		for i, class := range rows.Classes {
			frequencies[i] = s.FlickerOf(rows.Names[class])
		}
		return frequencies
	}
	p := planFlicker(s)
	correlator, scores := p.newCorrelator([]int{s.Channels}), make([]float32, len(s.Flicker))
	for i := range frequencies {
		correlator.correlate(scores, kernel.View(rows.row(i)[:s.Channels*p.width()], p.width()))
		frequencies[i] = slices.Index(scores, slices.Max(scores))
	}
	return frequencies
}
