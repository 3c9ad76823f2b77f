package study

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/mlp"
)

var domainsStudy = Study{
	Name: "domains", title: "α in regression and in classification", paper: alphaPaper, run: runDomains,
	defaults: Settings{Alphas: defaultAlphas, Repeats: 3, Epochs: 4, Rows: 60000, Rate: 0.1, Passes: 1},
	quick:    Settings{Alphas: quickAlphas, Repeats: 2, Epochs: 2, Rows: 600, Passes: 1},
	full:     Settings{Alphas: allAlphas, Repeats: 20, Epochs: 20, Passes: regressionSteps},
}

// wideHidden is the hidden layers of Tables A1, A2 and A3.
var wideHidden = []int{128, 512, 512, 128}

// The regression's settings are from Table A2 and the authors' script.
const (
	regressionRate   = 0.005
	regressionRows   = 60000
	regressionSteps  = 50
	regressionCentre = 4
)

const (
	adamRate = 0.001
	// adamEpochs is the most that the centred regression gets, however small the other data.
	adamEpochs = 4
)

// adam trains the regression's network much further than the authors' steps do.
func adam(t *task, rate float64, epochs int) fit {
	return fit{Task: t, Hidden: wideHidden, Init: mlp.Glorot, Optimizer: mlp.Adam, Rate: rate, Anneal: true, Epochs: epochs, Batch: paperBatch}
}

var regressionWidths = [...]int{8, 16, 24}

type domainsFindings struct {
	Summary
	Regressions []regression `json:"regression"`
	// Centred is the regression of 16 features, centred and trained by Adam.
	Centred         regression       `json:"regression_centred"`
	Classifications []classification `json:"classification"`
}

type regression struct {
	Features int   `json:"features"`
	Batch    int   `json:"batch"`
	Loss     curve `json:"validation_mse"`
	// Variance is that of the held-out targets: the loss of guessing their mean.
	Variance float64 `json:"target_variance"`
}

type classification struct {
	Data    string `json:"data"`
	Classes int    `json:"classes"`
	// Loss and Accuracy are the best of any epoch, and TrainingLoss is the last.
	Loss         curve   `json:"validation_loss"`
	TrainingLoss curve   `json:"training_loss"`
	Accuracy     curve   `json:"accuracy"`
	BestAlpha    float64 `json:"best_alpha"`
}

func runDomains(ctx context.Context, r *runner) (findings, error) {
	if r.data[0].target != "" {
		return runTarget(ctx, r)
	}
	f := &domainsFindings{}
	for _, d := range r.data {
		t, err := r.holdOutThird(d, r.Rows, unitPixels)
		if err != nil {
			return nil, err
		}
		c, err := r.classify(ctx, d.Name, t)
		if err != nil {
			return nil, err
		}
		f.Classifications = append(f.Classifications, c)
	}
	return f, f.regress(ctx, r)
}

// classify sweeps α in the network of Tables A1 and A3.
func (r *runner) classify(ctx context.Context, name string, t *task) (classification, error) {
	sweeps, err := r.sweeps(ctx, name, []fit{r.sgd(t, wideHidden)})
	if err != nil {
		return classification{}, err
	}
	s := sweeps[0]
	c := classification{Data: name, Classes: t.train.Outputs, Loss: s.curve(history.lowestLoss), Accuracy: s.curve(history.bestAccuracy)}
	c.TrainingLoss = s.curve(func(h history) float64 { return h.last().Training.Loss })
	c.BestAlpha = c.Loss.best(r.Alphas, -1)
	return c, nil
}

// regress takes the authors' number of steps. With fewer passes than steps each
// step sees a sample of the rows, where theirs sees them all.
func (f *domainsFindings) regress(ctx context.Context, r *runner) error {
	rows := min(max(r.Rows, 3*regressionSteps), regressionRows)
	var fits []fit
	for _, width := range regressionWidths {
		t := equation3(rows, width, regressionCentre, r.Seed)
		fits = append(fits, fit{
			Task: t, Hidden: wideHidden, Init: mlp.Glorot, Optimizer: mlp.SGD, Rate: regressionRate,
			Epochs: r.Passes, Batch: (len(t.train.Targets)*r.Passes + regressionSteps - 1) / regressionSteps,
		})
	}
	fits = append(fits, adam(equation3(rows, regressionWidths[1], 0, r.Seed), adamRate, min(r.Epochs, adamEpochs)))
	sweeps, err := r.sweeps(ctx, "Equation 3", fits)
	if err != nil {
		return err
	}
	var all []regression
	for i, s := range sweeps {
		test := fits[i].Task.test
		all = append(all, regression{
			Features: test.Width, Batch: fits[i].Batch, Variance: stat.Variance(widen(test.Targets), nil),
			Loss: s.curve(func(h history) float64 { return h.last().Validation.Loss }),
		})
	}
	f.Regressions, f.Centred = all[:len(regressionWidths)], all[len(regressionWidths)]
	r.used = append(r.used, fmt.Sprintf("Equation 3, simulated: %s features; %d rows, of which a third are held out", join(regressionWidths[:]), rows))
	return nil
}
