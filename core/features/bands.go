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
	width:      bandsWidth,
	names:      func(s Shape, channels []string) []string { return crossNames(channels, planBands(s).names()) },
	top:        powerRhythms.top,
	newMeasure: func(in *input) measure { return in.bandPowers().copyTo },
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

func bandsWidth(s Shape) int { return s.Channels * len(planBands(s).names()) }

func (in *input) bandPowers() step {
	return in.shared(Bands, bandsWidth(in.Shape), func(in *input) measure {
		p := newBandPowers(in.Shape)
		return func(dst []float32) { p.measure(dst, in.window, in.advance) }
	})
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

// start is a segment's first sample.
func (p bandsPlan) start(segment int) int {
	return segment * (p.window - p.length) / max(p.segments-1, 1)
}

// shared counts a window's first segments that were the last of one so many samples before.
func (p bandsPlan) shared(advance int) int {
	step := p.start(1)
	if advance == 0 || step == 0 || advance%step != 0 || step*(p.segments-1) != p.window-p.length {
		return 0
	}
	return max(0, p.segments-advance/step)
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
	channels int
	bank     *dsp.FourierBank
	centred  []float32
	// sums takes squared coefficients to the power in each band, above a floor.
	sums, floors kernel.Matrix
	// fresh is room for a column for each segment that is new, of each channel. Its
	// rows are each band's power, and then each band's share.
	fresh, totals []float32
	// series holds each segment's features in turn, and column one feature of each.
	series, column []float32
}

func newBandPowers(s Shape) *bandPowers {
	const hann = 1
	p := &bandPowers{bandsPlan: planBands(s), channels: s.Channels}
	size, columns := dsp.FourierSize(p.length), s.Channels*p.segments
	bins := p.bins(s.Rate, size)
	all := span(bins)
	p.bank = dsp.NewFourierBank(dsp.Tukey(p.length, hann), size, all.first, all.end, columns)
	p.sums = kernel.NewMatrix(len(bins), all.values())
	for i, bin := range p.bank.Bins() {
		for b, band := range bins {
			if band.first <= all.first+bin && all.first+bin < band.end {
				p.sums.Row(b)[2*i], p.sums.Row(b)[2*i+1] = 1/float32(p.length), 1/float32(p.length)
			}
		}
	}
	p.floors = kernel.View(slices.Repeat([]float32{flatRange * flatRange}, dsp.BankWindows), dsp.BankWindows)
	p.centred, p.totals = make([]float32, p.length), make([]float32, columns)
	p.fresh, p.series, p.column = make([]float32, 2*len(bins)*columns), make([]float32, 2*len(bins)*columns), make([]float32, p.segments)
	return p
}

func (p *bandPowers) measure(dst, window []float32, advance int) {
	shared, each := p.shared(advance), len(p.series)/p.segments
	copy(p.series, p.series[len(p.series)-shared*each:])
	fresh := p.measureFrom(shared, window)
	kernel.View(p.series[shared*each:], fresh.Rows()).Copy(fresh.T())
	p.summarise(dst)
}

// measureFrom returns the logarithms for the segments from one on.
func (p *bandPowers) measureFrom(segment int, window []float32) kernel.Matrix {
	bands, columns := len(p.rhythms), (p.segments-segment)*p.channels
	fresh, totals := kernel.View(p.fresh[:2*bands*columns], columns), p.totals[:columns]
	powers, shares := fresh.Slice(0, bands), fresh.Slice(bands, 2*bands)
	channel, start := 0, p.start(segment)
	for first := 0; first < columns; first += dsp.BankWindows {
		n := min(dsp.BankWindows, columns-first)
		for i := range n {
			centre(p.centred, window[channel*p.window+start:][:p.length])
			p.bank.Load(i, p.centred)
			if channel++; channel == p.channels {
				segment++
				channel, start = 0, p.start(segment)
			}
		}
		z := p.bank.Transform(n)
		kernel.Multiply(z.Values(), z.Values(), z.Values())
		kernel.Mul(powers.Columns(first, first+n), p.sums, z, p.floors.Columns(0, n))
	}
	clear(totals)
	for b := range bands {
		kernel.Axpy(totals, 1, powers.Row(b))
	}
	for i, total := range totals {
		totals[i] = 1 / total
	}
	for b := range bands {
		kernel.Multiply(shares.Row(b), powers.Row(b), totals)
	}
	kernel.Log(fresh.Values(), fresh.Values())
	return fresh
}

// summarise writes each feature's mean or its quantiles.
func (p *bandPowers) summarise(dst []float32) {
	each := len(p.series) / p.segments
	if p.segments < quantileSegments {
		for at := copy(dst, p.series[:each]); at < len(p.series); at += each {
			kernel.Axpy(dst, 1, p.series[at:][:each])
		}
		kernel.Rescale(dst, dst, 0, 1/float32(p.segments))
		return
	}
	for feature := range each {
		for segment := range p.column {
			p.column[segment] = p.series[segment*each+feature]
		}
		takeQuantiles(dst[feature*len(quantiles):], p.column)
	}
}

// takeQuantiles reorders the series.
func takeQuantiles(dst, series []float32) {
	sortFew(series)
	for i, q := range quantiles {
		at := q * float32(len(series)-1)
		below := int(at)
		dst[i] = series[below] + (at-float32(below))*(series[below+1]-series[below])
	}
}

// sortFew sorts finite values. While they are few, inserting each with no branch
// on their order is faster than a sort whose branches cannot be predicted.
func sortFew(values []float32) {
	const few = 64
	if len(values) > few {
		slices.Sort(values)
		return
	}
	// Floats order as integers do, once the negative ones are turned round.
	turn := func(bits int32) int32 { return bits ^ bits>>31&math.MaxInt32 }
	var keys [few]int32
	for i, v := range values {
		key, below := turn(int32(math.Float32bits(v))), int32(math.MinInt32)
		keys[i] = math.MaxInt32
		for j, held := range keys[:i+1] {
			keys[j], below = min(held, max(key, below)), held
		}
	}
	for i, key := range keys[:len(values)] {
		values[i] = math.Float32frombits(uint32(turn(key)))
	}
}

func newPooled(in *input) measure {
	powers, width := in.bandPowers(), len(planBands(in.Shape).names())
	columns := kernel.NewMatrix(width, in.Channels)
	return func(dst []float32) {
		columns.Copy(kernel.View(powers(), width).T())
		for j := range width {
			column := columns.Row(j)
			mean := kernel.Mean(column)
			dst[2*width+j], dst[3*width+j] = kernel.Extremes(column)
			kernel.Rescale(column, column, mean, 1)
			dst[j], dst[width+j] = mean, float32(math.Sqrt(float64(kernel.Dot(column, column))/float64(in.Channels)))
		}
	}
}
