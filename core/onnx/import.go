package onnx

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// MaxBytes is the size of the largest file that Import takes.
const MaxBytes = graph.MaxBytes

// An Imported is a model from an ONNX file, with no baseline.
type Imported struct {
	// Model takes rows of a table, unless it was exported from Spindle with a pipeline.
	*model.Model
	// Named is set if the file named the classes. Otherwise they are numbered from 0.
	Named bool
	// Logits is set if the graph ended in plain scores, which were taken for logits.
	Logits bool
}

// Import reads an ONNX file. Weights that it keeps in other files, as PyTorch's
// do by default, are looked for in beside, which may be nil.
func Import(file []byte, beside fs.FS) (Imported, error) {
	g, err := graph.Unmarshal(file, beside)
	if err != nil {
		return Imported{}, err
	}
	var about metadata
	if text, ours := g.Metadata[metadataKey]; ours {
		if err := json.Unmarshal([]byte(text), &about); err != nil {
			return Imported{}, fmt.Errorf("its Spindle metadata are malformed: %w", err)
		}
		if m := restore(g, about); m != nil {
			return Imported{Model: m, Named: true}, nil
		}
	}
	result, err := trace(g)
	if about.Classes != nil {
		if err != nil {
			return Imported{}, fmt.Errorf("it was changed after Spindle exported it, and %w", err)
		}
		result.Classes, result.Named = about.Classes, true
		result.Pipeline, result.Columns, result.Transform.Whitener = about.Pipeline, about.Columns, about.Whitener
	}
	if err == nil {
		err = result.Validate()
	}
	return result, err
}

// trace follows the graph from its input, and gathers the network on the way.
func trace(g *graph.Model) (Imported, error) {
	if err := checkOperators(g); err != nil {
		return Imported{}, err
	}
	index, err := newIndex(g)
	if err != nil {
		return Imported{}, err
	}
	chain, err := index.mainChain()
	if err != nil {
		return Imported{}, err
	}
	t, err := newTracer(index)
	if err != nil {
		return Imported{}, err
	}
	for _, l := range chain {
		if err := t.step(l); err != nil {
			return Imported{}, fmt.Errorf("its operator %s %w", l.Op, err)
		}
	}
	if t.stage == inLayers && t.activation == nil && t.classes == nil && g.Producer == "skl2onnx" {
		return Imported{}, errors.New("it is a regressor, and a model classifies")
	}
	return t.finish()
}

// helperOps may compute constants and shapes, off the path that the data take.
var helperOps = []string{"Constant", "Transpose", "Sqrt", "Shape", "Gather", "Slice"}

func checkOperators(g *graph.Model) error {
	const shown = 8
	var unknown []string
	for _, n := range g.Nodes {
		if rules[n.Op] == nil && !slices.Contains(helperOps, n.Op) {
			unknown = append(unknown, n.Op)
		}
	}
	if unknown == nil {
		return nil
	}
	unknown = slices.Compact(slices.Sorted(slices.Values(unknown)))
	if len(unknown) > shown {
		unknown = append(unknown[:shown], "more")
	}
	return fmt.Errorf("it uses operators that are not supported (%.200s); only dense networks can be imported", strings.Join(unknown, ", "))
}

// classNames returns the strings or integers of a tensor, which may be nil.
func classNames(t *graph.Tensor) []string {
	if t == nil {
		return nil
	}
	names := slices.Clone(t.Strings)
	for _, n := range t.Ints {
		names = append(names, strconv.FormatInt(n, 10))
	}
	return names
}
