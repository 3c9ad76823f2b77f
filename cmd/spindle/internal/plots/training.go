package plots

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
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
	p.Sections = []page.Section{validationSection(r), searchSection(r), epochsSection(r), projectionSection(r)}
	if network, ok := m.Classifier.(*mlp.Network); ok && len(network.Hidden()) > 0 && r.Target == "" {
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
		return page.Section{Title: "Validation", Text: "Validation was skipped, so there are no scores."}
	}
	text := fmt.Sprintf("%d folds over %s. Each row was scored by the one fold that did not train on it.", v.Folds, v.Split.Count(v.Units))
	s := page.Section{Title: "Validation", Text: strings.TrimSpace(text + " " + strings.ReplaceAll(scorecard.Caveat(v.Split), "\n", " "))}
	if v.Errors != nil {
		s.Tables = []page.Table{errorTable(r.Target, v.Errors)}
	} else {
		s.Tables = []page.Table{scoreTable(r.Classes, v.Scores), Confusion("Confusion matrix", r.Classes, Shares(v.Confusion))}
	}
	if len(v.ByUnit) > 1 {
		s.Tables = append(s.Tables, unitTable(v))
	}
	return s
}

func percent(share float64) string { return fmt.Sprintf("%.1f", 100*share) }

func scoreTable(classes []string, s *eval.Scores) page.Table {
	t := page.Table{Caption: "Scores, %", Head: []string{"", "Held out (95 % interval)", "Chance"}}
	t.Add("Accuracy", Interval(s.Accuracy, s.Intervals["accuracy"]), percent(s.Chance))
	t.Add("Balanced accuracy", Interval(s.BalancedAccuracy, s.Intervals["balanced_accuracy"]), percent(s.BalancedChance))
	if s.AUC != nil {
		t.Add("AUC", Interval(*s.AUC, s.Intervals["auc"]), percent(0.5))
	}
	for i, class := range s.PerClass {
		t.Add("Recall of "+classes[i], Interval(class.Recall, class.RecallInterval), "")
	}
	return t
}

func errorTable(target string, e *eval.Errors) page.Table {
	t := page.Table{Caption: "Errors in " + target, Head: []string{"", "Held out", "Always the mean"}}
	t.Add("Mean absolute error", console.Figure(e.MAE, 4), console.Figure(e.ConstantMAE, 4))
	t.Add("RMS error", console.Figure(e.RMSE, 4), "")
	t.Add("Correlation", fmt.Sprintf("%.3f", e.R), "")
	return t
}

// unfoldedUnits is more than most studies have subjects, and fewer than they have trials.
const unfoldedUnits = 30

func unitTable(v *train.Validation) page.Table {
	t := page.Table{Caption: "By " + v.Split.Noun(), Head: []string{"", "Rows", "Accuracy, %"}, Folded: len(v.ByUnit) > unfoldedUnits}
	for _, u := range v.ByUnit {
		if u.MAE != nil {
			t.Head[2] = "Mean absolute error"
			t.Add(u.Name, fmt.Sprint(u.Items), console.Figure(*u.MAE, 4))
		} else {
			t.Add(u.Name, fmt.Sprint(u.Items), percent(*u.Accuracy))
		}
	}
	return t
}

func searchSection(r *train.Report) page.Section {
	if len(r.Search) == 0 && len(r.Views) == 0 {
		return page.Section{Title: "Search", Text: "The settings were given, so there was no search."}
	}
	views := page.Table{Head: []string{"Features", "Correlation with the truth", "Share of the blend, if that is chosen, %"}}
	for _, v := range r.Views {
		views.Add(v.Features, fmt.Sprintf("%.3f", v.Correlation), percent(v.Weight))
		views.Rows[len(views.Rows)-1][2].Shade = v.Weight
	}
	trials := page.Table{Head: []string{"Recipe, in order of preference", "Folds tried", "Loss"}}
	for _, t := range r.Search {
		trials.Add(t.Recipe.String(), fmt.Sprint(t.Folds), fmt.Sprintf("%.4f", t.Loss))
	}
	s := page.Section{Title: "Search", Tables: []page.Table{views, trials}, Text: "These figures chose the model, so they flatter it. " +
		"Validation repeats the whole search in each fold, and does not."}
	if v := r.Validation; v != nil && v.Recipes != nil {
		folds := page.Table{Head: []string{"Fold", "What its own search chose"}, Prose: true}
		for i, recipe := range v.Recipes {
			folds.Add(fmt.Sprint(i+1), recipe.String())
		}
		s.Tables = append(s.Tables, folds)
	}
	return s
}

func epochsSection(r *train.Report) page.Section {
	s, epochs := page.Section{Title: "Learning and entropy"}, r.Epochs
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
	}
	if r.Target == "" {
		s.Charts = append(s.Charts, Learning("Accuracy", "Accuracy, %", column(epochs, func(e mlp.Epoch) float64 { return 100 * e.Training.Accuracy }),
			column(watched, func(e mlp.Epoch) float64 { return 100 * e.Validation.Accuracy })))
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
	s := page.Section{Title: "Principal components", Columns: 4, Text: "A sample of the rows, as the classifier receives it."}
	pca, err := train.NewPCA(r.Inputs.X, r.Inputs.Width)
	if err != nil {
		s.Text = fmt.Sprintf("These %d rows of %d features are too few or too wide to analyse.", r.Inputs.Rows(), r.Inputs.Width)
		return s
	}
	classes, y := r.Classes, r.Inputs.Y
	if r.Target != "" {
		classes, y = thirds(r.Inputs.Values)
		s.Text += " The colours are values of " + r.Target + "."
	}
	s.Charts = Projection(pca, r.Inputs.X, y, classes)
	return s
}

// thirds sorts a regression's rows into three classes of about one size, to colour them by.
func thirds(values []float32) (classes []string, y []int) {
	sorted := slices.Sorted(slices.Values(values))
	edges := []float32{sorted[len(sorted)/3], sorted[2*len(sorted)/3]}
	for _, v := range values {
		third, _ := slices.BinarySearch(edges, v)
		y = append(y, third)
	}
	low, high := console.Figure(float64(edges[0]), 3), console.Figure(float64(edges[1]), 3)
	return []string{"up to " + low, low + " to " + high, "over " + high}, y
}
