package features

import (
	"math"
	"slices"
	"testing"
)

func TestRawIsStandardisedOnTheGivenRowsAlone(t *testing.T) {
	x := []float32{1e6 + 1, 7, 1e9, 1e9, 1e6 + 3, 7}
	got := []float32{1e6 + 1, 7, 1e6 + 12, 8}
	must(Fit(Raw, Rows{X: x, Width: 2, Index: []int{0, 2}})).NewMapper().Map(got, got)
	checkClose(t, "rows", got, []float32{-1, 0, 10, 0}, 0)
}

func TestRelevantFeaturesWeighMoreAndOutliersAreBounded(t *testing.T) {
	x := []float32{-1, 1, -1, -1, 1, 1, 1, -1}
	transform := must(Fit(EEG, Rows{X: x, Width: 2, Classes: []int{0, 0, 2, 2}}))
	relevant, idle := transform.Scale[0], transform.Scale[1]
	if relevant < 2*idle || idle <= 0 || math.Abs(float64(relevant*relevant+idle*idle)-2) > 1e-5 {
		t.Errorf("scales %g and %g", relevant, idle)
	}
	checkClose(t, "by value", must(Fit(EEG, Rows{X: x, Width: 2, Values: []float32{3, 3, 9, 9}})).Scale, transform.Scale, 1e-6)
	mapper, row := transform.NewMapper(), []float32{1000, -1000}
	mapper.Map(row, row)
	checkClose(t, "bounded", row, []float32{SoftLimit, -SoftLimit}, 1e-5)
	checkClose(t, "unbounded", mapper.Unbounded(), []float32{1000 * relevant, -1000 * idle}, 0)
}

func TestBadTransformsAreRefused(t *testing.T) {
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	for name, bad := range map[string]Transform{
		"empty":          {},
		"uneven":         {Mean: ones(3), Scale: ones(2)},
		"NaN":            {Mean: []float32{float32(math.NaN())}, Scale: ones(1)},
		"negative limit": {Mean: ones(1), Scale: ones(1), Limit: -1},
	} {
		if bad.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	if _, err := Fit(EEG, Rows{X: ones(4), Width: 2, Index: []int{}}); err == nil {
		t.Error("fitted to no rows")
	}
}
