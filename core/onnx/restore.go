package onnx

import (
	"reflect"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/svm"
)

// restore returns the model that a graph was exported from. It takes tensors by
// their names, and returns nil unless that model exports to the very same graph,
// since another program may have changed it.
func restore(g *graph.Model, about metadata) *model.Model {
	t := named{}
	for _, constant := range g.Constants {
		t[constant.Name] = constant.Floats
	}
	transform := &features.Transform{Mean: t["scaler.mean"], Scale: t["scaler.scale"], Limit: t.scalar("scaler.limit")}
	transform.Fill, transform.Projection = about.Fill, t["scaler.projection"]
	m := about.Model(transform, nil)
	calibration := svm.Calibration{Slopes: t["calibration.slopes"], Offsets: t["calibration.offsets"], Coupling: about.Coupling}
	var err error
	switch about.Kind {
	case "mlp":
		m.Classifier, err = mlp.New(t.layers(transform.Width()), about.Network)
	case "svm-linear":
		m.Classifier, err = svm.NewLinear(svm.LinearParams{
			Inputs: transform.Width(), Classes: max(len(m.Classes), 1), Weights: t["weight"], Bias: t["bias"],
			Pairwise: about.Pairwise, Calibration: calibration,
		})
	case "svm-rbf":
		m.Classifier, err = svm.NewRBF(svm.RBFParams{Inputs: transform.Width(), Vectors: t["vectors"], Expansion: t.expansion(about.Counts, calibration)})
	}
	if err != nil || m.Validate() != nil {
		return nil
	}
	again, err := build(m)
	if err != nil || !reflect.DeepEqual(again.Nodes, g.Nodes) || !reflect.DeepEqual(again.Constants, g.Constants) {
		return nil
	}
	return m
}

type named map[string][]float32

func (t named) scalar(name string) float32 {
	if len(t[name]) != 1 {
		return 0
	}
	return t[name][0]
}

func (t named) layers(in int) (layers []mlp.Layer) {
	for i := 0; t[layerPrefix(i)+"bias"] != nil; i++ {
		bias := t[layerPrefix(i)+"bias"]
		layers = append(layers, mlp.Layer{In: in, Out: len(bias), Weights: t[layerPrefix(i)+"weight"], Bias: bias})
		in = len(bias)
	}
	return layers
}

// expansion has no coefficients if the counts do not fit the tensors.
func (t named) expansion(counts []int, c svm.Calibration) svm.Expansion {
	e := svm.Expansion{Gamma: t.scalar("gamma"), Counts: counts, Rho: negated(t["bias"]), Calibration: c}
	weights, vectors := t["weight"], int64(0)
	for _, count := range counts {
		if count < 0 || count > len(weights) {
			return e
		}
		vectors += int64(count)
	}
	if len(counts) == 0 || len(counts) > svm.MaxClasses || vectors*int64(max(svm.Pairs(len(counts)), 1)) != int64(len(weights)) {
		return e
	}
	e.Coefficients = make([]float32, max(len(counts)-1, 1)*int(vectors))
	for packed, spread := range places(counts) {
		e.Coefficients[packed] = weights[spread]
	}
	return e
}
