package features

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

var powerRhythms = rhythms{{"low delta", 0.5, 2}, {"high delta", 2, 4}, {"theta", 4, 8}, {"alpha", 8, 13},
	{"low beta", 13, 20}, {"high beta", 20, 30}, {"gamma", 30, 45}, {"high gamma", 45, 80}}

// bandsKind takes the logarithm of each band's power, and of its share of all, in
// segments of a second that overlap by half. A short window gives their mean.
// A long one gives three quantiles, which tell bursts from a steady rhythm and
// pass over an artefact.
var bandsKind = definition{
	kind:       Bands,
	check:      needBands,
	width:      func(s Shape) int { return s.Channels * len(planBands(s).names()) },
	names:      func(s Shape, channels []string) []string { return crossNames(channels, planBands(s).names()) },
	top:        powerRhythms.top,
	newMeasure: func(s Shape) func(dst, window []float32) { return newBandPowers(s).measure },
	scaling:    scaling{relevance: true, limit: true},
}

var poolings = []string{"mean", "deviation", "least", "most"}

var pooledKind = definition{
	kind:       Pooled,
	check:      needBands,
	width:      func(s Shape) int { return len(poolings) * len(planBands(s).names()) },
	names:      func(s Shape, _ []string) []string { return crossNames(poolings, planBands(s).names()) },
	top:        powerRhythms.top,
	newMeasure: newPooled,
	scaling:    scaling{relevance: true, limit: true},
}

func needBands(s Shape) error {
	if err := needRate(s); err != nil || len(powerRhythms.within(s)) >= 2 {
		return err
	}
	return fmt.Errorf("compare bands, and a band that ends at %g Hz has too few", s.top())
}

var quantiles = []float32{0.1, 0.5, 0.9}

// quantileSegments is the fewest segments whose quantiles say more than their mean.
const quantileSegments = 8

type bandsPlan struct {
	rhythms
	// A window of so many samples has so many segments of a length.
	window, segments, length int
}

func planBands(s Shape) bandsPlan {
	length := min(s.Window, max(MinWindow, int(s.Rate)))
	segments := 1 + int(math.Round(2*float64(s.Window-length)/float64(length)))
	if segments == 1 {
		length = s.Window
	}
	return bandsPlan{powerRhythms.within(s), s.Window, segments, length}
}

// names lists one channel's features.
func (p bandsPlan) names() []string {
	names := crossNames([]string{"power", "relative"}, p.rhythms.names())
	if p.segments < quantileSegments {
		return names
	}
	return crossNames(names, []string{"low", "median", "high"})
}

type bandPowers struct {
	bandsPlan
	spectrum     *spectrum
	bins         []binRange
	coefficients []float32
	// series holds each power, and then each share, in every segment.
	series []float32
}

func newBandPowers(s Shape) *bandPowers {
	const hann = 1
	p := &bandPowers{bandsPlan: planBands(s)}
	size := dsp.FourierSize(p.length)
	p.bins = p.rhythms.bins(s.Rate, size)
	p.spectrum = newSpectrum(p.length, hann, size, span(p.bins))
	p.coefficients, p.series = make([]float32, p.spectrum.values()), make([]float32, 2*len(p.bins)*p.segments)
	return p
}

func (p *bandPowers) measure(dst, window []float32) {
	dst = dst[:0]
	for ; len(window) > 0; window = window[p.window:] {
		for segment := range p.segments {
			start := segment * (p.window - p.length) / max(p.segments-1, 1)
			p.measureSegment(segment, window[start:][:p.length])
		}
		kernel.Log(p.series, p.series)
		for at := 0; at < len(p.series); at += p.segments {
			dst = appendSummary(dst, p.series[at:][:p.segments])
		}
	}
}

func (p *bandPowers) measureSegment(segment int, samples []float32) {
	p.spectrum.transform(p.coefficients, samples)
	powers, shares := p.series[segment:], p.series[len(p.series)/2+segment:]
	var total float32
	for b, bins := range p.bins {
		from, to := p.spectrum.columns(bins)
		power := kernel.Dot(p.coefficients[from:to], p.coefficients[from:to])/float32(p.length) + flatRange*flatRange
		powers[b*p.segments] = power
		total += power
	}
	for b := range p.bins {
		shares[b*p.segments] = powers[b*p.segments] / total
	}
}

// appendSummary adds a series' mean or its quantiles, and may reorder it.
func appendSummary(dst, series []float32) []float32 {
	if len(series) < quantileSegments {
		var sum float32
		for _, v := range series {
			sum += v
		}
		return append(dst, sum/float32(len(series)))
	}
	slices.Sort(series)
	for _, q := range quantiles {
		at := q * float32(len(series)-1)
		below := int(at)
		dst = append(dst, series[below]+(at-float32(below))*(series[below+1]-series[below]))
	}
	return dst
}

func newPooled(s Shape) func(dst, window []float32) {
	powers := newBandPowers(s)
	width := len(powers.names())
	each, column := make([]float32, s.Channels*width), make([]float32, s.Channels)
	return func(dst, window []float32) {
		powers.measure(each, window)
		for j := range width {
			for c := range column {
				column[c] = each[c*width+j]
			}
			mean := kernel.Mean(column)
			dst[2*width+j], dst[3*width+j] = kernel.Extremes(column)
			kernel.Rescale(column, column, mean, 1)
			dst[j], dst[width+j] = mean, float32(math.Sqrt(float64(kernel.Dot(column, column))/float64(s.Channels)))
		}
	}
}
