package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// A spectrum gives the Fourier coefficients of each channel, as real and imaginary parts.
type spectrum struct {
	binRange
	step step
}

// spectrum pads windows to size, and shares the work with any kind that asks for the same.
func (in *input) spectrum(taper float64, size int, bins binRange) spectrum {
	name := [...]any{taper, size, bins}
	return spectrum{bins, in.shared(name, in.Channels*bins.values(), func(in *input) measure {
		transform, centred := newTransform(dsp.Tukey(in.Window, taper), size, bins, in.Channels), in.centred()
		return func(dst []float32) { transform(kernel.View(dst, bins.values()), kernel.View(centred(), in.Window)) }
	})}
}

// band returns a row of some of the bins for each channel.
func (s spectrum) band(bins binRange) kernel.Matrix {
	return kernel.View(s.step(), s.values()).Columns(s.columns(bins))
}

// newCovariances measures the channels' covariance in each of some bands, as the
// inner products of their coefficients.
func (s spectrum) newCovariances(channels int, bands []binRange) measure {
	covariance := newGram(channels)
	return func(dst []float32) {
		for b, band := range bands {
			part := dst[b*triangle(channels):][:triangle(channels)]
			shrink(part, channels, covariance.of(part, s.band(band)), leastShrinkage)
		}
	}
}

func newTransform(taper []float32, size int, bins binRange, rows int) func(dst, channels kernel.Matrix) {
	// A bank needs channels to fill its vectors, and tables that stay in the cache.
	const leastChannels, mostSamples = 6, 2048
	if rows < leastChannels || size > mostSamples {
		fourier := dsp.NewFourier(taper, size, bins.first, bins.end)
		return func(dst, channels kernel.Matrix) {
			for c := range rows {
				fourier.Transform(dst.Row(c), channels.Row(c))
			}
		}
	}
	bank := dsp.NewFourierBank(taper, size, bins.first, bins.end, rows)
	order, sorted := bank.Bins(), kernel.NewMatrix(bins.values(), min(rows, dsp.BankWindows))
	return func(dst, channels kernel.Matrix) {
		for first := 0; first < rows; first += dsp.BankWindows {
			n := min(dsp.BankWindows, rows-first)
			for i := range n {
				bank.Load(i, channels.Row(first+i))
			}
			// A bin is two rows, which are copied with their padding.
			from, to := bank.Transform(n).Values(), sorted.Values()
			size := len(to) / len(order)
			for i, bin := range order {
				copy(to[bin*size:][:size], from[i*size:])
			}
			dst.Slice(first, first+n).Copy(sorted.Narrow(n).T())
		}
	}
}

// A binRange is the Fourier bins from first up to end.
type binRange struct{ first, end int }

// binsOf returns the bins of a band, of which there is at least one.
func binsOf(low, high, rate float64, size int) binRange {
	bin := func(hz float64) int { return int(math.Ceil(hz / rate * float64(size))) }
	return binRange{bin(low), max(bin(low)+1, bin(high))}
}

// span returns the least range that holds some others.
func span(ranges []binRange) binRange {
	all := ranges[0]
	for _, r := range ranges {
		all = binRange{min(all.first, r.first), max(all.end, r.end)}
	}
	return all
}

func (r binRange) values() int { return 2 * (r.end - r.first) }

// columns returns where some of the bins are among the values.
func (r binRange) columns(part binRange) (from, to int) {
	return 2 * (part.first - r.first), 2 * (part.end - r.first)
}
