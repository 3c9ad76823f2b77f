package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
)

// With few wearers or runs, the best of many recipes is mostly the luckiest. So a
// signal's linear SVM is not picked but blended: one is fitted to each view at each
// C, and their scores are summed, each weighted by how well it did on held-out
// units. The sum is still one linear SVM, over the views side by side.

// blendGrid holds the values of C, times the width.
var blendGrid = []float64{0.01, 0.1, 1, 10}

const (
	// Within a view, a member's weight falls by e for each so much correlation that
	// it is behind the best. That is about the noise in such a difference.
	correlationNoise = 0.03
	// A member or a view with less than this share of the greatest weight is left
	// out, which saves its time and changes little.
	leastShare = 0.1
	// No correlation is trusted beyond this, so that views without fault share the weight.
	mostCorrelation = 0.98
)

// A member is one linear SVM of a blend.
type member struct {
	// c is C for all the rows of the search. It is 0 for the member that needs no
	// training, which gives each flicker's class that flicker's own features.
	c float64
	// scores are those of the rows when they were held out.
	scores []float32
	weight float64
}

// A blendedView is the members of one view.
type blendedView struct {
	*view
	members []*member
	// correlation is that of their sum with the truth, and share the view's share of the weight.
	correlation, share float64
}

// A blend is a weighted sum of linear SVMs, and what turns that into probabilities or a value.
type blend struct {
	recipe Recipe
	views  []*blendedView
	// rows is the number of rows that the members' C is for.
	rows int
	link link
}

func (t *trainer) newBlend(given Recipe, views []*view, rows int) *blend {
	b := &blend{recipe: Recipe{Model: LinearSVM, Features: kindOf(views), C: given.C}, rows: rows}
	if given.hingesSVM() {
		b.recipe.Loss = mlp.Hinge
	}
	for _, v := range views {
		blended := &blendedView{view: v, members: []*member{{c: given.C}}}
		if given.C == 0 {
			blended.members = nil
			for _, c := range blendGrid {
				blended.members = append(blended.members, &member{c: c / float64(v.kind.Width(t.spec.Shape()))})
			}
			if t.namesFlicker(v.kind) {
				blended.members = append(blended.members, &member{})
			}
		}
		b.views = append(b.views, blended)
	}
	return b
}

// namesFlicker reports whether a kind has features for each flicker, and classes are named by those.
func (d *data) namesFlicker(kind features.Kind) bool {
	return (kind == features.CCA || kind == features.SSVEP) &&
		slices.ContainsFunc(d.classes, func(class string) bool { return d.spec.Shape().FlickerOf(class) >= 0 })
}

// A hyperplanes holds a row of weights and a bias for each output.
type hyperplanes struct{ weights, bias []float32 }

// fitMembers fits a view's members to some rows, by the encoding of that view alone.
func (t *trainer) fitMembers(ctx context.Context, b *blend, v *blendedView, e encoding, rows []int, threads int) ([]hyperplanes, error) {
	s := t.newTrainingSet(e, rows, use{})
	// The solver penalises the bias, and about this centre the best one is near 0.
	centre := make([]float32, s.Width)
	for i, class := range s.Y {
		weight := 1.0
		if s.weights != nil {
			weight = s.weights[class]
		}
		kernel.Axpy(centre, float32(weight/float64(s.Rows())), s.Row(i))
	}
	for i := range s.Rows() {
		kernel.Axpy(s.Row(i), -1, centre)
	}
	fitted := make([]hyperplanes, len(v.members))
	for i, m := range v.members {
		if fitted[i] = t.flickerPlanes(s.Width); m.c > 0 {
			// The same penalty for each row keeps every fold's scores on one scale.
			r := Recipe{Model: LinearSVM, Loss: b.recipe.Loss, C: m.c * float64(b.rows) / float64(len(rows))}
			c, err := s.fitSVM(ctx, r, svm.Options{Threads: threads, SkipCalibration: true})
			if err != nil {
				return nil, err
			}
			p := c.Classifier.(*svm.Linear).Params()
			fitted[i] = hyperplanes{p.Weights, slices.Clone(p.Bias)}
		}
		for k := range fitted[i].bias {
			fitted[i].bias[k] -= kernel.Dot(fitted[i].weights[k*s.Width:][:s.Width], centre)
		}
	}
	return fitted, nil
}

// flickerPlanes scores a flicker's class by that flicker's features, which recur
// through a row, and any other class by the lack of them all.
func (d *data) flickerPlanes(width int) hyperplanes {
	shape := d.spec.Shape()
	if shape.Flicker == nil {
		return hyperplanes{}
	}
	planes := hyperplanes{make([]float32, len(d.classes)*width), make([]float32, len(d.classes))}
	for class, name := range d.classes {
		own := shape.FlickerOf(name)
		for j := range width {
			if own < 0 {
				planes.weights[class*width+j] = -1 / float32(len(shape.Flicker))
			} else if j%len(shape.Flicker) == own {
				planes.weights[class*width+j] = 1
			}
		}
	}
	return planes
}

// scoreMembers gives every member its held-out scores.
func (s *search) scoreMembers(ctx context.Context, b *blend) error {
	outputs := s.outputs()
	for _, v := range b.views {
		for _, m := range v.members {
			m.scores = make([]float32, len(s.rows)*outputs)
		}
	}
	return each(ctx, s.Threads, len(b.views)*len(s.folds), func(_, task int) error {
		v, fold := b.views[task/len(s.folds)], s.folds[task%len(s.folds)]
		return s.pool.run(ctx, 1, footprint(LinearSVM, len(s.rows), v.width), func(threads int) error {
			rows := s.trainingRows(fold)
			e, err := s.newEncoding([]*view{v.view}, rows)
			if err != nil {
				return err
			}
			fitted, err := s.fitMembers(ctx, b, v, e, rows, threads)
			tests, scores := e.inputs(pick(s.rows, fold.Test)), make([]float32, len(fold.Test)*outputs)
			for i, planes := range fitted {
				kernel.Pack(planes.weights, planes.bias, e.transform.Width(), outputs).Dense(scores, tests, kernel.Identity)
				scatter(v.members[i].scores, scores, fold.Test)
			}
			return err
		})
	})
}

// guessBlend weighs a blend on rows that are too few to hold any out. Scored on its
// own training rows, every view that can fit them gets about the same share.
func (t *trainer) guessBlend(ctx context.Context, b *blend, rows []int, required bool) (choice, error) {
	// Such scores would earn certainty, which new data do not.
	const mostSlope = 2
	untrained := slices.IndexFunc(b.views, func(v *blendedView) bool { return v.kind == features.CCA && v.members[len(v.members)-1].c == 0 })
	named := slices.DeleteFunc(slices.Clone(t.classes), func(class string) bool { return t.spec.Shape().FlickerOf(class) < 0 })
	// A trial or so of each flicker teaches less than its frequency says already.
	learns := untrained < 0 || len(named) < len(t.classes)-1 || required && len(b.views) > 1
	if !learns {
		b.views = []*blendedView{{view: b.views[untrained].view, members: []*member{{}}}}
	}
	all := make([]int, len(rows))
	for i := range all {
		all[i] = i
	}
	s := &search{trainer: t, rows: rows, folds: []eval.Fold{{Train: all, Test: all}}, truth: t.newHeldOutTruth(rows, len(rows))}
	blended, _, err := s.tryBlend(ctx, b, required)
	if err != nil {
		return choice{}, err
	}
	if learns && !t.regression() {
		b.link.slope = min(b.link.slope, mostSlope)
	}
	return choice{candidate: blended[0].candidate}, nil
}

// weigh sets the members' weights and the link, and returns the blend's held-out
// outputs. It puts the best view first and, unless all are required, drops those
// that add little.
func (b *blend) weigh(truth *heldOutTruth, required bool) []float32 {
	for _, v := range b.views {
		v.weighMembers(truth)
		// Independent estimates are best summed in proportion to their signal-to-noise ratios.
		r := min(max(v.correlation, 0.01), mostCorrelation)
		v.share = r * r / (1 - r*r)
	}
	if !required {
		slices.SortStableFunc(b.views, func(a, b *blendedView) int { return cmp.Compare(b.share, a.share) })
		best := b.views[0].share
		b.views = slices.DeleteFunc(b.views, func(v *blendedView) bool { return v.share < leastShare*best })
	}
	var total float64
	for _, v := range b.views {
		total += v.share
	}
	scores := make([]float32, len(truth.centred))
	for _, v := range b.views {
		v.share /= total
		for _, m := range v.members {
			m.weight *= v.share
			kernel.Axpy(scores, float32(m.weight), m.scores)
			m.scores = nil
		}
	}
	b.link = truth.fitLink(scores)
	return b.link.apply(scores)
}

// weighMembers sets weights that give the sum of the members' scores a deviation of 1.
func (v *blendedView) weighMembers(truth *heldOutTruth) {
	correlations, deviations := make([]float64, len(v.members)), make([]float64, len(v.members))
	for i, m := range v.members {
		correlations[i], deviations[i] = truth.correlate(m.scores)
	}
	scores := make([]float32, len(truth.centred))
	for i, m := range v.members {
		if share := math.Exp((correlations[i] - slices.Max(correlations)) / correlationNoise); share >= leastShare {
			m.weight = share / deviations[i]
			kernel.Axpy(scores, float32(m.weight), m.scores)
		}
	}
	v.members = slices.DeleteFunc(v.members, func(m *member) bool { return m.weight == 0 })
	var deviation float64
	v.correlation, deviation = truth.correlate(scores)
	for _, m := range v.members {
		m.weight /= deviation
	}
}

func (b *blend) chosenViews() (views []*view) {
	for _, v := range b.views {
		views = append(views, v.view)
	}
	return views
}

// fitBlend fits a weighed blend to some rows, by an encoding of its views.
func (t *trainer) fitBlend(ctx context.Context, b *blend, e encoding, rows []int, threads int) (*classifier, error) {
	width, outputs := e.transform.Width(), t.outputs()
	p := svm.LinearParams{Inputs: width, Classes: outputs, Weights: make([]float32, outputs*width), Bias: slices.Clone(b.link.offsets)}
	for i, v := range b.views {
		fitted, err := t.fitMembers(ctx, b, v, e.part(i), rows, threads)
		if err != nil {
			return nil, err
		}
		from, own := widthOf(e.views[:i]), e.views[i].width
		for j, planes := range fitted {
			weight := b.link.slope * float32(v.members[j].weight)
			kernel.Axpy(p.Bias, weight, planes.bias)
			for k := range outputs {
				kernel.Axpy(p.Weights[k*width+from:][:own], weight, planes.weights[k*own:][:own])
			}
		}
	}
	machine, err := newSoftmaxSVM(p)
	if err != nil {
		return nil, err
	}
	recipe := b.recipe
	recipe.Features = kindOf(e.views)
	return &classifier{Classifier: machine, run: machine.NewRunner().Probabilities, recipe: recipe, size: len(p.Weights) + outputs}, nil
}

// newSoftmaxSVM returns the linear SVM whose probabilities are the softmax of its scores.
func newSoftmaxSVM(p svm.LinearParams) (*svm.Linear, error) {
	if pairs := svm.Pairs(p.Classes); pairs > 0 {
		p.Slopes, p.Offsets = slices.Repeat([]float32{1}, pairs), make([]float32, pairs)
	}
	return svm.NewLinear(p)
}
