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

// DefaultTarget names the target of a regression whose file does not.
const DefaultTarget = "value"

// Options supply what a file does not hold.
type Options struct {
	// Beside is where to look for weights that it keeps in other files, as
	// PyTorch's do by default.
	Beside fs.FS
	// Columns, if set, names all the features of a row. A graph that has an input
	// for each of its columns then takes them from among these.
	Columns []string
	// TwoClasses takes a lone plain score for the logit of the second of two
	// classes. Otherwise it is a regression's value.
	TwoClasses bool
}

// An Imported is a model from an ONNX file, with no baseline.
type Imported struct {
	// Model takes rows of a table, unless it was exported from Spindle with a pipeline.
	*model.Model
	// Named is set if the file named the classes or the target. Otherwise classes
	// are numbered from 0.
	Named bool
	// Logits is set if the graph ended in plain scores, which were taken for logits.
	Logits bool
	// LoneScore is set if it ended in one, so that Options.TwoClasses decided its task.
	LoneScore bool
	// Uncalibrated is set for an SVM that has labels but no probabilities of its own.
	Uncalibrated bool
}

// Import reads an ONNX file.
func Import(file []byte, opts Options) (Imported, error) {
	g, err := graph.Unmarshal(file, opts.Beside)
	if err != nil {
		return Imported{}, err
	}
	var about metadata
	text, ours := g.Metadata[metadataKey]
	if ours {
		if err := json.Unmarshal([]byte(text), &about); err != nil {
			return Imported{}, fmt.Errorf("its Spindle metadata are malformed: %w", err)
		}
		if m := restore(g, about); m != nil {
			return Imported{Model: m, Named: true}, nil
		}
		opts.TwoClasses = about.Target == ""
	}
	result, err := traceGraph(g, opts)
	switch {
	case err != nil && ours:
		return Imported{}, fmt.Errorf("it was changed after Spindle exported it, and %w", err)
	case err != nil:
		return Imported{}, err
	case ours:
		result.Model, result.Named, result.LoneScore = about.Model(result.Transform, result.Classifier), true, false
	}
	return result, result.Validate()
}

// traceGraph follows the graph from its inputs, and gathers the model on the way.
func traceGraph(g *graph.Model, opts Options) (Imported, error) {
	foldCalibration(g)
	endAtVotes(g)
	if err := checkOperators(g); err != nil {
		return Imported{}, err
	}
	index, err := newIndex(g)
	if err != nil {
		return Imported{}, err
	}
	output := index.mainOutput()
	if output == "" {
		return Imported{}, errors.New("none of its outputs depends on its input")
	}
	s, err := newTrace(index, opts.Columns)
	if err != nil {
		return Imported{}, err
	}
	t, err := s.follow(output)
	if err != nil {
		return Imported{}, err
	}
	if err := index.checkAllTraced(); err != nil {
		return Imported{}, err
	}
	return t.finish(opts)
}

// helperOps may compute constants and shapes, off the path that the data take.
var helperOps = []string{"Constant", "Transpose", "Sqrt", "Shape", "Slice"}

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
	if slices.Contains(unknown, "Sum") && slices.ContainsFunc(g.Nodes, isClassifier) {
		return errors.New("it combines or recalibrates classifiers, which is supported only for two classes, a sigmoid and ensemble=False; export one SVC itself")
	}
	if len(unknown) > shown {
		unknown = append(unknown[:shown], "more")
	}
	return fmt.Errorf("it uses operators that are not supported (%.200s); only dense networks and SVMs can be imported", strings.Join(unknown, ", "))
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
