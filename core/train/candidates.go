package train

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/spindle-eeg/spindle/core/mlp"
)

// Each grid lists a kind's settings, the likeliest first. Inputs are standardised,
// so squared distances grow with the width: a linear SVM's C and the RBF's gamma
// are given times the width.
var (
	linearGrid = []float64{1, 0.1, 10, 100, 1000, 0.01}
	rbfGrid    = []rbfPoint{{1, 1}, {10, 0.3}, {1, 0.3}, {3, 2}, {100, 0.1}, {10, 1}, {30, 2}}
	// Rows that fill their space support a narrower kernel.
	denseRBFGrid = []rbfPoint{{2.5, 2.5}, {1, 1}, {10, 0.3}, {3, 4}, {100, 0.1}, {1, 0.3}, {30, 2}}
	mlpGrid      = []mlpPoint{{[]int{64}, 0}, {[]int{16}, 0.1}, {[]int{128, 64}, 0.1}, {[]int{256}, 0}, {[]int{64}, 0.3}}
)

type rbfPoint struct{ c, gamma float64 }

type mlpPoint struct {
	hidden []int
	alpha  float64
}

const (
	// rbfWork bounds rows² × width where the kind is left to the search, since the
	// time to fit an RBF SVM grows so. Distances cost as much as 32 features more.
	rbfWork = 2e11
	// curvedRows is the number of rows for each feature below which a curved
	// boundary is not worth looking for.
	curvedRows = 5
	// denseRows is the number that calls for denseRBFGrid.
	denseRows = 50
	// Beside a blend, so many of each grid's settings are tried.
	rbfRivals, mlpRivals = 3, 1
)

// A candidate is a full recipe, and the features that it takes.
type candidate struct {
	Recipe
	views []*view
	// blend is set if the classifier is one.
	blend *blend
}

// viewSets lists what a single classifier may be given, of views that come best first.
func viewSets(views []*view, required bool) [][]*view {
	if required || len(views) == 1 {
		return [][]*view{views}
	}
	return [][]*view{views[:1], views[:2]}
}

// candidates lists the recipes to try on so many rows, the likeliest first.
func (t *trainer) candidates(given Recipe, sets [][]*view, rows int) []candidate {
	var list []candidate
	kinds := given.kinds()
	for _, kind := range kinds {
		for i, views := range sets {
			width := t.featureWidth(views)
			tooWide := i > 0 && given.HiddenPCA && min(rows, width) > maxPCAWidth
			if tooWide || len(kinds) > 1 && kind != kinds[0] && !t.worthTrying(kind, rows, width) {
				continue
			}
			for _, r := range t.settings(given, kind, rows, width) {
				r.Model, r.Features = kind, kindOf(views)
				if !slices.ContainsFunc(list, func(c candidate) bool { return reflect.DeepEqual(c.Recipe, r) }) {
					list = append(list, candidate{Recipe: r, views: views})
				}
			}
		}
	}
	return list
}

// featureWidth is the width that views have once they have learnt.
func (d *data) featureWidth(views []*view) int {
	if d.spec == nil {
		return widthOf(views)
	}
	return kindOf(views).Width(d.spec.Shape())
}

// worthTrying reports whether a kind may repay its cost beside a linear SVM. With
// few rows for each feature, an MLP is the dearest to fit and does no better than an
// RBF SVM, and on signals that does no better than a blend.
func (t *trainer) worthTrying(kind Kind, rows, width int) bool {
	many := rows >= curvedRows*width
	switch kind {
	case RBFSVM:
		return (many || t.spec == nil) && t.affordsRBF(rows, width)
	case MLP:
		return many && t.spec == nil || (many || t.spec == nil) && !t.affordsRBF(rows, width)
	}
	return true
}

func (t *trainer) affordsRBF(rows, width int) bool {
	return float64(rows)*float64(rows)*float64(width+32) <= rbfWork && footprint(RBFSVM, rows, width) <= t.room()
}

// settings fills in what is not given from a kind's grid.
func (t *trainer) settings(given Recipe, kind Kind, rows, width int) (list []Recipe) {
	rival := t.spec != nil && given.kinds()[0] == LinearSVM
	switch kind {
	case LinearSVM:
		for _, c := range linearGrid {
			r := Recipe{C: cmp.Or(given.C, c/float64(width))}
			if given.hingesSVM() {
				r.Loss = mlp.Hinge
			}
			list = append(list, r)
		}
	case RBFSVM:
		grid := rbfGrid
		if rows >= denseRows*width {
			grid = denseRBFGrid
		}
		for _, point := range grid {
			list = append(list, Recipe{C: cmp.Or(given.C, point.c), Gamma: cmp.Or(given.Gamma, point.gamma/float64(width))})
		}
		if rival {
			list = list[:rbfRivals]
		}
	case MLP:
		for _, point := range mlpGrid {
			list = append(list, given.network(point.hidden, point.alpha))
		}
		if rival {
			list = list[:mlpRivals]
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
