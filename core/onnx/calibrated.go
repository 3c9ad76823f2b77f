package onnx

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// sigmoidAttribute is given to a classifier by foldCalibration. It holds the slope and
// the offset that turn the second score into the log-odds of the second class.
const sigmoidAttribute = "spindle.sigmoid"

// plattSteps are how skl2onnx writes a CalibratedClassifierCV of two classes and one
// estimator: p = 1 / (1 + exp(a·score + b)), and then the mean of that one estimate.
var plattSteps = []string{"ArrayFeatureExtractor", "Mul", "Add", "Exp", "Add", "Div", "Sub", "Concat", "Sum", "Div"}

// foldCalibration moves those steps into the classifier before them, and ends the graph there.
func foldCalibration(g *graph.Model) {
	at := slices.IndexFunc(g.Nodes, isClassifier)
	if at < 0 || g.Producer != "skl2onnx" {
		return
	}
	classifier, steps := &g.Nodes[at], plattSteps
	if len(classifier.Outputs) != 2 || classifier.Floats("prob_a") != nil || classifier.Text("post_transform", "NONE") != "NONE" {
		return
	}
	if classifier.Op == "SVMClassifier" { // Its scores have the wrong sign.
		steps = append([]string{"Cast", "Mul"}, steps...)
	}
	// operands holds each step's constant.
	operands, value := []float64{1}, classifier.Outputs[1]
	for i, op := range steps {
		n := g.Nodes[min(at+1+i, len(g.Nodes)-1)]
		if n.Op != op || !slices.Contains(n.Inputs, value) || len(n.Outputs) != 1 {
			return
		}
		if operand, found := scalarOf(g, n); found {
			operands = append(operands, operand)
		}
		value = n.Outputs[0]
	}
	// They end in the sign, the score's column, a, b and four ones.
	c := operands[max(0, len(operands)-8):]
	if len(c) == 8 && c[1] == 1 && slices.Equal(c[4:], []float64{1, 1, 1, 1}) && math.Abs(c[0]) == 1 {
		classifier.Attributes[sigmoidAttribute] = floatList(float32(-c[0]*c[2]), float32(-c[3]))
		g.Nodes, g.Outputs = g.Nodes[:at+1], []graph.Value{{Name: classifier.Outputs[1]}}
	}
}

// scalarOf returns the constant of one element that a node takes.
func scalarOf(g *graph.Model, n graph.Node) (float64, bool) {
	for _, t := range g.Constants {
		if slices.Contains(n.Inputs, t.Name) && len(t.Floats) == 1 {
			return float64(t.Floats[0]), true
		} else if slices.Contains(n.Inputs, t.Name) && len(t.Ints) == 1 {
			return float64(t.Ints[0]), true
		}
	}
	return 0, false
}
