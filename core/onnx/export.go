package onnx

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
)

const (
	producer    = "spindle"
	metadataKey = "spindle"
)

// A Description is what an export holds of a model beside its scaler and classifier.
type Description struct {
	Classes    []string        `json:"classes,omitempty"`
	Target     string          `json:"target,omitempty"`
	Pipeline   *pipeline.Spec  `json:"pipeline,omitempty"`
	Learnt     []float32       `json:"whitener,omitempty"`
	Columns    []string        `json:"columns,omitempty"`
	Policy     model.Smoothing `json:"policy,omitzero"`
	Calibrated bool            `json:"calibrated,omitempty"`
}

// Describe leaves out a model's validation, and what watches over its signal.
func Describe(m *model.Model) Description {
	return Description{m.Classes, m.Target, m.Pipeline, m.Learnt(), m.Columns, m.Smoothing, m.Calibrated}
}

// Model returns the described model, which may lack a classifier so far.
func (d Description) Model(t *features.Transform, c model.Classifier) *model.Model {
	m := &model.Model{
		Classes: d.Classes, Target: d.Target, Pipeline: d.Pipeline, Columns: d.Columns,
		Smoothing: d.Policy, Calibrated: d.Calibrated, Transform: t, Classifier: c,
	}
	m.SetLearnt(d.Learnt)
	return m
}

// metadata is what an export holds beside its graph.
type metadata struct {
	Description
	Fill     map[int]float32 `json:"fill,omitempty"`
	Kind     string          `json:"kind"`
	Network  mlp.Spec        `json:"network,omitzero"`
	Pairwise bool            `json:"pairwise,omitempty"`
	Counts   []int           `json:"vectors_by_class,omitempty"`
	Coupling svm.Coupling    `json:"coupling,omitempty"`
}

// Export returns a valid model as an ONNX file.
func Export(m *model.Model) ([]byte, error) {
	g, err := build(m)
	if err != nil {
		return nil, err
	}
	return g.Marshal(), nil
}

func build(m *model.Model) (*graph.Model, error) {
	b := &builder{
		Model: graph.Model{Producer: producer, Inputs: []graph.Value{{Name: "features", Type: graph.Float, Dims: []int64{0, int64(m.Width())}}}},
		about: metadata{Description: Describe(m), Kind: m.Kind()},
	}
	x := b.transform("features", m.Transform)
	switch c := m.Classifier.(type) {
	case *mlp.Network:
		b.network(x, c)
	case *svm.Linear:
		b.linear(x, c.Params())
	case *svm.RBF:
		if int64(c.SupportVectors())*int64(c.Inputs()+svm.Pairs(c.Outputs())) > graph.MaxValues {
			return nil, fmt.Errorf("as ONNX %w", graph.ErrTooLarge)
		}
		b.rbf(x, c.Params())
	default:
		return nil, errors.New("ONNX's int8 arithmetic is not that of a quantized model; export its original")
	}
	if b.err != nil {
		return nil, b.err
	}
	if m.Target != "" {
		b.output("value", graph.Float, 0, 1)
	} else {
		b.output("probabilities", graph.Float, 0, int64(len(m.Classes)))
		b.opWith("ArgMax", integers{"axis": 1, "keepdims": 0}, "probabilities")
		b.output("label", graph.Int64, 0)
	}
	about, err := json.Marshal(b.about)
	b.Metadata = map[string]string{metadataKey: string(about)}
	return &b.Model, err
}

// A builder's methods add to the graph, and return the name of what they added.
type builder struct {
	graph.Model
	about metadata
	err   error
}

type integers map[string]int64

func (b *builder) op(op string, inputs ...string) string { return b.opWith(op, nil, inputs...) }

func (b *builder) opWith(op string, attributes integers, inputs ...string) string {
	output := op + "_" + strconv.Itoa(len(b.Nodes))
	n := graph.Node{Op: op, Inputs: inputs, Outputs: []string{output}, Attributes: map[string]*graph.Tensor{}}
	for name, value := range attributes {
		n.Attributes[name] = &graph.Tensor{Ints: []int64{value}}
	}
	b.Nodes = append(b.Nodes, n)
	return output
}

func (b *builder) last() *graph.Node { return &b.Nodes[len(b.Nodes)-1] }

// output makes the latest node's last output one of the graph's.
func (b *builder) output(name string, element graph.Type, dims ...int64) {
	b.last().Outputs[len(b.last().Outputs)-1] = name
	b.Outputs = append(b.Outputs, graph.Value{Name: name, Type: element, Dims: dims})
}

// ml adds an operator of the machine learning domain.
func (b *builder) ml(op, x string, attributes map[string]*graph.Tensor) string {
	output := b.op(op, x)
	b.last().ML, b.last().Attributes = true, attributes
	return output
}

func floatList(values ...float32) *graph.Tensor {
	return &graph.Tensor{Dims: []int64{int64(len(values))}, Floats: values}
}

func intList(values ...int64) *graph.Tensor {
	return &graph.Tensor{Dims: []int64{int64(len(values))}, Ints: values}
}

func (b *builder) floats(name string, values []float32, dims ...int) string {
	t := &graph.Tensor{Name: name, Type: graph.Float, Floats: values}
	for _, n := range dims {
		t.Dims = append(t.Dims, int64(n))
	}
	b.Constants = append(b.Constants, t)
	return name
}

func (b *builder) scalar(name string, value float32) string { return b.floats(name, []float32{value}) }

func (b *builder) ints(name string, values ...int64) string {
	b.Constants = append(b.Constants, &graph.Tensor{Name: name, Type: graph.Int64, Dims: []int64{int64(len(values))}, Ints: values})
	return name
}

func (b *builder) transform(x string, t *features.Transform) string {
	width := t.Width()
	if b.about.Fill = t.Fill; len(t.Fill) > 0 {
		values, filled := make([]float32, width), make([]float32, width)
		for feature, v := range t.Fill {
			values[feature], filled[feature] = v, 1
		}
		wanted := b.op("Greater", b.floats("scaler.filled", filled, width), b.scalar("scaler.half", 0.5))
		x = b.op("Where", b.op("And", b.op("IsNaN", x), wanted), b.floats("scaler.fill", values, width), x)
	}
	x = b.op("Sub", x, b.floats("scaler.mean", t.Mean, width))
	x = b.op("Mul", x, b.floats("scaler.scale", t.Scale, width))
	if t.Limit > 0 {
		limit := b.scalar("scaler.limit", t.Limit)
		x = b.op("Mul", b.op("Tanh", b.op("Div", x, limit)), limit)
	}
	if rows := len(t.Projection) / width; rows > 0 {
		x = b.opWith("Gemm", integers{"transB": 1}, x, b.floats("scaler.projection", t.Projection, rows, width))
		x = b.op("Pad", x, b.ints("scaler.padding", 0, 0, 0, int64(width-rows)))
	}
	return x
}

// dense takes weights with a row for each output.
func (b *builder) dense(x, prefix string, weights, bias []float32) string {
	return b.opWith("Gemm", integers{"transB": 1},
		x, b.floats(prefix+"weight", weights, len(bias), len(weights)/len(bias)), b.floats(prefix+"bias", bias, len(bias)))
}

var activationOps = map[mlp.Activation]string{mlp.ReLU: "Relu", mlp.LeakyReLU: "LeakyRelu", mlp.Sigmoid: "Sigmoid", mlp.Tanh: "Tanh"}

func layerPrefix(i int) string { return "layers." + strconv.Itoa(i) + "." }

func (b *builder) network(x string, network *mlp.Network) {
	spec := network.Spec()
	b.about.Network = spec
	for i, layer := range network.Layers() {
		if i > 0 {
			x = b.op(activationOps[spec.Activation], x)
			if spec.Activation == mlp.LeakyReLU {
				b.last().Attributes["alpha"] = &graph.Tensor{Floats: []float32{spec.Alpha}}
			}
		}
		x = b.dense(x, layerPrefix(i), layer.Weights, layer.Bias)
	}
	if spec.Output == mlp.Softmax {
		b.op("Softmax", x)
	}
}

func transposed(matrix []float32, columns int) []float32 {
	rows, result := len(matrix)/columns, slices.Clone(matrix)
	for i, v := range matrix {
		result[i%columns*rows+i/columns] = v
	}
	return result
}
