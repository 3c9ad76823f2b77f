package train

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// Each grid lists a kind's settings, those that most often win first. Inputs
// are standardised, so squared distances grow with the width: a linear SVM's C
// and the RBF's gamma are given times the width.
var (
	linearGrid = []float64{1, 0.1, 10, 100, 1000, 0.01}
	// Spatial features are for new wearers, who need more regularisation.
	spatialGrid = []float64{0.1, 1, 10, 0.01}
	// The more rows, the narrower the kernel that they can support.
	rbfGrid      = []rbfPoint{{10, 0.3}, {3, 1}, {1, 0.3}, {3, 2}, {100, 0.1}, {10, 1}, {1, 1}, {30, 2}}
	denseRBFGrid = []rbfPoint{{2.5, 2.5}, {3, 4}, {3, 1}, {10, 0.3}, {30, 2}, {1, 0.3}, {100, 0.1}}
	mlpGrid      = []struct {
		hidden []int
		alpha  float64
	}{{[]int{64}, 0}, {[]int{16}, 0.1}, {[]int{128, 64}, 0.1}, {[]int{256}, 0}, {[]int{64}, 0.3}}
)

type rbfPoint struct{ c, gamma float64 }

// denseRows is the number of rows for each feature that calls for denseRBFGrid.
const denseRows = 50

// rbfWork bounds rows² × width where the kind is left to the search, since the
// time to fit an RBF SVM grows so. Distances cost as much as 32 features more.
const rbfWork = 2e11

// A candidate is a full recipe, and the features that it takes.
type candidate struct {
	Recipe
	view *view
}

// candidates lists as many recipes as the budget allows. Each pair of features
// and kind gives its first before any gives its second.
func (j *job) candidates(given Recipe) []candidate {
	var families [][]candidate
	kinds := given.kinds()
	for i, v := range j.views {
		if i > 0 && given.HiddenPCA && min(len(j.rows), v.width) > maxPCAWidth {
			continue
		}
		for _, kind := range kinds {
			// Samples win only on evoked responses, and then the simplest model shows it.
			if v.kind == features.Raw && len(j.views) > 1 {
				if kind == kinds[0] {
					families = append(families, j.family(given, kind, v)[:1])
				}
			} else if len(kinds) == 1 || j.worthTrying(kind, v) {
				families = append(families, j.family(given, kind, v))
			}
		}
	}
	var list []candidate
	for rank := range rbfGrid {
		for _, f := range families {
			if rank < len(f) && (rank == 0 || len(list) < trialBudget(len(j.rows))) {
				list = append(list, f[rank])
			}
		}
	}
	return list
}

// worthTrying reports whether a kind may repay its cost on a view. With few rows
// for each feature, an MLP is the dearest to fit and does no better than an RBF SVM.
func (j *job) worthTrying(kind Kind, v *view) bool {
	const networkRows = 5
	rows := float64(len(j.rows))
	switch kind {
	case RBFSVM:
		return rows*rows*float64(v.width+32) <= rbfWork && footprint(kind, len(j.rows), v.width) <= j.room()
	case MLP:
		return len(j.rows) >= networkRows*v.width || !j.worthTrying(RBFSVM, v)
	}
	return true
}

// trialBudget is the number of recipes to try. Each costs more on more rows.
func trialBudget(rows int) int { return max(20-rows/2000, 13) }

// dense reports whether there are rows enough to fill a view's space.
func (j *job) dense(v *view) bool { return len(j.rows) >= denseRows*v.width }

func (j *job) family(given Recipe, kind Kind, v *view) (list []candidate) {
	add := func(r Recipe) {
		r.Model, r.Features = kind, v.kind
		if !slices.ContainsFunc(list, func(c candidate) bool { return reflect.DeepEqual(c.Recipe, r) }) {
			list = append(list, candidate{r, v})
		}
	}
	width := float64(v.width)
	switch kind {
	case LinearSVM:
		grid := linearGrid
		if v.kind == features.Spatial {
			grid = spatialGrid
		}
		for _, c := range grid {
			r := Recipe{C: cmp.Or(given.C, c/width)}
			if given.hingesSVM() {
				r.Loss = mlp.Hinge
			}
			add(r)
		}
	case RBFSVM:
		grid := rbfGrid
		if j.dense(v) {
			grid = denseRBFGrid
		}
		for _, point := range grid {
			add(Recipe{C: cmp.Or(given.C, point.c), Gamma: cmp.Or(given.Gamma, point.gamma/width)})
		}
	case MLP:
		for _, point := range mlpGrid {
			add(given.network(point.hidden, point.alpha))
		}
	}
	return list
}

// network fills in an MLP's shape where it is not given.
func (r Recipe) network(hidden []int, alpha float64) Recipe {
	r.C, r.Gamma = 0, 0
	if r.Hidden == nil && !r.HiddenPCA {
		r.Hidden = hidden
	}
	if r.Activation == "" && valueOr(r.Alpha, alpha) == 0 {
		r.Activation = mlp.ReLU
	}
	if r.Activation = cmp.Or(r.Activation, mlp.LeakyReLU); r.Activation == mlp.LeakyReLU {
		r.Alpha = new(valueOr(r.Alpha, cmp.Or(alpha, 0.01)))
	}
	return r
}
