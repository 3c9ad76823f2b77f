package plots

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

// Training lays out a training run, which must have kept its inputs. The warnings are all that the terminal gave.
func Training(name string, set *dataset.Set, m *model.Model, r *train.Report, warnings []string) *page.Page {
	p := &page.Page{Title: "Training of " + name, Facts: trainingFacts(set, m, r), Notes: slices.Clone(warnings)}
	if v := r.Validation; v != nil && v.Scores != nil {
		if warning := scorecard.ChanceWarning(*v.Scores); warning != "" {
			p.Notes = slices.Insert(p.Notes, 0, strings.ReplaceAll(warning, "\n", " "))
		}
	}
	p.Sections = []page.Section{validationSection(r), searchSection(r), epochsSection(r.Epochs), projectionSection(r)}
	if network, ok := m.Classifier.(*mlp.Network); ok && len(network.Hidden()) > 0 {
		p.Sections = append(p.Sections, page.Section{
			Title: "Hidden activity", Charts: Activity(r.Classes, MeanActivity(network, r.Inputs.X, r.Inputs.Y)),
			Text: "Each point is a unit of the last hidden layer, at its mean output for two classes. One that lies on the line is as active for both.",
		})
	}
	p.Sections = append(p.Sections, dataSection(set))
	return p
}

// Interval spells out a share with its interval, in per cent.
func Interval(share float64, bounds eval.Interval) string {
	return fmt.Sprintf("%.1f (%.1f to %.1f)", 100*share, 100*bounds[0], 100*bounds[1])
}

func validationSection(r *train.Report) page.Section {
	v := r.Validation
	if v == nil {
		return page.Section{Title: "Validation", Text: "Validation was skipped, so there is no accuracy and no confusion matrix."}
	}
	scores := page.Table{Caption: "Scores, %", Head: []string{"", "Held out (95 % interval)", "Chance"}}
	scores.Add("Accuracy", Interval(v.Accuracy, v.Intervals["accuracy"]), fmt.Sprintf("%.1f", 100*v.Chance))
	scores.Add("Balanced accuracy", Interval(v.BalancedAccuracy, v.Intervals["balanced_accuracy"]), fmt.Sprintf("%.1f", 100*v.BalancedChance))
	for i, class := range v.PerClass {
		scores.Add("Recall of "+r.Classes[i], Interval(class.Recall, class.RecallInterval), "")
	}
	text := fmt.Sprintf("%d folds over %s. Each row was scored by the one fold that did not train on it.", v.Folds, v.Split.Count(v.Units))
	return page.Section{
		Title:  "Validation",
		Text:   strings.TrimSpace(text + " " + strings.ReplaceAll(scorecard.Caveat(v.Split), "\n", " ")),
		Tables: []page.Table{scores, Confusion("Confusion matrix", r.Classes, Shares(v.Confusion))},
	}
}

func searchSection(r *train.Report) page.Section {
	if len(r.Search) == 0 {
		return page.Section{Title: "Search", Text: "The settings were given, so there was no search."}
	}
	trials := page.Table{Head: []string{"Recipe, in order of preference", "Folds tried", "Loss"}}
	for _, t := range r.Search {
		trials.Add(t.Recipe.String(), fmt.Sprint(t.Folds), fmt.Sprintf("%.4f", t.Loss))
	}
	s := page.Section{Title: "Search", Tables: []page.Table{trials}, Text: "These losses chose the model, so they flatter it. " +
		"The validation above repeats the whole search in each fold, and does not."}
	if v := r.Validation; v != nil && v.Recipes != nil {
		folds := page.Table{Head: []string{"Fold", "What its own search chose"}, Prose: true}
		for i, recipe := range v.Recipes {
			folds.Add(fmt.Sprint(i+1), recipe.String())
		}
		s.Tables = append(s.Tables, folds)
	}
	return s
}

func epochsSection(epochs []mlp.Epoch) page.Section {
	s := page.Section{Title: "Learning and entropy"}
	if len(epochs) == 0 {
		s.Text = "An SVM is solved rather than trained in epochs, so it has no learning curves, entropy profile or hidden activity. Give --model mlp to see them."
		return s
	}
	watched := slices.DeleteFunc(slices.Clone(epochs), func(e mlp.Epoch) bool { return e.Validation == mlp.Score{} })
	column := func(epochs []mlp.Epoch, figure func(mlp.Epoch) float64) (values []float64) {
		for _, e := range epochs {
			values = append(values, figure(e))
		}
		return values
	}
	s.Text = "The final fit, epoch by epoch."
	if len(watched) > 0 {
		s.Text += " The validation curve is that of the rows held out for early stopping. Where it ends they rejoin the rest."
	}
	s.Charts = []page.Chart{
		Learning("Loss", "Loss", column(epochs, func(e mlp.Epoch) float64 { return e.Training.Loss }),
			column(watched, func(e mlp.Epoch) float64 { return e.Validation.Loss })),
		Learning("Accuracy", "Accuracy, %", column(epochs, func(e mlp.Epoch) float64 { return 100 * e.Training.Accuracy }),
			column(watched, func(e mlp.Epoch) float64 { return 100 * e.Validation.Accuracy })),
	}
	var layers [][]float64
	for layer := range epochs[0].Entropy {
		layers = append(layers, column(epochs, func(e mlp.Epoch) float64 { return e.Entropy[layer] }))
	}
	if layers != nil {
		s.Charts = append(s.Charts, Layers("Entropy of the hidden layers", EntropyLabel, layers))
	}
	return s
}

func projectionSection(r *train.Report) page.Section {
	s := page.Section{Title: "Principal components", Columns: 4, Text: "A sample of each class, as the classifier receives it."}
	pca, err := train.NewPCA(r.Inputs.X, r.Inputs.Width)
	if err != nil {
		s.Text = fmt.Sprintf("These %d rows of %d features are too few or too wide to analyse.", r.Inputs.Rows(), r.Inputs.Width)
		return s
	}
	s.Charts = Projection(pca, r.Inputs.X, r.Inputs.Y, r.Classes)
	return s
}
