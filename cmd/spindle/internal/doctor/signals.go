package doctor

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/device/ads1299"
)

const (
	// The datasheet allows the test signal 2 %, and noise adds to that.
	testSignalTolerance = 0.05
	// A real board has several times the datasheet's noise.
	noiseAllowance = 8
	// Gel gives up to 20 kΩ, and dry electrodes a few hundred.
	highOhms = 750e3
	// Scalp EEG with blinks stays well under this.
	restlessMicrovolts = 200
)

// testSignal judges the height of the square wave. Its offset may be hundreds of
// microvolts on a good chip, and its edges are smoothed, so quartiles are used.
func (e *excerpt) testSignal() Check {
	low, high, bad := e.survey(func(samples []float32) float64 {
		sorted := slices.Sorted(slices.Values(samples))
		return float64(sorted[len(sorted)*3/4] - sorted[len(sorted)/4])
	}, func(height float64) bool {
		return math.Abs(height/ads1299.TestSignalMicrovolts-1) <= testSignalTolerance
	})
	check := passed("test signal", "%.0f to %.0f µV from peak to peak, where %.0f is right", low, high, ads1299.TestSignalMicrovolts)
	if bad != "" {
		check.Detail += "; wrong on " + bad
		return check.but(Fail, "check the battery and the analog supply; if only some channels are wrong, the chip is damaged")
	}
	return check
}

func (e *excerpt) noise() Check {
	limit := noiseAllowance * ads1299.TypicalNoise(e.info.Channels[0].Scale, e.info.Rate)
	checker := quality.NewChecker(e.info.Rate, len(e.channels[0]))
	low, high, bad := e.survey(
		func(samples []float32) float64 { return float64(checker.Check(samples, dataset.Rails{}).RMS) },
		func(rms float64) bool { return rms > 0 && rms <= limit })
	check := passed("noise", "%.2f to %.2f µV RMS with the inputs shorted, where up to %.2f is good", low, high, limit)
	if bad != "" {
		check.Detail += "; wrong on " + bad
		return check.but(Fail, "run from a battery, unplug everything that has a mains lead, and move away from chargers")
	}
	return check
}

func (e *excerpt) reference() Check {
	if quality.NewReferenceChecker(e.info.Rate, len(e.channels[0]), len(e.channels)).Loose(slices.Concat(e.channels...)) {
		return passed("reference", "all channels share one large drifting signal").but(Fail, "put the reference electrode back on, and check its lead and plug")
	}
	return passed("reference", "it holds")
}

// contacts judges each electrode. The excerpt with an impedance current may be nil.
func (e *excerpt) contacts(current *excerpt, calibrated bool) []Check {
	checker := quality.NewChecker(e.info.Rate, len(e.channels[0]))
	var checks []Check
	for c, samples := range e.channels {
		reading := checker.Check(samples, e.info.Channels[c].Scale.Rails())
		ohms := math.NaN()
		if current != nil {
			ohms = ads1299.Ohms(current.channels[c], e.info.Rate)
		}
		checks = append(checks, contact("contact "+e.name(c), e.leadOff>>c&1 != 0, reading, ohms, calibrated))
	}
	if len(checks) > 1 && Failures(checks) == len(checks) {
		for i := range checks {
			checks[i].Fix = "every channel is bad, so look first at the reference and bias electrodes"
		}
	}
	return checks
}

func contact(name string, off bool, r quality.Reading, ohms float64, calibrated bool) Check {
	const reseat = "part the hair under it, add gel or saline, and press it on"
	check := passed(name, "%.1f µV RMS, of which %.1f is hum", r.RMS, r.Hum)
	if ohms >= 0 {
		check.Detail += fmt.Sprintf("; about %.0f kΩ", ohms/1000)
	}
	switch {
	case off:
		return passed(name, "electrode off").but(Fail, "put it back on, and check its lead and plug")
	case r.Floating:
		return passed(name, "at a level that no electrode on the skin has").but(Fail, "put it back on, and check its lead and plug")
	case r.Defect == quality.Railed:
		return passed(name, "at the converter's limit").but(Fail, "check that it touches the skin, or lower --sensor-gain")
	case r.Defect == quality.Flat:
		return passed(name, "flat").but(Fail, "check its lead for a break or a short")
	case r.Humming() || ohms > highOhms:
		return check.but(Warn, reseat+"; keep the leads together and away from mains cables")
	case r.Defect == quality.Glitch:
		check.Detail += "; it has spikes"
		return check.but(Warn, "fix the lead so that it cannot move, and check its plug")
	case !calibrated:
		check.Detail += ", at the converter's pin; with --sensor-gain its size is judged too"
	case r.RMS > restlessMicrovolts:
		return check.but(Warn, "sit still and let it settle for a minute; if that does not help, "+reseat)
	}
	return check
}
