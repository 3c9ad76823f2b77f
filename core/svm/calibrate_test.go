package svm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

func TestCalibratedOnNewRows(t *testing.T) {
	train, test := blobs(1, 1500, 20, 3, 1.5), blobs(2, 5000, 20, 3, 1.5)
	eachTrainer(t, func(t *testing.T, fit trainer) {
		m, _ := mustTrain(t, fit, train, Options{C: 30}) // The RBF model overfits.
		if ece, _ := calibrationError(m, test); ece > 0.04 {
			t.Errorf("calibration error %.3f", ece)
		}
	})
}

// recordings returns groups of near copies, whose classes are random.
func recordings(seed uint64) *dataset.Table {
	const groups, copies, width = 90, 8, 100
	centres, random := blobs(seed, groups, width, 2, 0), rand.New(rand.NewPCG(seed, 3))
	table := &dataset.Table{Width: width}
	for range copies {
		for group, class := range centres.Y {
			table.Y, table.Groups = append(table.Y, class), append(table.Groups, group)
			for _, v := range centres.Row(group) {
				table.X = append(table.X, v+0.1*float32(random.NormFloat64()))
			}
		}
	}
	return table
}

func TestWindowsOfOneRecordingDoNotVouchForEachOther(t *testing.T) {
	eachTrainer(t, func(t *testing.T, fit trainer) {
		m, _ := mustTrain(t, fit, recordings(1), Options{C: 10})
		if _, excess := calibrationError(m, recordings(2)); excess > 0.15 {
			t.Errorf("confidence exceeds accuracy by %.2f", excess)
		}
	})
}

func TestFitSigmoidFindsTheTrueOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	first, second := evidence{weight: 1}, evidence{weight: 1}
	for range 20000 {
		d, side := random.NormFloat64(), &second
		if random.Float64() < 1/(1+math.Exp(-3*d+0.5)) {
			side = &first
		}
		side.decisions = append(side.decisions, d)
	}
	if s := fitSigmoid(first, second); math.Abs(s.slope-3) > 0.15 || math.Abs(s.offset+0.5) > 0.07 {
		t.Errorf("got %+v, want a slope of 3 and an offset of -0.5", s)
	}
}

func TestCalibratedOnNewRecordings(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the Bonn recordings")
	}
	data := bonnFeatures(t)
	for _, name := range []string{"rbf", "linear"} {
		var mean, excess float64
		for fold := range 5 {
			train, test := split(data, fold)
			m, _ := mustTrain(t, trainers[name], train, Options{C: 10})
			ece, over := calibrationError(m, test)
			mean, excess = mean+ece/5, excess+over/5
		}
		t.Logf("%s: calibration error %.4f, confidence less accuracy %.4f", name, mean, excess)
		if mean > 0.02 || math.Abs(excess) > 0.01 {
			t.Errorf("%s is not calibrated", name)
		}
	}
}

func TestAPerfectSplitOfFewRowsClaimsNoCertainty(t *testing.T) {
	s := fitSigmoid(evidence{[]float64{1, 1, 1}, 1}, evidence{[]float64{-1, -1}, 1})
	// Platt's targets are 4/5 and 1/4.
	if first, second := math.Exp(s.offset+s.slope), math.Exp(s.offset-s.slope); math.Abs(first-4) > 0.02 || math.Abs(second-1.0/3) > 0.01 {
		t.Errorf("the odds are %g and %g", first, second)
	}
}

func TestClassWeightsShiftTheOdds(t *testing.T) {
	data := blobs(1, 1500, 2, 2, 1)
	eachTrainer(t, func(t *testing.T, train trainer) {
		m, _ := mustTrain(t, train, data, Options{ClassWeights: []float64{3, 1}})
		// Calibrated, the weighted rows' probabilities of a class add up to its weighted count.
		var excess float64
		for row, p := range slices.Collect(slices.Chunk(probabilities(m, data.X), 2)) {
			excess += float64(3-2*data.Y[row]) * (float64(p[1]) - float64(data.Y[row])) / float64(2*data.Rows())
		}
		if math.Abs(excess) > 0.03 {
			t.Errorf("the second class gets %+.3f more than its share", excess)
		}
	})
}
