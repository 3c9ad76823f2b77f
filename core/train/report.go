package train

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
)

// A Report says what was trained, on what, and how well it does.
type Report struct {
	Classes []string `json:"classes,omitempty"`
	// Target names what a regression estimates.
	Target string `json:"target,omitempty"`
	// Counts holds each class's number of windows or rows, or in a regression their one number.
	Counts  []int   `json:"counts"`
	LeftOut LeftOut `json:"left_out"`
	// Recipe holds the settings of the final model.
	Recipe Recipe `json:"recipe"`
	// Parameters counts the numbers in its classifier.
	Parameters int `json:"parameters"`
	// FitSeconds is the time of the final fit alone: its scaler, classifier and calibration.
	FitSeconds float64 `json:"fit_seconds"`
	// Validation is nil if it was skipped.
	Validation *Validation `json:"validation,omitempty"`
	// Search holds the trials that chose the recipe, the best first.
	Search []Trial `json:"search,omitempty"`
	// Views holds the kinds of features that the search compared, the best first.
	Views []View `json:"views,omitempty"`
	// Epochs follows the final fit of an MLP. Those that early stopping watched
	// have a validation score.
	Epochs []mlp.Epoch `json:"epochs,omitempty"`
	// Warnings holds what a user should be told beside the figures.
	Warnings []string `json:"warnings,omitempty"`
	// Inputs holds the rows that the classifier was fitted to, after the model's
	// Transform, if Options.KeepInputs asked for them.
	Inputs *dataset.Table `json:"-"`
}

// Validation scores every window or row by the one fold that did not train on it.
type Validation struct {
	Split eval.Kind `json:"split"`
	Folds int       `json:"folds"`
	eval.Report
	// Recipes holds what each fold's own search chose.
	Recipes []Recipe `json:"recipes,omitempty"`
}

// stored is the part that a model file keeps.
func (v *Validation) stored() *model.Validation {
	stored := &model.Validation{Split: string(v.Split), Folds: v.Folds, Units: v.Units, Errors: v.Errors}
	if v.Scores != nil {
		stored.Accuracy, stored.Interval = v.Accuracy, v.Intervals["accuracy"]
		stored.BalancedAccuracy, stored.Chance, stored.Confusion = v.BalancedAccuracy, v.Chance, v.Confusion
	}
	return stored
}

func (t *trainer) newReport(f *fitted) Report {
	report := Report{
		Classes: t.classes, Target: t.set.Target, Counts: classCounts(t.truth(t.rows)), LeftOut: t.leftOut,
		Recipe: f.recipe, Parameters: f.size, FitSeconds: f.seconds, Search: f.choice.trials, Views: f.choice.compared,
		Epochs: f.epochs, Warnings: slices.Clone(t.warnings),
	}
	if f.unconverged {
		report.Warnings = append(report.Warnings, "the SVM did not converge; it is usable, but a smaller Recipe.C may do better")
	}
	if t.KeepInputs {
		units, _ := eval.Units(pick(t.items, t.rows), defaultFolds)
		report.Inputs = &dataset.Table{Width: f.Inputs(), X: f.inputs(t.rows), Y: t.truth(t.rows), Values: pick(t.values, t.rows), Groups: units}
	}
	return report
}

// validation scores predictions for the labelled rows.
func (d *data) validation(split *eval.Split, heldOut *eval.Predictions) *Validation {
	kind := unitKind(d.set, split.Kind)
	heldOut.Names = unitNames(d.set, heldOut.Items, heldOut.Units, kind)
	return &Validation{Split: kind, Folds: len(split.Folds), Report: heldOut.Report()}
}

// warnAbout notes what the figures do not show about the data and their split.
func (d *data) warnAbout(split *eval.Split) {
	if n := d.leftOut.InvalidFrames; n > 0 {
		d.warnf("%d samples are NaN or infinite, and no window spans them", n)
	}
	if bad := d.leftOut.Bad(); bad > len(d.rows)/4 {
		d.warnf("%d windows had a bad signal, most often on %s; mend that or leave it out with Options.Channels", bad, d.leftOut.Channel)
	}
	if n := d.leftOut.Trials(); n > 0 {
		d.warnf("%d of the windows that markers ask for are left out: %s", n, d.leftOut.whyTrials())
	}
	if n := d.leftOut.Repeated; n > 0 {
		d.warnf("%d windows are copies of others, sample for sample, and are left out", n)
	}
	if d.leftOut.Surplus > 0 {
		d.warnf("to save memory, %d windows or rows of the commonest classes are in neither training nor the figures; raise Options.MaxWindows to use them", d.leftOut.Surplus)
	}
	if split != nil && split.Kind != eval.ByGroup && d.grouped() {
		d.warnf("a class lies wholly in one group, so groups could not be held out; the figures are for groups that the model has seen")
	}
}

// grouped reports whether any group holds more than one recording or row.
func (d *data) grouped() bool {
	recordings := map[int]int{}
	for _, item := range d.items {
		if first, seen := recordings[item.Group]; seen && first != item.Recording {
			return true
		}
		recordings[item.Group] = item.Recording
	}
	return false
}
