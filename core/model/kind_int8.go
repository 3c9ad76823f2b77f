package model

import (
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/quant"
)

func encodeInt8Layer(s *store, prefix string, layer quant.Layer) {
	put(s, prefix+"weight", layer.Weights, layer.Out, layer.In)
	putScales(s, prefix+"scale", layer.Scales)
	put(s, prefix+"bias", layer.Bias)
}

func decodeInt8Layer(s *store, prefix string) quant.Layer {
	layer := quant.Layer{Scales: vector[float32](s, prefix+"scale"), Bias: vector[float32](s, prefix+"bias")}
	layer.Weights, layer.Out, layer.In = matrix[int8](s, prefix+"weight")
	return layer
}

func encodeInt8MLP(s *store, network *mlp.Int8Network) settings {
	for i, layer := range network.Layers() {
		encodeInt8Layer(s, layerName(i, ""), layer)
	}
	return encodeSpec(network.Spec())
}

func decodeInt8MLP(s *store, about settings) (*mlp.Int8Network, error) {
	var layers []quant.Layer
	for i := 0; s.has(layerName(i, "weight")); i++ {
		layers = append(layers, decodeInt8Layer(s, layerName(i, "")))
	}
	return mlp.NewInt8(layers, decodeSpec(about))
}

func encodeInt8Linear(s *store, machine *svm.Int8Linear) settings {
	p := machine.Params()
	encodeInt8Layer(s, "", p.Layer)
	encodeCalibration(s, p.Calibration)
	return settings{Classes: p.Classes, Pairwise: p.Pairwise, Coupling: p.Coupling}
}

func decodeInt8Linear(s *store, about settings) (*svm.Int8Linear, error) {
	return svm.NewInt8Linear(svm.Int8LinearParams{
		Classes: about.Classes, Pairwise: about.Pairwise, Layer: decodeInt8Layer(s, ""), Calibration: decodeCalibration(s, about),
	})
}

func encodeInt8RBF(s *store, machine *svm.Int8RBF) settings {
	p := machine.Params()
	put(s, "vectors", p.Vectors, len(p.Scales), len(p.Centre))
	putScales(s, "scale", p.Scales)
	put(s, "centre", p.Centre)
	return encodeExpansion(s, p.Expansion)
}

func decodeInt8RBF(s *store, about settings) (*svm.Int8RBF, error) {
	return svm.NewInt8RBF(svm.Int8RBFParams{
		Vectors: vector[int8](s, "vectors"), Scales: vector[float32](s, "scale"), Centre: vector[float32](s, "centre"),
		Expansion: decodeExpansion(s, about),
	})
}
