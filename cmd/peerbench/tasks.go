package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
)

const accuracies table = "Accuracy|Task|Measure|Spindle|Best usual pipeline|Error ratio|Time: Spindle, pipeline"

// A task is one of those in tasks.json, with the name of its measure.
type task struct{ name, measure string }

const meanError = "MAE"

var tasks = []task{
	{"p300-muse", "AUC"}, {"n170-muse", "AUC"}, {"ssvep-exo", "Accuracy"}, {"ssvep-emotiv", "Accuracy"}, {"movement", "AUC"},
	{"eyes", "Balanced"}, {"arithmetic", "Balanced"}, {"seizure", "Balanced"}, {"anaesthesia", meanError},
}

func (t task) error(r result) float64 {
	if t.measure == meanError {
		return r.Score
	}
	return 100 - r.Score
}

// best returns the pipeline with the least error, and of equals the fastest.
func (t task) best(pipelines []result) result {
	return slices.MinFunc(pipelines, func(a, b result) int { return cmp.Or(cmp.Compare(t.error(a), t.error(b)), bySeconds(a, b)) })
}

func (b *bench) tasks() error {
	folder, folderErr := filepath.Abs(filepath.Join(b.data, "tasks"))
	spindle, spindleErr := filepath.Abs(b.spindle)
	if err := errors.Join(folderErr, spindleErr); err != nil {
		return err
	}
	var meanRatio, ourSeconds, theirSeconds float64
	for _, t := range tasks {
		results, err := b.python(mainPeers, "tasks.run", settings{"folder": folder, "name": t.name, "spindle": spindle})
		if err != nil {
			return err
		}
		ours, theirs := results["spindle"][0], t.best(results["peers"])
		ratio := t.error(ours) / t.error(theirs)
		meanRatio += ratio / float64(len(tasks))
		ourSeconds += ours.Seconds
		theirSeconds += theirs.Seconds
		b.report.add(accuracies, t.name, t.measure, digits(ours.Score), digits(theirs.Score)+" ("+theirs.Name+")",
			digits(ratio), duration(ours.Seconds)+", "+duration(theirs.Seconds))
	}
	b.report.add(accuracies, "All", "", "", "", "**"+digits(meanRatio)+"**", duration(ourSeconds)+", "+duration(theirSeconds))
	return nil
}
