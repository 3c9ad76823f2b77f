// Package scorecard prints training reports and scores for people. Its writers
// must align tab-separated columns, as that of console.Result does.
package scorecard

import (
	"fmt"
	"io"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

// Training prints what was trained, on what, and how it validated.
func Training(w io.Writer, m *model.Model, r train.Report) {
	Data(w, m, r)
	fmt.Fprintf(w, "Model\t%v, %d parameters\n", r.Recipe, r.Parameters)
	if len(r.Search) > 1 {
		fmt.Fprintf(w, "Search\tthe best of %d recipes\n", len(r.Search))
	}
	if len(r.Views) > 1 {
		var views []string
		for _, v := range r.Views {
			views = append(views, fmt.Sprintf("%s %.2f", v.Features, v.Correlation))
		}
		fmt.Fprintf(w, "Features\t%s (held-out correlation with the truth)\n", strings.Join(views, ", "))
	}
	if len(r.Epochs) > 0 {
		fmt.Fprintf(w, "Entropy\t%s nats by layer, from %s in the first epoch\n", numbers(r.Epochs[len(r.Epochs)-1].Entropy), numbers(r.Epochs[0].Entropy))
	}
	Policy(w, m)
	fmt.Fprintf(w, "Final fit\t%.2f s\n", r.FitSeconds)
	v := r.Validation
	if v == nil {
		fmt.Fprintln(w, "Validation\tskipped")
		return
	}
	Split(w, v)
	fmt.Fprintln(w)
	Report(w, r.Classes, v.Report, v.Split)
	fmt.Fprint(w, "\n", Caveat(v.Split))
}

// Data prints what a model was trained on.
func Data(w io.Writer, m *model.Model, r train.Report) {
	total := 0
	for _, count := range r.Counts {
		total += count
	}
	preposition, task := "in ", fmt.Sprintf("%d classes", len(m.Classes))
	if m.Target != "" {
		preposition, task = "for ", "the value of "+console.Text(m.Target)
	}
	switch p := m.Pipeline; {
	case p == nil:
		fmt.Fprintf(w, "Data\t%d rows of %s, %s\n", total, console.Count(m.Width(), "feature"), preposition+task)
	case p.Locked():
		fmt.Fprintf(w, "Data\t%d trials from %g to %g s after each marker; %s at %.6g Hz; %s\n",
			total, p.Epoch.Start, p.Epoch.End, console.Count(p.Channels, "channel"), p.Rate, task)
	default:
		fmt.Fprintf(w, "Data\t%d windows of %d samples, every %d; %s at %.6g Hz; %s\n",
			total, p.Window, p.Hop, console.Count(p.Channels, "channel"), p.Rate, task)
	}
	if text := LeftOut(r.LeftOut); text != "" {
		fmt.Fprintf(w, "Left out\t%s\n", text)
	}
}

// LeftOut describes the windows that had a bad signal, if there were any.
func LeftOut(out train.LeftOut) string {
	if out.Bad() == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %d flat, %d railed, %d glitching, %d with an electrode off, %d with a loose reference; most on %s",
		console.Count(out.Bad(), "window"), out.Flat, out.Railed, out.Glitch, out.LeadOff, out.LooseReference, console.Text(out.Channel))
}

// Split prints how validation held data out.
func Split(w io.Writer, v *train.Validation) {
	how := "split by " + v.Split.Noun()
	if v.Split == eval.WithinRecording {
		how = "within-recording, by blocks of time"
	}
	fmt.Fprintf(w, "Validation\t%d folds, %s\n", v.Folds, how)
}

// Caveat says what a split cannot show, in whole lines.
func Caveat(split eval.Kind) string {
	switch split {
	case eval.WithinRecording:
		return "This is a within-recording figure: only parts of a recording could be held out, so the model\n" +
			"may have learnt that recording rather than the task. Record every class at least once more\n" +
			"(for a value, its whole range), best on another day or with the electrodes put on afresh.\n"
	case eval.ByTrial:
		return "The trials held out come from recordings that were also trained on. Record a second\n" +
			"session to learn how the model does on another day.\n"
	case eval.ByRecording:
		return "If a person gave several of the recordings, the figure is for people whom the model has\n" +
			"seen. --group-by holds out whole people.\n"
	case eval.ByRow:
		return "Rows were held out at random. If several come from one person or recording, the figure\n" +
			"is too high: say which in a subject or recording column, or with --group-by.\n"
	}
	return "No group was both trained on and tested. If the groups are people, the figure is for a new one.\n"
}

// scores prints the scores with their intervals, and the confusion matrix.
func scores(w io.Writer, classes []string, s eval.Scores, state *float64, units eval.Kind) {
	fmt.Fprintf(w, "\tScore\t95 %% interval over %s\n", units.Count(s.Units))
	fraction := func(name, key string, value float64) {
		fmt.Fprintf(w, "%s\t%.3f\t%.3f to %.3f\n", name, value, s.Intervals[key][0], s.Intervals[key][1])
	}
	if s.OneClass() {
		fmt.Fprintf(w, "Accuracy\t%s\t%s; the data have only one class, so this is its recall\n", Percent(s.Accuracy), Range(s.Intervals["accuracy"]))
	} else {
		fmt.Fprintf(w, "Accuracy\t%s\t%s, chance %s\n", Percent(s.Accuracy), Range(s.Intervals["accuracy"]), Percent(s.Chance))
		fmt.Fprintf(w, "Balanced accuracy\t%s\t%s, chance %s\n",
			Percent(s.BalancedAccuracy), Range(s.Intervals["balanced_accuracy"]), Percent(s.BalancedChance))
		fraction("F1", "f1", s.F1)
		fraction("AUC", "auc", *s.AUC)
	}
	fraction("Calibration error", "calibration_error", s.CalibrationError)
	if state != nil {
		fmt.Fprintf(w, "State accuracy\t%s\twith unknown counted as wrong\n", Percent(*state))
	}
	fmt.Fprintln(w)
	confusion(w, classes, s)
	if warning := ChanceWarning(s); warning != "" {
		fmt.Fprint(w, "\n", warning)
	}
}

// ChanceWarning says, in whole lines, if scores are no better than chance.
func ChanceWarning(s eval.Scores) string {
	// With one true class there is no chance level to beat.
	if s.BeatsChance || s.AUC == nil {
		return ""
	}
	return fmt.Sprintf("On this evidence the model is no better than chance: the interval of its balanced\n"+
		"accuracy reaches down to %s, and guessing gives %s.\n", Percent(s.Intervals["balanced_accuracy"][0]), Percent(s.BalancedChance))
}

func confusion(w io.Writer, classes []string, s eval.Scores) {
	fmt.Fprint(w, "True \\ predicted")
	for _, class := range classes {
		fmt.Fprintf(w, "\t%s", console.Text(class))
	}
	fmt.Fprintln(w, "\tRecall")
	for i, row := range s.Confusion {
		fmt.Fprint(w, console.Text(classes[i]))
		for _, count := range row {
			fmt.Fprintf(w, "\t%d", count)
		}
		if class := s.PerClass[i]; class.Items > 0 {
			fmt.Fprintf(w, "\t%s (%s)\n", Percent(class.Recall), Range(class.RecallInterval))
		} else {
			fmt.Fprintln(w, "\t-")
		}
	}
}

// Percent spells out a fraction.
func Percent(fraction float64) string { return fmt.Sprintf("%.1f %%", 100*fraction) }

// Range spells out an interval of fractions.
func Range(i eval.Interval) string { return fmt.Sprintf("%.1f to %.1f %%", 100*i[0], 100*i[1]) }

func numbers(values []float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.2f", values), "[]"), " ", ", ")
}
