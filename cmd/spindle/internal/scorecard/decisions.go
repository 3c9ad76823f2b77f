package scorecard

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

// Longer lists are cut short. The JSON has them whole.
const (
	unitsShown  = 10
	eventsShown = 40
)

// Policy prints how a model turns its answers into something to act on.
func Policy(w io.Writer, m *model.Model) {
	s, _ := m.Resolve(model.Smoothing{}) // a valid model's own settings suit it
	text := "each decision on its own"
	if s.Windows > 1 && m.Pipeline != nil {
		text = fmt.Sprintf("the average of about %d windows, which costs %.3g s", s.Windows, m.Delay(s))
	}
	if s.Confidence*float64(len(m.Classes)) > 1+1e-9 {
		text += fmt.Sprintf("; unknown below a probability of %.2g", s.Confidence)
	}
	fmt.Fprintf(w, "Policy\t%s\n", text)
	for _, a := range s.Alarms {
		fmt.Fprintf(w, "Alarm\t%s at a probability of %g, after %g s, held for %g s\n", console.Text(a.Class), a.Threshold, a.MinDuration, a.Hold)
	}
	if e := m.Electrodes; e != nil {
		fmt.Fprintf(w, "Electrodes\tcan spare %d of %d%s\n", e.Spare, m.Pipeline.Channels, exceptions(e, m.Channels()))
	}
}

// exceptions names the channels that a model cannot spare, alone or together.
func exceptions(e *model.Electrodes, names []string) string {
	var needed []string
	for _, c := range e.Essential {
		needed = append(needed, names[c])
	}
	for _, group := range e.Groups {
		var members []string
		for _, c := range group {
			members = append(members, names[c])
		}
		needed = append(needed, strings.Join(members, " with "))
	}
	if e.Spare == 0 || needed == nil {
		return ""
	}
	return ", but not " + console.Text(strings.Join(needed, ", "))
}

// Report prints the scores of a classifier or a regression, and those of its worst units.
func Report(w io.Writer, classes []string, r eval.Report, units eval.Kind) {
	if r.Errors != nil {
		fmt.Fprintf(w, "Mean absolute error\t%.4g, over %s; always giving the mean has %.4g\n", r.MAE, units.Count(r.Units), r.ConstantMAE)
		fmt.Fprintf(w, "RMS error\t%.4g\nCorrelation\t%.3f\n", r.RMSE, r.R)
	} else {
		scores(w, classes, *r.Scores, r.StateAccuracy, units)
	}
	if len(r.ByUnit) < 2 {
		return
	}
	loss := func(u eval.UnitScore) float64 {
		if u.MAE != nil {
			return *u.MAE
		}
		return -*u.Accuracy
	}
	worst := slices.SortedStableFunc(slices.Values(r.ByUnit), func(a, b eval.UnitScore) int { return cmp.Compare(loss(b), loss(a)) })
	heading := "By " + units.Noun()
	if len(worst) > unitsShown {
		worst = worst[:unitsShown/2]
		heading = "The worst " + units.Count(len(worst))
	}
	if r.Errors != nil {
		fmt.Fprintf(w, "\n%s\tMean absolute error\n", heading)
	} else {
		fmt.Fprintf(w, "\n%s\tLabel\tState\n", heading)
	}
	for _, u := range worst {
		if u.MAE != nil {
			fmt.Fprintf(w, "%s\t%.4g\n", console.Text(u.Name), *u.MAE)
		} else {
			fmt.Fprintf(w, "%s\t%s\t%s\n", console.Text(u.Name), Percent(*u.Accuracy), Percent(*u.StateAccuracy))
		}
	}
}

// Events prints how well the events of one class were detected, and by which other alarms they could be.
func Events(w io.Writer, r *train.EventReport) {
	rules := fmt.Sprintf("found by any overlap, or up to %.3g s late", r.Rules.Late)
	if r.Rules == eval.SzCORE() {
		rules = "by the SzCORE rules"
	}
	fmt.Fprintf(w, "Events\t%s, %s, over %.2f h\n", console.Text(r.Class), rules, r.Seconds/3600)
	fmt.Fprintf(w, "Sensitivity\t%s (%d of %d found)\n", optional("%.1f %%", 100, r.Sensitivity), r.Found, r.References)
	fmt.Fprintf(w, "Precision\t%s\n", optional("%.1f %%", 100, r.Precision))
	fmt.Fprintf(w, "F1\t%s\n", optional("%.3f", 1, r.F1))
	fmt.Fprintf(w, "False alarms\t%s a day (%d in all)\n", optional("%.1f", 1, r.FalseAlarmsPerDay), r.FalseAlarms)
	fmt.Fprintf(w, "Mean latency\t%s\n", optional("%.1f s", 1, r.MeanLatency))

	if len(r.List) > 0 {
		fmt.Fprintln(w, "\nRecording\tOnset\tDuration\tResult\tLatency")
	}
	for _, o := range r.List[:min(len(r.List), eventsShown)] {
		fmt.Fprintf(w, "%s\t%.1f s\t%.1f s\t%s\t%s\n", console.Text(o.Source), o.Onset, o.Duration, o.Result, optional("%.1f s", 1, o.Latency))
	}
	if more := len(r.List) - eventsShown; more > 0 {
		fmt.Fprintf(w, "and %d more, which --json lists\n", more)
	}

	fmt.Fprintln(w, "\nWith --alarm\tSensitivity\tFalse alarms an hour\tMean latency\tTime in alarm")
	for _, s := range r.Sweep {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", console.Text(s.String()), optional("%.1f %%", 100, s.Sensitivity),
			optional("%.2f", 1, s.FalseAlarmsPerHour), optional("%.1f s", 1, s.MeanLatency), Percent(s.AlarmSeconds/max(s.Seconds, 1e-9)))
	}
	fmt.Fprintln(w, "\nspindle policy MODEL --alarm ... stores one. Its figures here flatter it, so check it on other recordings.")
}

func optional(format string, factor float64, v *float64) string {
	if v == nil {
		return "-"
	}
	return fmt.Sprintf(format, *v*factor)
}
