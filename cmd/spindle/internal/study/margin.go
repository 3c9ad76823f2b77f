package study

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/mlp"
)

var marginStudy = Study{
	Name: "margin", title: "An MLP as a set of SVMs", paper: slidesPaper, run: runMargin,
	defaults: Settings{Repeats: 3, Epochs: 200, Rows: 11500, Rate: 0.003},
	quick:    Settings{Repeats: 2, Epochs: 20, Rows: 300},
}

const (
	marginHidden = 16
	marginL2     = 0.003
	// mostProblems is how many classes are each set against the rest.
	mostProblems = 3
)

type marginFindings struct {
	Summary
	Networks []marginSummary `json:"networks"`
}

// A marginSummary is one kind of network beside its SVMs, over the repeats.
type marginSummary struct {
	Problem    string         `json:"problem"`
	Activation mlp.Activation `json:"activation"`
	Loss       mlp.Loss       `json:"loss"`
	// Cosine is between the output weights and the SVM's. Likeness is 1 less their
	// distance over the SVM's length, and Optimality is its objective over the MLP's.
	Cosine     estimate `json:"weight_cosine"`
	Likeness   estimate `json:"weight_likeness"`
	Optimality estimate `json:"objective_ratio"`
	Agreement  estimate `json:"agreement"`
	// Margin is 1/|w|. It and Accuracy hold the MLP's and then the SVM's.
	Margin   [2]estimate `json:"margin"`
	Accuracy [2]estimate `json:"accuracy"`
	// Units counts those in use, and the other two are their means.
	Units      estimate `json:"units_in_use"`
	UnitShare  estimate `json:"unit_share"`
	UnitCosine estimate `json:"unit_cosine"`

	runs []marginResult
}

func runMargin(ctx context.Context, r *runner) (findings, error) {
	d := r.data[0]
	t, err := r.holdOutThird(d, r.Rows, standardise)
	if err != nil {
		return nil, err
	}
	problems := each(d.Classes[:min(len(d.Classes), mostProblems)], func(class string) string { return class + " against the rest" })
	if len(d.Classes) == 2 {
		problems = []string{d.Classes[0] + " against " + d.Classes[1]}
	}
	f := &marginFindings{}
	var trials []marginTrial
	for class, problem := range problems {
		binary := newTask(againstRest(t.train, class), againstRest(t.test, class))
		for _, activation := range []mlp.Activation{mlp.ReLU, mlp.Tanh} {
			for _, loss := range []mlp.Loss{mlp.Hinge, mlp.CrossEntropy} {
				f.Networks = append(f.Networks, marginSummary{Problem: problem, Activation: activation, Loss: loss})
				for repeat := range r.Repeats {
					trials = append(trials, marginTrial{r.annealed(binary, marginHidden, repeat), activation, loss, marginL2})
				}
			}
		}
	}
	runs, err := runAll(ctx, r, d.Name, trials)
	if err != nil {
		return nil, err
	}
	for i := range f.Networks {
		f.Networks[i].summarise(runs[i*r.Repeats:][:r.Repeats])
	}
	return f, nil
}

func againstRest(rows mlp.Data, class int) mlp.Data {
	rows.Outputs, rows.Y = 2, slices.Clone(rows.Y)
	for i, y := range rows.Y {
		if rows.Y[i] = 0; y == class {
			rows.Y[i] = 1
		}
	}
	return rows
}

func (n *marginSummary) summarise(runs []marginResult) {
	over := func(figure func(marginResult) float64) estimate { return estimateOf(each(runs, figure)) }
	overUnits := func(figure func(localUnit) float64) estimate {
		return over(func(r marginResult) float64 { return estimateOf(each(r.Units, figure)).Mean })
	}
	n.runs = runs
	n.Cosine = over(func(r marginResult) float64 { return cosine(r.Weights) })
	n.Likeness = over(func(r marginResult) float64 {
		return 1 - floats.Distance(r.Weights[0], r.Weights[1], 2)/floats.Norm(r.Weights[1], 2)
	})
	n.Optimality = over(func(r marginResult) float64 { return r.Objective[1] / r.Objective[0] })
	n.Agreement = over(func(r marginResult) float64 { return r.Agreement })
	for side := range n.Margin {
		n.Margin[side] = over(func(r marginResult) float64 { return 1 / floats.Norm(r.Weights[side], 2) })
		n.Accuracy[side] = over(func(r marginResult) float64 { return r.Accuracy[side] })
	}
	n.Units = over(func(r marginResult) float64 { return float64(len(r.Units)) })
	n.UnitShare, n.UnitCosine = overUnits(func(u localUnit) float64 { return u.Share }), overUnits(func(u localUnit) float64 { return u.Cosine })
}
