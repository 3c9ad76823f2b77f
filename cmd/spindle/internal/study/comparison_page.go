package study

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
)

// A published holds the slides' figures for one classifier.
type published struct {
	training, test float64
	confusion      [][]float64
}

var (
	slidesSVM = published{0.93126, 0.89034, [][]float64{{0.9116, 0.0667, 0.0217}, {0.2154, 0.7809, 0.0037}, {0.0197, 0.0071, 0.9732}}}
	slidesMLP = published{0.8694, 0.8490, [][]float64{{0.8055, 0.1529, 0.0416}, {0.1507, 0.8240, 0.0253}, {0.0298, 0.0082, 0.9620}}}
)

const (
	slidesHidden   = 82
	slidesRows     = 11500
	slidesTestRows = 4140
	// onePoint is the difference of accuracy that is taken not to matter.
	onePoint = 0.01
	// leastMLPEpochs is a sixth of the default. With fewer, the SVM meets a network that has hardly been trained.
	leastMLPEpochs = 10
)

// The slides' classes, by number.
const (
	tumour = iota
	eyes
	seizure
)

func (f *comparisonFindings) claims() []page.Claim {
	s, r := f.Slides, f.ByRecording
	chance := 1 / float64(len(f.Classes))
	ofMLP := func(claim page.Claim) page.Claim {
		return needs(f.Settings.Epochs >= leastMLPEpochs, fmt.Sprintf("an MLP of %d epochs or more", leastMLPEpochs), claim)
	}
	claims := []page.Claim{
		judge("The classes are very hard to separate in a linear projection onto three dimensions.",
			fmt.Sprintf("A linear SVM on three components scores %s %%. The claim holds if that is nearer chance, %.1f %%, than the RBF SVM's %.1f %%.",
				f.Projected.percent(), 100*chance, 100*s.SVMAccuracy), estimate{Mean: (chance + s.SVMAccuracy) / 2}.minus(f.Projected)),
		ofMLP(judge("The SVM is more accurate than the MLP.",
			fmt.Sprintf("The SVM less the MLP is %s points on the slides' split, and %s when split by %s.",
				s.lead(outcome.accuracy).points(), r.lead(outcome.accuracy).points(), r.Split.Noun()), s.lead(outcome.accuracy), r.lead(outcome.accuracy))),
		ofMLP(f.leakClaim()),
	}
	if !f.onSlidesData {
		return claims
	}
	const allRows = "all the rows of their table, and these are a sample"
	return append([]page.Claim{
		needs(!f.sampled, allRows, ofMLP(f.accuracyClaim())), needs(!f.sampled, allRows, f.widthClaim()), ofMLP(f.recallClaim()), ofMLP(f.activityClaim()),
	}, claims...)
}

func (f *comparisonFindings) accuracyClaim() page.Claim {
	s := f.Slides
	return judge(fmt.Sprintf("The SVM reaches %.1f %% and the MLP %.1f %%.", 100*slidesSVM.test, 100*slidesMLP.test),
		fmt.Sprintf("By their protocol, %s %% and %s %%. The claim holds if neither mean is more than a point under.", s.SVM.Test.percent(), s.MLP.Test.percent()),
		estimate{Mean: s.SVMAccuracy - slidesSVM.test + onePoint}, estimate{Mean: s.MLPAccuracy - slidesMLP.test + onePoint})
}

func (f *comparisonFindings) widthClaim() page.Claim {
	return judge(fmt.Sprintf("PCA gives %d hidden units.", slidesHidden), fmt.Sprintf("%d components hold 99.9 %% of the variance.", f.HiddenUnits),
		estimate{Mean: 0.5 - math.Abs(float64(f.HiddenUnits-slidesHidden))})
}

func (f *comparisonFindings) recallClaim() page.Claim {
	leads := make([]estimate, len(f.Classes))
	for class := range leads {
		leads[class] = f.Slides.lead(func(o outcome) float64 { return o.Test.PerClass[class].Recall })
	}
	return judge("The SVM is better on tumour and seizure, and the MLP on eyes.",
		"The SVM's recall less the MLP's on tumour, eyes and seizure, in points: "+join(each(leads, estimate.points))+".",
		leads[tumour], leads[eyes].times(-1), leads[seizure])
}

func (f *comparisonFindings) activityClaim() page.Claim {
	ratio := func(a, b int) estimate {
		return f.Slides.MLP.over(func(o outcome) float64 { return stat.Mean(o.Activity[a], nil) / stat.Mean(o.Activity[b], nil) })
	}
	two, like := estimate{Mean: 2}, ratio(tumour, eyes)
	return judge("Hidden units are much more active for seizures, and alike for the other two classes.",
		fmt.Sprintf("Mean activity for seizure is %s times that for tumour and %s times that for eyes, and tumour's is %s times eyes'. Much more is taken as twice.",
			ratio(seizure, tumour).text("%.1f"), ratio(seizure, eyes).text("%.1f"), like.text("%.2f")),
		ratio(seizure, tumour).minus(two), ratio(seizure, eyes).minus(two), estimate{Mean: 2 - max(like.Mean, 1/like.Mean), Error: like.Error})
}

// leakClaim compares balanced accuracies, since only the slides' split has classes of one size.
func (f *comparisonFindings) leakClaim() page.Claim {
	s, r, allowed := f.Slides, f.ByRecording, estimate{Mean: onePoint}
	svmLeak, mlpLeak := s.SVM.Balanced.minus(r.SVM.Balanced), s.MLP.Balanced.minus(r.MLP.Balanced)
	return judge("A random split of rows shows, to a point, how a classifier does on new data. (The slides assume it.)",
		fmt.Sprintf("Split by %s with no copies, the SVM scores %s %% and the MLP %s %%. In balanced accuracy the leak was worth %s and %s points.",
			r.Split.Noun(), r.SVM.Test.percent(), r.MLP.Test.percent(), svmLeak.points(), mlpLeak.points()), allowed.minus(svmLeak), allowed.minus(mlpLeak))
}

func (f *comparisonFindings) sections() []page.Section {
	s, r := f.Slides, f.ByRecording
	slides := f.section("By the slides' protocol", s, fmt.Sprintf("Rows are repeated until the classes are of one size, and then split 70 to 30 at random, "+
		"so %.0f %% of the test rows are also trained on. The intervals count every row as independent. The SVM has γ = 1 / features; "+
		"the MLP has ReLU units and an L2 penalty of %g. In each split, a third of the training rows choose each classifier's scaling, and C from %s. "+
		"The slides state none of this.", 100*s.Copied, mlpL2, join(svmCosts)))
	if f.onSlidesData {
		slides.Tables[0].Add(slidesSVM.row("The slides' SVM")...)
		slides.Tables[0].Add(slidesMLP.row("The slides' MLP")...)
		slides.Tables = append(slides.Tables,
			plots.Confusion("The slides' SVM", f.Classes, slidesSVM.confusion), plots.Confusion("The slides' MLP", f.Classes, slidesMLP.confusion))
		slides.Text += " The intervals that they print are one standard error either way; here their figures are given 95 % intervals like ours."
	}
	return []page.Section{
		{Title: "Principal components", Columns: 4, Charts: f.projection, Text: fmt.Sprintf("Of %d rows, standardised. "+
			"The MLP has a hidden unit for each of the %d components that hold 99.9 %% of the variance.", f.PCARows, f.HiddenUnits)},
		slides,
		f.section("Split by "+r.Split.Noun(), r, "The same classifiers, with no row repeated and each "+r.Split.Noun()+" kept on one side. "+
			"The intervals count those. This is what to expect of new data."),
		{Title: "Hidden activity, class against class", Charts: plots.Activity(f.Classes, s.Activity), Text: "Each point is a hidden unit of the first MLP " +
			"by the slides' protocol, at its mean output for two classes. One that lies on the line is as active for both."},
	}
}

func (f *comparisonFindings) section(title string, c comparison, text string) page.Section {
	scores := page.Table{
		Caption: "Accuracy, %: the mean ± its standard error over the splits, and one split's 95 % interval",
		Head:    append([]string{"", "Training", "Test", "Interval", "Balanced"}, each(f.Classes, func(class string) string { return "Recall of " + class })...),
	}
	scores.Add(c.SVM.row("SVM")...)
	scores.Add(c.MLP.row("MLP")...)
	chosen := page.Table{Caption: "Chosen by validation", Head: []string{"Split", "SVM", "MLP"}}
	for i, setting := range c.SVM.Settings {
		chosen.Add(fmt.Sprint(i+1), setting.String(), c.MLP.Settings[i].String())
	}
	return page.Section{Title: title, Text: text, Tables: []page.Table{
		scores, chosen, plots.Confusion("SVM", f.Classes, c.SVM.Confusion), plots.Confusion("MLP", f.Classes, c.MLP.Confusion),
	}}
}

func (s meanScores) row(name string) []string {
	row := []string{name, s.Training.percent(), s.Test.percent(), fmt.Sprintf("%.1f to %.1f", 100*s.Interval[0], 100*s.Interval[1]), s.Balanced.percent()}
	for class, bounds := range s.RecallIntervals {
		row = append(row, plots.Interval(s.Confusion[class][class], bounds))
	}
	return row
}

func (p published) row(name string) []string {
	interval := func(share float64, rows int) [2]float64 {
		reach := 1.96 * math.Sqrt(share*(1-share)/float64(rows))
		return [2]float64{share - reach, share + reach}
	}
	s := meanScores{Training: estimate{Mean: p.training}, Test: estimate{Mean: p.test}, Interval: interval(p.test, slidesTestRows), Confusion: p.confusion}
	for class, row := range p.confusion {
		s.Balanced.Mean += row[class] / float64(len(row))
		s.RecallIntervals = append(s.RecallIntervals, interval(row[class], slidesTestRows/len(row)))
	}
	return s.row(name)
}
