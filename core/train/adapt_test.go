package train_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

var network = train.Recipe{Features: "eeg", Hidden: []int{32}, Activation: mlp.ReLU}

func original(t *testing.T, recipe train.Recipe) *model.Model {
	t.Helper()
	opts := train.Options{Recipe: recipe, Folds: train.NoValidation}
	opts.Pipeline.Band = []float64{}
	m, _ := fit(t, rhythms(1, 4, 20, 20, 10), opts)
	m, err := model.Read(bytes.NewReader(saved(t, m)))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAdaptLearnsANewWearerFromAMinute(t *testing.T) {
	for name, c := range map[string]struct {
		recipe train.Recipe
		head   train.Kind
	}{
		"whole MLP": {network, ""}, "MLP head": {network, train.MLP}, "SVM head": {network, train.LinearSVM},
		"linear SVM": {linear.Recipe, ""}, "RBF SVM": {train.Recipe{Features: "eeg", C: 1, Gamma: 0.01}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			old := original(t, c.recipe)
			before := saved(t, old)
			// This wearer's rhythms are the other way round, and so is the list of classes.
			wearer := rhythms(2, 2, 30, 20, 10)
			slices.Reverse(wearer.Classes)
			m, report, err := train.Adapt(t.Context(), old, wearer, c.head, train.Options{})
			if err != nil {
				t.Fatal(err)
			}
			tomorrow := evaluate(t, m, rhythms(3, 2, 30, 10, 20), train.EvalOptions{})
			if !report.Adapted || report.Before.Accuracy > 0.1 || tomorrow.Accuracy < 0.9 {
				t.Errorf("from %.2f to %.2f, and %.2f on new data", report.Before.Accuracy, report.Validation.Accuracy, tomorrow.Accuracy)
			}
			if !bytes.Equal(saved(t, old), before) || !slices.Equal(m.Classes, old.Classes) || len(m.Pipeline.Band) != 0 {
				t.Error("the old model, the order of the classes or the filter changed")
			}
			if was, ok := old.Classifier.(*mlp.Network); ok {
				if frozen := reflect.DeepEqual(was.Layers()[0], m.Classifier.(*mlp.Network).Layers()[0]); frozen != (c.head != "") {
					t.Errorf("hidden layer frozen: %v", frozen)
				}
			}
		})
	}
}

func TestAdaptKeepsAModelThatItCannotBeat(t *testing.T) {
	old := original(t, network)
	if m, report, err := train.Adapt(t.Context(), old, rhythms(2, 2, 30, 20, 10), "", train.Options{}); err != nil || m != old || report.Adapted {
		t.Errorf("adapted: %v, %v", report.Adapted, err)
	}
}

func TestOtherClassesNeedANewHead(t *testing.T) {
	old, task := original(t, network), rhythms(2, 4, 15, 20, 10)
	task.Classes = []string{"left", "right"}
	if _, _, err := train.Adapt(t.Context(), old, task, "", train.Options{}); err == nil || !strings.Contains(err.Error(), "Options.Head") {
		t.Errorf("error %v", err)
	}
	m, _, err := train.Adapt(t.Context(), old, task, train.LinearSVM, train.Options{})
	if err != nil || !slices.Equal(m.Classes, task.Classes) {
		t.Errorf("%v, %v", m, err)
	}
}
