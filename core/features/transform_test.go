package features

import (
	"math"
	"slices"
	"testing"
)

func TestRawIsStandardisedOnTheGivenRowsAlone(t *testing.T) {
	x := []float32{1e6 + 1, 7, 1e9, 1e9, 1e6 + 3, 7}
	got := []float32{1e6 + 1, 7, 1e6 + 12, 8}
	must(Fit(Raw, x, 2, []int{0, 2})).NewMapper().Map(got, got)
	checkClose(t, "rows", got, []float32{-1, 0, 10, 0}, 0)
}

func TestRelevantFeaturesWeighMoreAndOutliersAreBounded(t *testing.T) {
	x := []float32{-1, 1, -1, -1, 1, 1, 1, -1}
	transform := must(FitToClasses(EEG, x, 2, nil, []int{0, 0, 2, 2}))
	relevant, idle := transform.Scale[0], transform.Scale[1]
	if relevant < 2*idle || idle <= 0 || math.Abs(float64(relevant*relevant+idle*idle)-2) > 1e-5 {
		t.Errorf("scales %g and %g", relevant, idle)
	}
	mapper, row := transform.NewMapper(), []float32{1000, -1000}
	mapper.Map(row, row)
	checkClose(t, "bounded", row, []float32{softLimit, -softLimit}, 1e-5)
	checkClose(t, "unbounded", mapper.Unbounded(), []float32{1000 * relevant, -1000 * idle}, 0)
}

func TestBadTransformsAreRefused(t *testing.T) {
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	for name, bad := range map[string]Transform{
		"empty":          {},
		"uneven":         {Mean: ones(3), Scale: ones(2)},
		"not square":     {Mean: ones(3), Scale: ones(3), Whitener: ones(5)},
		"wrong whitener": {Mean: ones(3), Scale: ones(3), Whitener: ones(9)},
		"NaN":            {Mean: []float32{float32(math.NaN())}, Scale: ones(1)},
		"negative limit": {Mean: ones(1), Scale: ones(1), Limit: -1},
	} {
		if bad.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	if _, err := Fit(EEG, ones(4), 2, []int{}); err == nil {
		t.Error("fitted to no rows")
	}
}

// A model file may hold any finite whitener.
func TestAnOverflowingWhitenerDoesNotPanic(t *testing.T) {
	transform := Transform{Whitener: slices.Repeat([]float32{1e30}, 9), Mean: make([]float32, 6), Scale: slices.Repeat([]float32{1}, 6)}
	row := []float32{1, -2, 0, 5, 0, 1}
	if transform.NewMapper().Map(row, row); !math.IsNaN(float64(row[0])) {
		t.Errorf("an overflow gave %v", row)
	}
}
