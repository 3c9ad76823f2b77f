package train_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/train"
)

func TestPCAMatchesTheSVD(t *testing.T) {
	table := rows(300, 5, func(_ int, row []float32) int {
		row[1], row[4] = 100+3*row[1]+row[0], row[4]-row[1]
		return 0
	}).Table
	x := mat.NewDense(300, 5, nil)
	x.Apply(func(i, j int, _ float64) float64 { return float64(table.Row(i)[j]) }, x)
	var svd stat.PC
	svd.PrincipalComponents(x, nil)
	pca, err := train.NewPCA(table.X, 5)
	if err != nil || !floats.EqualApprox(pca.Variances, svd.VarsTo(nil), 1e-9) {
		t.Fatalf("%+v, %v", pca, err)
	}
	seconds, point := make([]float64, 300), make([]float64, 2)
	for i := range seconds {
		pca.Project(point, table.Row(i))
		seconds[i] = point[1]
	}
	if mean, variance := stat.MeanVariance(seconds, nil); math.Abs(mean)+math.Abs(variance-pca.Variances[1]) > 1e-9 {
		t.Errorf("the second coordinate has mean %g and variance %g", mean, variance)
	}
}
