package model

import "github.com/spindle-eeg/spindle/core/svm"

func encodeCalibration(s *store, c svm.Calibration) {
	if len(c.Slopes) == 0 { // A regression has none.
		return
	}
	put(s, "calibration.slopes", c.Slopes)
	put(s, "calibration.offsets", c.Offsets)
}

func decodeCalibration(s *store, about settings) svm.Calibration {
	return svm.Calibration{Slopes: optional[float32](s, "calibration.slopes"), Offsets: optional[float32](s, "calibration.offsets"), Coupling: about.Coupling}
}

func encodeLinear(s *store, machine *svm.Linear) settings {
	p := machine.Params()
	put(s, "weight", p.Weights, len(p.Bias), p.Inputs)
	put(s, "bias", p.Bias)
	encodeCalibration(s, p.Calibration)
	return settings{Classes: p.Classes, Pairwise: p.Pairwise, Coupling: p.Coupling}
}

func decodeLinear(s *store, about settings) (*svm.Linear, error) {
	p := svm.LinearParams{Classes: about.Classes, Pairwise: about.Pairwise, Bias: vector[float32](s, "bias"), Calibration: decodeCalibration(s, about)}
	p.Weights, _, p.Inputs = matrix[float32](s, "weight")
	return svm.NewLinear(p)
}

func encodeExpansion(s *store, e svm.Expansion) settings {
	rows := max(len(e.Counts)-1, 1)
	put(s, "coefficients", e.Coefficients, rows, len(e.Coefficients)/rows)
	put(s, "rho", e.Rho)
	encodeCalibration(s, e.Calibration)
	return settings{Gamma: e.Gamma, Counts: e.Counts, Coupling: e.Coupling}
}

func decodeExpansion(s *store, about settings) svm.Expansion {
	return svm.Expansion{
		Gamma:        about.Gamma,
		Counts:       about.Counts,
		Coefficients: vector[float32](s, "coefficients"),
		Rho:          vector[float32](s, "rho"),
		Calibration:  decodeCalibration(s, about),
	}
}

func encodeRBF(s *store, machine *svm.RBF) settings {
	p := machine.Params()
	put(s, "vectors", p.Vectors, machine.SupportVectors(), p.Inputs)
	return encodeExpansion(s, p.Expansion)
}

func decodeRBF(s *store, about settings) (*svm.RBF, error) {
	p := svm.RBFParams{Expansion: decodeExpansion(s, about)}
	p.Vectors, _, p.Inputs = matrix[float32](s, "vectors")
	return svm.NewRBF(p)
}
