package features

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/dsp"
)

// Movement shows in these rhythms. The single wide band has more samples to go by
// than the narrow ones, which tells when there are many channels.
var (
	narrowRhythms = rhythms{{"theta", 4, 8}, {"mu", 8, 13}, {"low beta", 13, 20}, {"high beta", 20, 30}, {"gamma", 30, 45}}
	wideRhythm    = rhythms{{"mu and beta", 8, 30}}
)

var filterBankKind = definition{
	kind:  FilterBank,
	check: narrowRhythms.needCovariances(2),
	width: narrowRhythms.covariances,
	names: narrowRhythms.pairNames,
	top:   narrowRhythms.top,
	newMeasure: func(in *input) measure {
		return in.movementSpectrum().newCovariances(in.Channels, movementBins(in.Shape, narrowRhythms))
	},
	learner: tangentLearner(narrowRidges),
	scaling: scaling{shared: true, relevance: true, limit: true},
}

var motorKind = definition{
	kind:  Motor,
	check: wideRhythm.needCovariances(1),
	width: wideRhythm.covariances,
	names: wideRhythm.pairNames,
	top:   wideRhythm.top,
	newMeasure: func(in *input) measure {
		spectrum, band, covariance := in.movementSpectrum(), movementBins(in.Shape, wideRhythm)[0], newGram(in.Channels)
		return func(dst []float32) { covariance.shrunk(dst, spectrum.band(band)) }
	},
	learner: tangentLearner(noRidge),
	scaling: scaling{shared: true, relevance: true, limit: true},
}

func movementBins(s Shape, r rhythms) []binRange {
	return r.within(s).bins(s.Rate, dsp.FourierSize(s.Window))
}

func (in *input) movementSpectrum() spectrum {
	const taper = 0.1
	return in.spectrum(taper, dsp.FourierSize(in.Window), span(movementBins(in.Shape, slices.Concat(narrowRhythms, wideRhythm))))
}

// narrowRidges grow as a band's coefficients get scarce beside the channels. Its
// least eigenvalues are then mostly chance, which a logarithm would magnify.
func narrowRidges(s Shape) (ridges []float32) {
	const ridge = 0.3 // with one coefficient for each channel
	for _, band := range movementBins(s, narrowRhythms) {
		ridges = append(ridges, ridge*float32(s.Channels)/float32(band.values()))
	}
	return ridges
}
