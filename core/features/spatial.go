package features

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// spatialKind gives, for each rhythm, the logarithm of the channels' covariance in
// that band, less the mean of that over the rhythms. What the bands share is the
// head, the electrodes and the gain, so the rest carries over between people.
var spatialKind = definition{
	kind:       Spatial,
	check:      classicalRhythms.needCovariances(2),
	width:      classicalRhythms.covariances,
	names:      classicalRhythms.pairNames,
	top:        classicalRhythms.top,
	newMeasure: newSpatial,
	scaling:    scaling{relevance: true, limit: true},
}

// needCovariances returns the check that a shape holds so many of the rhythms.
func (r rhythms) needCovariances(least int) func(Shape) error {
	return func(s Shape) error {
		if err := cmp.Or(needRate(s), needFewChannels(s)); err != nil || len(r.within(s)) >= least {
			return err
		}
		return fmt.Errorf("need rhythms above %g Hz, where the band ends", s.top())
	}
}

func (r rhythms) covariances(s Shape) int { return len(r.within(s)) * triangle(s.Channels) }

func (r rhythms) pairNames(s Shape, channels []string) []string {
	return crossNames(r.within(s).names(), pairNames(channels))
}

func newSpatial(in *input) measure {
	const taper = 0.3
	size := 1 << bits.Len(uint(in.Window-1))
	bands := classicalRhythms.within(in.Shape).bins(in.Rate, size)
	covariances := in.spectrum(taper, size, span(bands)).newCovariances(in.Channels, bands)
	matrix, logarithm := kernel.NewMatrix(in.Channels, in.Channels), newLogarithm(in.Channels)
	mean := make([]float32, triangle(in.Channels))
	return func(dst []float32) {
		covariances(dst)
		clear(mean)
		for b := range bands {
			part := dst[b*len(mean):][:len(mean)]
			unpack(matrix, part)
			logarithm.apply(matrix)
			vectorise(part, matrix)
			kernel.Axpy(mean, 1/float32(len(bands)), part)
		}
		for b := range bands {
			kernel.Axpy(dst[b*len(mean):][:len(mean)], -1, mean)
		}
	}
}
