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
	source:     Bands,
	newDerive:  newPool,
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
	channels int
	bank     *dsp.FourierBank
	centred  []float32
	// sums takes squared coefficients to the power in each band, above a floor.
	sums, floors kernel.Matrix
	// series has a column for each channel's each segment. Its rows are each band's
	// power, and then each band's share.
	series kernel.Matrix
	totals []float32
}

func newBandPowers(s Shape) *bandPowers {
	const hann = 1
	p := &bandPowers{bandsPlan: planBands(s), channels: s.Channels}
	size, columns := dsp.FourierSize(p.length), s.Channels*p.segments
	bins := p.bins(s.Rate, size)
	all := span(bins)
	p.bank = dsp.NewFourierBank(dsp.Tukey(p.length, hann), size, all.first, all.end, columns)
	p.sums, p.series = kernel.NewMatrix(len(bins), all.values()), kernel.View(make([]float32, 2*len(bins)*columns), columns)
	for b, band := range bins {
		for from, to := all.columns(band); from < to; from++ {
			p.sums.Row(b)[from] = 1 / float32(p.length)
		}
	}
	p.floors = kernel.View(slices.Repeat([]float32{flatRange * flatRange}, dsp.BankWindows), dsp.BankWindows)
	p.centred, p.totals = make([]float32, p.length), make([]float32, columns)
	return p
}

func (p *bandPowers) measure(dst, window []float32) {
	powers, shares := p.series.Slice(0, len(p.rhythms)), p.series.Slice(len(p.rhythms), p.series.Rows())
	for first := 0; first < powers.Cols(); first += dsp.BankWindows {
		n := min(dsp.BankWindows, powers.Cols()-first)
		for i := range n {
			centre(p.centred, p.segment(window, first+i))
			p.bank.Load(i, p.centred)
		}
		z := p.bank.Transform(n)
		kernel.Multiply(z.Values(), z.Values(), z.Values())
		kernel.Mul(powers.Columns(first, first+n), p.sums, z, p.floors.Columns(0, n))
	}
	clear(p.totals)
	for b := range p.rhythms {
		kernel.Axpy(p.totals, 1, powers.Row(b))
	}
	for i, total := range p.totals {
		p.totals[i] = 1 / total
	}
	for b := range p.rhythms {
		kernel.Multiply(shares.Row(b), powers.Row(b), p.totals)
	}
	kernel.Log(p.series.Values(), p.series.Values())
	p.summarise(dst)
}

// segment returns the samples behind a column of the series.
func (p *bandPowers) segment(window []float32, column int) []float32 {
	channel, segment := column/p.segments, column%p.segments
	return window[channel*p.window+segment*(p.window-p.length)/max(p.segments-1, 1):][:p.length]
}

// summarise writes each series' mean or its quantiles.
func (p *bandPowers) summarise(dst []float32) {
	rows, share := p.series.Rows(), 1/float32(p.segments)
	for r := range rows {
		row := p.series.Row(r)
		for c := range p.channels {
			series := row[c*p.segments:][:p.segments]
			if p.segments >= quantileSegments {
				takeQuantiles(dst[(c*rows+r)*len(quantiles):], series)
				continue
			}
			var sum float32
			for _, v := range series {
				sum += v
			}
			dst[c*rows+r] = sum * share
		}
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

func newPooled(s Shape) func(dst, window []float32) {
	powers, pool := newBandPowers(s), newPool(s)
	each := make([]float32, s.Channels*len(powers.names()))
	return func(dst, window []float32) {
		powers.measure(each, window)
		pool(dst, each)
	}
}

// newPool returns the function that takes Bands features to Pooled ones.
func newPool(s Shape) func(dst, bands []float32) {
	width := len(planBands(s).names())
	columns := kernel.NewMatrix(width, s.Channels)
	return func(dst, bands []float32) {
		columns.Copy(kernel.View(bands, width).T())
		for j := range width {
			column := columns.Row(j)
			mean := kernel.Mean(column)
			dst[2*width+j], dst[3*width+j] = kernel.Extremes(column)
			kernel.Rescale(column, column, mean, 1)
			dst[j], dst[width+j] = mean, float32(math.Sqrt(float64(kernel.Dot(column, column))/float64(s.Channels)))
		}
	}
}
