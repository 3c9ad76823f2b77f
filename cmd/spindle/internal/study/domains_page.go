package study

import (
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

// The paper's figures. The accuracies are read from its plots, and the errors of
// the regression with 16 features are those that its authors saved.
var (
	paperAccuracy = map[string]page.Series{
		digits:  {X: []float64{0, 0.5, 1}, Y: []float64{97.6, 97.2, 91.8}},
		fashion: {X: []float64{0, 0.5, 1}, Y: []float64{87.5, 86.9, 85.5}},
	}
	paperMSE = page.Series{Name: "paper, 16 features", X: []float64{0, 0.3, 0.6, 1}, Y: []float64{0.0136, 0.0182, 0.0314, 0.0447}, Style: page.Rings, Colour: 1}
)

const (
	regressionClaim = "In regression the loss rises with α."
	domainsClaim    = "Classification depends much less on α than regression does."
)

func (f *domainsFindings) claims() []page.Claim {
	span := fmt.Sprintf("α = 0 to %g", slices.Max(f.Settings.Alphas))
	regressions := each(f.Regressions, func(r regression) curve { return r.Loss })
	classifications := each(f.Classifications, func(c classification) curve { return c.Loss })
	first, last := f.Regressions[0], f.Regressions[len(f.Regressions)-1]
	growth := func(c curve) estimate { return c.relative().rise() }
	var weaker []estimate
	for _, r := range regressions {
		for _, c := range classifications {
			weaker = append(weaker, growth(r).minus(growth(c)))
		}
	}
	return []page.Claim{
		judge(regressionClaim, "MSE from "+span+": "+list(f.Regressions, func(r regression) string {
			return fmt.Sprintf("%d features %s", r.Features, r.Loss.ends(threeDigits))
		}), each(regressions, curve.rise)...),
		f.Settings.needsLinear(judge("A nonlinear target needs a nonlinear network.",
			fmt.Sprintf("With centred features and Adam, MSE from %s goes from %s.", span, f.Centred.Loss.ends(threeDigits)), f.Centred.Loss.rise())),
		f.Settings.needsLeaky(judge("Leaking costs more when there are more features.",
			fmt.Sprintf("Mean MSE over α up to 0.5, less ReLU's: %s with %d features, and %s with %d. At any α, %d and %d runs diverged, and are left out.",
				f.leakCost(first.Loss).text(threeDigits), first.Features, f.leakCost(last.Loss).text(threeDigits), last.Features, first.Loss.diverged(), last.Loss.diverged()),
			f.leakCost(last.Loss).minus(f.leakCost(first.Loss)))),
		f.Settings.needsLeaky(judge("In classification too, α = 0 has the lowest loss.", list(f.Classifications, func(c classification) string {
			return fmt.Sprintf("%s is lowest at α = %g, and goes from %s", c.Data, c.BestAlpha, c.Loss.ends("%.3f"))
		}), overReLU(classifications)...)),
		judge(domainsClaim,
			fmt.Sprintf("From %s the loss is multiplied by %s in regression, and by %s in classification; ∞ is divergence.",
				span, join(each(regressions, curve.factor)), join(each(classifications, curve.factor))), weaker...),
		f.Settings.needsLinear(judge("Classification does not blow up, even at α = 1.", "Runs that diverged: "+list(f.Classifications, func(c classification) string {
			return fmt.Sprintf("%s %d of %d", c.Data, c.Loss.diverged(), len(c.Loss)*f.Settings.Repeats)
		}), each(classifications, func(c curve) estimate { return estimate{Mean: 0.5 - float64(c.diverged())} })...)),
		f.classCountClaim(),
	}
}

func (f *domainsFindings) leakCost(c curve) estimate { return c.leaky(f.Settings.Alphas).minus(c[0]) }

// overReLU compares every other α of every curve with α = 0.
func overReLU(curves []curve) []estimate {
	var differences []estimate
	for _, c := range curves {
		for a := 1; a < len(c); a++ {
			differences = append(differences, c[:a+1].rise())
		}
	}
	return differences
}

func (f *domainsFindings) classCountClaim() page.Claim {
	byClasses := func(a, b classification) int { return a.Classes - b.Classes }
	few, many := slices.MinFunc(f.Classifications, byClasses), slices.MaxFunc(f.Classifications, byClasses)
	return needs(few.Classes < many.Classes, "data sets with different numbers of classes", judge("α matters more when there are more classes.",
		fmt.Sprintf("The loss rises by %s with %d classes, and by %s with %d.", many.Loss.rise().text("%.3f"), many.Classes, few.Loss.rise().text("%.3f"), few.Classes),
		many.Loss.rise().minus(few.Loss.rise())))
}

func (f *domainsFindings) sections() []page.Section {
	return []page.Section{f.regressionSection(), f.classificationSection()}
}

func (f *domainsFindings) regressionSection() page.Section {
	alphas, mse := f.Settings.Alphas, page.Axis{Label: "Validation MSE", Log: true}
	guess := level("guessing the mean, "+console.Count(f.Centred.Features, "feature"), alphas, f.Centred.Variance)
	theirs := page.Chart{Title: "The authors' training", X: alphaAxis(alphas), Y: mse}
	table := alphaTable(mse.Label, alphas, "Features", "Guessing the mean")
	learnt := 0
	for i, r := range f.Regressions {
		theirs.Series = append(theirs.Series, r.Loss.series(console.Count(r.Features, "feature"), alphas, i))
		table.Add(r.Loss.row(threeDigits, fmt.Sprint(r.Features), console.Figure(r.Variance, 3))...)
		learnt += len(slices.DeleteFunc(slices.Clone(r.Loss), func(e estimate) bool { return !(e.Mean < r.Variance) }))
	}
	theirs.Series = append(theirs.Series, paperMSE, guess)
	table.Add(f.Centred.Loss.row(threeDigits, fmt.Sprint(f.Centred.Features, ", with Adam"), console.Figure(f.Centred.Variance, 3))...)
	return page.Section{
		Title: "Figure 3, left: the regression of Equation 3", Columns: 2,
		Text: fmt.Sprintf("The authors' script adds %d to every feature and takes %d steps of SGD on all the rows. Each step here sees %d rows. "+
			"After those steps, %d of the %d settings do better than guessing the mean. In the second plot the features are centred, "+
			"and Adam trains the network."+missingPoints, regressionCentre, regressionSteps, f.Regressions[0].Batch, learnt, len(alphas)*len(f.Regressions)),
		Charts: []page.Chart{theirs, {
			Title: "Centred, with Adam", X: alphaAxis(alphas), Y: mse,
			Series: []page.Series{f.Centred.Loss.series(console.Count(f.Centred.Features, "feature"), alphas, 1), guess},
		}},
		Tables: []page.Table{table},
	}
}

func (f *domainsFindings) classificationSection() page.Section {
	alphas := f.Settings.Alphas
	loss := page.Chart{Title: "Loss", X: alphaAxis(alphas), Y: page.Axis{Label: "Cross-entropy"}}
	accuracy := page.Chart{Title: "Accuracy", X: alphaAxis(alphas), Y: accuracyAxis}
	losses, accuracies := alphaTable("Validation loss", alphas, "Data"), alphaTable(accuracyAxis.Label, alphas, "Data", "The paper's, at α = 0, 0.5, 1")
	for i, c := range f.Classifications {
		training, paper := c.TrainingLoss.series(c.Data+", training", alphas, i), paperAccuracy[paperData(c.Data)]
		training.Style = page.Dashed
		paper.Name, paper.Style, paper.Colour = "paper, "+paperData(c.Data), page.Rings, i
		loss.Series = append(loss.Series, c.Loss.series(c.Data, alphas, i), training)
		accuracy.Series = append(accuracy.Series, c.Accuracy.times(100).series(c.Data, alphas, i), paper)
		losses.Add(c.Loss.row("%.3f", c.Data)...)
		accuracies.Add(c.Accuracy.times(100).row("%.2f", c.Data, paperData(c.Data)+": "+join(paper.Y))...)
	}
	return page.Section{
		Title: "Figure 3, right: classification", Columns: 2,
		Text: "Table A3's network, with hidden layers of " + join(wideHidden) + ". Validation figures are the best of any epoch, and the " +
			"training loss is the last. The paper's accuracies are read from its plots." + missingPoints,
		Charts: []page.Chart{loss, accuracy}, Tables: []page.Table{losses, accuracies},
	}
}
