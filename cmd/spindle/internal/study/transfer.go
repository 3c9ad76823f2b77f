package study

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
)

const transferName = "transfer"

var transferStudy = Study{
	Name: transferName, title: "α in transfer learning", paper: alphaPaper, run: runTransfer,
	defaults: Settings{Alphas: defaultAlphas, Repeats: 3, Epochs: 20, Rows: 10000, Rate: 0.01},
	quick:    Settings{Alphas: quickAlphas, Repeats: 2, Epochs: 2, Rows: 450},
	full:     Settings{Alphas: allAlphas, Repeats: 20, Rows: 60000},
}

// An extractor's last layer is as wide as VGG16's bottleneck.
var extractorHidden = []int{512, 512}

// pretrainingShare is how many times the head's rows an extractor may learn from.
const pretrainingShare = 6

type transferFindings struct {
	Summary
	Heads []head `json:"heads"`
}

type head struct {
	classification
	// Relative is the validation loss over that at α = 0.
	Relative curve `json:"relative_loss"`
}

// An extractor is frozen layers. Without any, the rows are the features already.
type extractor struct {
	name    string
	network *mlp.Network
	scale   scaling
}

func runTransfer(ctx context.Context, r *runner) (findings, error) {
	extractors, err := r.extractors(ctx)
	if err != nil {
		return nil, err
	}
	f := &transferFindings{}
	for _, d := range r.data {
		for _, e := range extractors {
			if e.network != nil && e.network.Inputs() != d.Width {
				return nil, fmt.Errorf("%s has %d features in a row, and %s take %d", d.Name, d.Width, e.name, e.network.Inputs())
			}
			t, err := r.holdOutThird(d, r.Rows, e.scale)
			if err != nil {
				return nil, err
			}
			if e.network != nil {
				t = newTask(e.apply(t.train), e.apply(t.test))
			}
			c, err := r.classify(ctx, d.Name+", "+e.name, t)
			if err != nil {
				return nil, err
			}
			f.Heads = append(f.Heads, head{c, c.Loss.relative()})
		}
	}
	r.used = slices.Compact(r.used)
	return f, nil
}

// extractors come from the user's model, or are pretrained on each set of
// images or of EEG. Any other table is taken to hold bottleneck features.
func (r *runner) extractors(ctx context.Context) ([]extractor, error) {
	if r.From != nil {
		r.notef("If the model was trained on these data, the losses are too low, since it has seen the held-out rows.")
		e, err := modelExtractor(r.From)
		return []extractor{e}, err
	}
	if d := r.data[0]; d.Features == features.Raw && d.Items[0].End == 0 && !d.areImages() {
		return []extractor{{name: "features as given", scale: standardise}}, nil
	}
	var all []extractor
	for _, d := range r.data {
		network, err := r.pretrain(ctx, d)
		if err != nil {
			return nil, err
		}
		all = append(all, extractor{"layers trained on " + d.Name, network, unitPixels})
	}
	return all, nil
}

func modelExtractor(m *model.Model) (extractor, error) {
	network, isMLP := m.Classifier.(*mlp.Network)
	if !isMLP || len(network.Hidden()) == 0 {
		return extractor{}, errors.New("--from needs an MLP with hidden layers that is not quantized; train one with --model mlp")
	}
	return extractor{"the model's layers", network, func(*Data, []int) (*features.Transform, error) { return m.Transform, nil }}, nil
}

// pretrain learns from the training side of the split that the heads use.
func (r *runner) pretrain(ctx context.Context, d *Data) (*mlp.Network, error) {
	s, err := d.holdOut(1, 3, r.Seed)
	if err != nil {
		return nil, err
	}
	s = d.subsample(s, pretrainingShare*min(r.Rows, len(d.Items)))
	transform, err := unitPixels(d, s.Train)
	if err != nil {
		return nil, err
	}
	epochs := max(1, r.Epochs/5)
	network, _, err := mlp.Train(ctx, d.inputs(s.Train, transform), mlp.Options{
		Hidden: extractorHidden, Epochs: epochs, Batch: 2 * paperBatch, Anneal: true, Seed: r.Seed, Threads: r.Threads,
		OnEpoch: func(e mlp.Epoch) { r.Progress("Pretraining on "+d.Name, e.Number, epochs) },
	})
	return network, err
}

// apply replaces rows with the outputs of the last hidden layer.
func (e extractor) apply(rows mlp.Data) mlp.Data {
	hidden, x := e.network.Hidden(), rows.X
	rows.Width = hidden[len(hidden)-1]
	rows.X = make([]float32, len(rows.Y)*rows.Width)
	e.network.NewRunner().Features(rows.X, x, len(hidden))
	return rows
}

func (f *transferFindings) claims() []page.Claim {
	alphas := f.Settings.Alphas
	gains := each(f.Heads, func(h head) estimate { return h.Relative[0].minus(h.Relative.leaky(alphas)) })
	return []page.Claim{f.Settings.needsLeaky(judge("On bottleneck features, a head with leaky ReLU has a lower loss than one with ReLU.",
		"Mean loss over α up to 0.5, relative to ReLU's: "+list(f.Heads, func(h head) string {
			return h.Data + " " + h.Relative.leaky(alphas).text("%.3f")
		}), gains...))}
}

func (f *transferFindings) sections() []page.Section {
	alphas := f.Settings.Alphas
	loss := page.Chart{Title: "Loss relative to α = 0", X: alphaAxis(alphas), Y: page.Axis{Label: "Relative validation loss"}}
	accuracy := page.Chart{Title: "Accuracy", X: alphaAxis(alphas), Y: accuracyAxis}
	losses := alphaTable(loss.Y.Label, alphas, "Features", "Loss at α = 0", "Best α")
	accuracies := alphaTable(accuracyAxis.Label, alphas, "Features")
	for i, h := range f.Heads {
		loss.Series = append(loss.Series, h.Relative.series(h.Data, alphas, i))
		accuracy.Series = append(accuracy.Series, h.Accuracy.times(100).series(h.Data, alphas, i))
		losses.Add(h.Relative.row("%.3f", h.Data, h.Loss[0].text("%.3f"), fmt.Sprint(h.BestAlpha))...)
		accuracies.Add(h.Accuracy.times(100).row("%.2f", h.Data)...)
	}
	loss.Series = append(loss.Series, level("ReLU's loss", alphas, 1))
	return []page.Section{{
		Title: "Figure 4: a new head on frozen features", Columns: 2,
		Text: "Table A1's head, with hidden layers of " + join(wideHidden) + ", at its best epoch. The paper took features from VGG16 and four other " +
			"networks trained on ImageNet. Its losses all fall below ReLU's as α grows, though some rise again after 0.6." + missingPoints,
		Charts: []page.Chart{loss, accuracy}, Tables: []page.Table{losses, accuracies},
	}}
}
