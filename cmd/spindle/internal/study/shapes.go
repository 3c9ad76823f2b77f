package study

import (
	"context"
	"math"
	"slices"
)

var shapesStudy = Study{
	Name: "shapes", title: "Shape, width and α", paper: alphaPaper, run: runShapes,
	defaults: Settings{Alphas: defaultAlphas, Repeats: 3, Epochs: 8, Rows: 20000, Rate: 0.1},
	quick:    Settings{Alphas: quickAlphas, Repeats: 2, Epochs: 1, Rows: 600},
	full:     Settings{Alphas: allAlphas, Repeats: 20, Epochs: 20},
}

// shapes is the paper's Table 1: each shape's hidden layers at three widths.
var shapes = [...]struct {
	name   string
	hidden [widths][]int
}{
	{"A", [widths][]int{{8, 8, 8}, {32, 32, 32}, {256, 256, 256}}},
	{"B", [widths][]int{{8, 16, 32}, {32, 64, 128}, {128, 256, 512}}},
	{"C", [widths][]int{{16, 8, 4}, {64, 32, 16}, {512, 256, 128}}},
	{"D", [widths][]int{{16, 8, 16}, {64, 32, 64}, {512, 256, 512}}},
	{"E", [widths][]int{{8, 16, 8}, {32, 64, 32}, {256, 512, 256}}},
}

const (
	widths = 3
	// fixedParameters is the size of the networks in Figure A1.
	fixedParameters = 100_000
	// Figure A1 also trains the first fewerRowsShapes on only fewerRows.
	fewerRowsShapes = 3
	fewerRows       = 10_000
)

// narrowFirstLayers are tried in shape B, whose other layers make up the size.
var narrowFirstLayers = [...]int{8, 32}

type shapesFindings struct {
	Summary
	Grids []shapeGrid `json:"grids"`
	// Fixed holds each shape at fixedParameters, on the first data set.
	Fixed []network `json:"fixed_parameters"`
	// Narrow holds shape B at that size, with narrow first layers.
	Narrow []network `json:"narrow_first_layer"`
	// FewerRows holds shapes A to C on fewerRows, if the first data set's grid had more.
	FewerRows []network `json:"fewer_rows,omitempty"`
}

// A shapeGrid holds one data set's networks, by shape and then by width.
type shapeGrid struct {
	Data     string    `json:"data"`
	Networks []network `json:"networks"`
}

func (g shapeGrid) at(shape, width int) network { return g.Networks[shape*widths+width] }

type network struct {
	Shape      string `json:"shape"`
	Hidden     []int  `json:"hidden"`
	Parameters int    `json:"parameters"`
	// Accuracy is the best that an epoch reached on the held-out rows.
	Accuracy  curve   `json:"accuracy"`
	BestAlpha float64 `json:"best_alpha"`
}

func runShapes(ctx context.Context, r *runner) (findings, error) {
	f := &shapesFindings{}
	for i, d := range r.data {
		t, err := r.holdOutThird(d, r.Rows, unitPixels)
		if err != nil {
			return nil, err
		}
		var networks []network
		for _, shape := range shapes {
			for _, hidden := range shape.hidden {
				networks = append(networks, network{Shape: shape.name, Hidden: hidden})
			}
		}
		grid := len(networks)
		if i == 0 {
			networks = append(networks, fixedNetworks(t)...)
		}
		if err := r.measure(ctx, d.Name, t, networks); err != nil {
			return nil, err
		}
		f.Grids = append(f.Grids, shapeGrid{d.Name, networks[:grid]})
		if i > 0 {
			continue
		}
		f.Fixed, f.Narrow = networks[grid:][:len(shapes)], networks[grid+len(shapes):]
		if min(r.Rows, len(d.Items)) > fewerRows {
			f.FewerRows = slices.Clone(networks[:fewerRowsShapes*widths])
			if t, err = r.holdOutThird(d, fewerRows, unitPixels); err != nil {
				return nil, err
			}
			if err := r.measure(ctx, d.Name+", fewer rows", t, f.FewerRows); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (r *runner) measure(ctx context.Context, stage string, t *task, networks []network) error {
	sweeps, err := r.sweeps(ctx, stage, each(networks, func(n network) fit { return r.sgd(t, n.Hidden) }))
	for i, s := range sweeps {
		n := &networks[i]
		n.Parameters, n.Accuracy = t.parameters(n.Hidden), s.curve(history.bestAccuracy)
		n.BestAlpha = n.Accuracy.best(r.Alphas, +1)
	}
	return err
}

func fixedNetworks(t *task) []network {
	var networks []network
	for _, shape := range shapes {
		networks = append(networks, network{Shape: shape.name, Hidden: t.sized(nil, shape.hidden[0])})
	}
	for _, first := range narrowFirstLayers {
		networks = append(networks, network{Shape: "B", Hidden: t.sized([]int{first}, []int{1, 2})})
	}
	return networks
}

// sized follows the given layers with more, in the given proportions, so that
// the network comes as near as it can to fixedParameters.
func (t *task) sized(given, proportions []int) []int {
	var best []int
	miss := math.Inf(1)
	for widest := 1; ; widest++ {
		scale := float64(widest) / float64(slices.Max(proportions))
		hidden := slices.Concat(given, each(proportions, func(p int) int { return max(1, int(math.Round(scale*float64(p)))) }))
		over := float64(t.parameters(hidden) - fixedParameters)
		if math.Abs(over) < miss {
			best, miss = hidden, math.Abs(over)
		}
		if over >= 0 {
			return best
		}
	}
}

func (t *task) parameters(hidden []int) int {
	total, in := 0, t.train.Width
	for _, out := range append(slices.Clone(hidden), t.train.Outputs) {
		total, in = total+(in+1)*out, out
	}
	return total
}
