package study

import (
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// How near counts as the same. A unit is allowed more, since the cases at the
// edge of its range pull on it too.
const (
	sameOutput  = 0.99
	sameWeights = 0.95
	sameUnit    = 0.9
)

// leastMarginEpochs is a tenth of the default. Fewer leave a network nowhere near its optimum.
const leastMarginEpochs = 20

// with lists the networks of one loss and, if any is named, of those activations.
func (f *marginFindings) with(loss mlp.Loss, activations ...mlp.Activation) []marginSummary {
	return slices.DeleteFunc(slices.Clone(f.Networks), func(n marginSummary) bool {
		return n.Loss != loss || activations != nil && !slices.Contains(activations, n.Activation)
	})
}

// sameness claims that a figure of the networks with the margin criterion is over
// a bound, and sets beside it that of the networks with cross-entropy.
func (f *marginFindings) sameness(text, name string, bound float64, figure func(marginSummary) estimate, activations ...mlp.Activation) page.Claim {
	figures, controls := each(f.with(mlp.Hinge, activations...), figure), each(f.with(mlp.CrossEntropy, activations...), figure)
	evidence := fmt.Sprintf("%s is %.4f on average and %.4f at worst; the claim needs %g. With cross-entropy it is %.4f.",
		name, average(figures).Mean, slices.MinFunc(figures, compareMeans).Mean, bound, average(controls).Mean)
	return needs(f.Settings.Epochs >= leastMarginEpochs, fmt.Sprintf("%d epochs or more, since the proof is about a network at its optimum", leastMarginEpochs),
		judge(text, evidence, each(figures, func(e estimate) estimate { return e.minus(estimate{Mean: bound}) })...))
}

func (f *marginFindings) claims() []page.Claim {
	const unitCosine = "The cosine between a unit's weights and its SVM's"
	ofUnits := func(n marginSummary) estimate { return n.UnitCosine }
	return []page.Claim{
		f.sameness("With the margin criterion, the output weights are those of a linear SVM on the hidden layer.",
			"Their likeness, 1 less their distance over the SVM's length,", sameWeights, func(n marginSummary) estimate { return n.Likeness }),
		f.sameness("The MLP maximises the margin in the hidden layer's space.",
			"The SVM's objective over the MLP's", sameOutput, func(n marginSummary) estimate { return n.Optimality }),
		f.sameness("So the two decide alike.", "The share of held-out rows with one label from both", sameOutput, func(n marginSummary) estimate { return n.Agreement }),
		f.sameness("Each hidden unit is a local linear SVM on the cases in its linear range: ReLU, above 0.", unitCosine, sameUnit, ofUnits, mlp.ReLU),
		f.sameness("Each hidden unit is a local linear SVM on the cases in its linear range: tanh, from −1 to 1.", unitCosine, sameUnit, ofUnits, mlp.Tanh),
	}
}

func (n marginSummary) name() string { return fmt.Sprintf("%s, %s", n.Activation, n.Loss) }

func (f *marginFindings) sections() []page.Section {
	outputs := page.Table{Caption: "The output layer", Head: []string{
		"Problem", "Network", "Likeness", "Objective, SVM / MLP", "Margin, MLP", "Margin, SVM", "Agree, %", "Accuracy, MLP", "Accuracy, SVM",
	}}
	units := page.Table{Caption: "The hidden units", Head: []string{"Problem", "Network", "In use", "Cases in range, %", "Cosine"}}
	for _, n := range f.Networks {
		outputs.Add(n.Problem, n.name(), n.Likeness.text("%.3f"), n.Optimality.text("%.4f"), n.Margin[0].text("%.3f"), n.Margin[1].text("%.3f"),
			n.Agreement.percent(), n.Accuracy[0].percent(), n.Accuracy[1].percent())
		units.Add(n.Problem, n.name(), n.Units.text("%.1f"), n.UnitShare.times(100).text("%.0f"), n.UnitCosine.text("%.3f"))
	}
	return []page.Section{{
		Title: "The output layer against a linear SVM", Columns: 4, Tables: []page.Table{outputs},
		Text: fmt.Sprintf("The slides prove their link for two classes, and give no figures. Each network has %d hidden units and an L2 penalty of %g. "+
			"The SVM is fitted to the hidden layer's outputs, with the C that matches that penalty. Its margin is 1 / |w|, and its objective weighs that against the hinge loss. "+
			"Hinge is the margin criterion; cross-entropy is the control, for which the proof does not hold. The plots show the first repeat.", marginHidden, marginL2),
		Charts: f.parities(parity{"weights", func(r marginResult) [2][]float64 { return r.Weights }}, parity{"each case's y · f(x)", func(r marginResult) [2][]float64 { return r.Margins }}),
	}, {
		Title: "Each hidden unit against a local SVM", Columns: 3, Tables: []page.Table{units},
		Text: "A unit's SVM sees only the cases in its linear range, and asks of each the margin that the other units leave to be found. The slides' range of −1 to 1 " +
			"is exact only for a tanh made of straight lines. A true tanh bends inside that range and still has a slope outside it, whereas ReLU is exactly linear above 0.",
		Charts: f.parities(parity{"the strongest unit's weights", func(r marginResult) [2][]float64 { return r.Strongest }}),
	}}
}

// A parity is a figure that both the MLP and the SVM have.
type parity struct {
	name string
	of   func(marginResult) [2][]float64
}

// parities draws each figure for each problem and activation, with the control behind.
func (f *marginFindings) parities(figures ...parity) []page.Chart {
	var charts []page.Chart
	controls := f.with(mlp.CrossEntropy)
	for i, n := range f.with(mlp.Hinge) {
		for _, figure := range figures {
			points := func(n marginSummary, colour int) page.Series {
				pair := figure.of(n.runs[0])
				return page.Series{Name: string(n.Loss), X: pair[0], Y: pair[1], Colour: colour}
			}
			charts = append(charts, plots.Parity(fmt.Sprintf("%s, %s", n.Problem, n.Activation), "MLP: "+figure.name, "SVM", points(controls[i], page.Amber), points(n, page.Blue)))
		}
	}
	return charts
}
