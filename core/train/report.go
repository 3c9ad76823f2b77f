package train

import (
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
)

// A Report says what was trained, on what, and how well it does.
type Report struct {
	Classes []string `json:"classes"`
	// Counts holds each class's number of windows or rows.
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
	eval.Scores
	// Recipes holds what each fold's own search chose.
	Recipes []Recipe `json:"recipes,omitempty"`
}

// stored is the part that a model file keeps.
func (v *Validation) stored() *model.Validation {
	return &model.Validation{
		Split: string(v.Split), Folds: v.Folds, Units: v.Units,
		Accuracy: v.Accuracy, Interval: v.Intervals["accuracy"],
		BalancedAccuracy: v.BalancedAccuracy, Chance: v.Chance, Confusion: v.Confusion,
	}
}

// validation scores probabilities that are held for every item.
func (j *job) validation(split *eval.Split, probabilities []float32) *Validation {
	classes := len(j.classes)
	labelled := make([]float32, 0, len(j.rows)*classes)
	for _, row := range j.rows {
		labelled = append(labelled, probabilities[row*classes:][:classes]...)
	}
	return &Validation{
		Split: unitKind(j.set, split.Kind), Folds: len(split.Folds),
		Scores: eval.Score(labelled, j.truth(j.rows), split.Units),
	}
}

// warnAboutData notes what the figures do not show about the data and their split.
func (j *job) warnAboutData(split *eval.Split) {
	if n := j.leftOut.InvalidFrames; n > 0 {
		j.warnf("%d samples are NaN or infinite, and no window spans them", n)
	}
	if bad := j.leftOut.Bad(); bad > len(j.rows)/4 {
		j.warnf("%d windows had a bad signal, most often on %s; mend that or leave it out with --channels", bad, j.leftOut.Channel)
	}
	if n := j.leftOut.Repeated; n > 0 {
		j.warnf("%d windows are copies of others, sample for sample, and are left out", n)
	}
	if j.leftOut.Surplus > 0 {
		j.warnf("to save memory, %d windows of the commonest classes are in neither training nor the figures; raise --max-windows to use them", j.leftOut.Surplus)
	}
	if split != nil && split.Kind != eval.ByGroup && j.grouped() {
		j.warnf("a class lies wholly in one group, so groups could not be held out; the figures are for groups that the model has seen")
	}
}

// grouped reports whether any group holds more than one recording or row.
func (j *job) grouped() bool {
	recordings := map[int]int{}
	for _, item := range j.items {
		if first, seen := recordings[item.Group]; seen && first != item.Recording {
			return true
		}
		recordings[item.Group] = item.Recording
	}
	return false
}
