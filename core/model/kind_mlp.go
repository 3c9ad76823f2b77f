package model

import (
	"cmp"
	"strconv"

	"github.com/spindle-eeg/spindle/core/mlp"
)

func layerName(i int, part string) string { return "layers." + strconv.Itoa(i) + "." + part }

func encodeMLP(s *store, network *mlp.Network) settings {
	for i, layer := range network.Layers() {
		put(s, layerName(i, "weight"), layer.Weights, layer.Out, layer.In)
		put(s, layerName(i, "bias"), layer.Bias)
	}
	return encodeSpec(network.Spec())
}

func encodeSpec(spec mlp.Spec) settings {
	about := settings{Activation: spec.Activation, Alpha: spec.Alpha}
	if spec.Output != mlp.Softmax {
		about.Output = spec.Output
	}
	return about
}

func decodeMLP(s *store, about settings) (*mlp.Network, error) {
	var layers []mlp.Layer
	for i := 0; s.has(layerName(i, "weight")); i++ {
		layer := mlp.Layer{Bias: vector[float32](s, layerName(i, "bias"))}
		layer.Weights, layer.Out, layer.In = matrix[float32](s, layerName(i, "weight"))
		layers = append(layers, layer)
	}
	return mlp.New(layers, decodeSpec(about))
}

func decodeSpec(about settings) mlp.Spec {
	return mlp.Spec{Activation: about.Activation, Alpha: about.Alpha, Output: cmp.Or(about.Output, mlp.Softmax)}
}
