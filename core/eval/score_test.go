package eval_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func TestScoresMatchScikitLearn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var truth []int
	var probabilities []float32
	for range 700 {
		class := min(random.IntN(6), 3)
		// Shares of 13 tie often, and never lie on the edge of a bin.
		var votes [4]float32
		for range 13 {
			votes[[]int{class, random.IntN(4), random.IntN(4), random.IntN(4), 0}[random.IntN(5)]]++
		}
		truth = append(truth, class)
		probabilities = append(probabilities, votes[0]/13, votes[1]/13, votes[2]/13, votes[3]/13)
	}
	ask := func(t *testing.T) (want eval.Scores) {
		given, _ := json.Marshal(map[string]any{"truth": truth, "probabilities": probabilities})
		path := filepath.Join(t.TempDir(), "given.json")
		if err := os.WriteFile(path, given, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(testenv.Run(t, testenv.Python(t, "sklearn"), "testdata/scores.py", path), &want); err != nil {
			t.Fatal(err)
		}
		return want
	}
	got := eval.Score(probabilities, truth, nil)
	flatten := func(s eval.Scores) []float64 {
		all := []float64{s.Accuracy, s.BalancedAccuracy, s.F1, *s.AUC, s.CalibrationError}
		for _, class := range s.PerClass {
			all = append(all, class.Precision, class.Recall, class.F1)
		}
		return all
	}
	reference.Check(t, "scores", func(t *testing.T, want eval.Scores) {
		for i, value := range flatten(got) {
			if math.Abs(value-flatten(want)[i]) > 1e-6 {
				t.Fatalf("scores\n%v, want\n%v", flatten(got), flatten(want))
			}
		}
		if !reflect.DeepEqual(got.Confusion, want.Confusion) {
			t.Errorf("confusion %v, want %v", got.Confusion, want.Confusion)
		}
	}, ask)
}

// scoreRecordings scores two-class recordings whose windows are right as told.
func scoreRecordings(recordings, windows int, right func(recording, window int) bool) eval.Scores {
	var truth, units []int
	var probabilities []float32
	for r := range recordings {
		for w := range windows {
			row := []float32{0.2, 0.8}
			if right(r, w) == (r%2 == 0) {
				row = []float32{0.8, 0.2}
			}
			truth, units, probabilities = append(truth, r%2), append(units, r), append(probabilities, row...)
		}
	}
	return eval.Score(probabilities, truth, units)
}

func TestIntervalsCountRecordings(t *testing.T) {
	right := func(r, _ int) bool { return r >= 20 }
	few, many := scoreRecordings(100, 1, right), scoreRecordings(100, 50, right)
	for name, interval := range few.Intervals {
		if other := many.Intervals[name]; math.Abs(other[0]-interval[0])+math.Abs(other[1]-interval[1]) > 1e-6 {
			t.Errorf("%s: copies of a window moved the interval from %v to %v", name, interval, other)
		}
	}
	// Wilson's interval for 80 of 100.
	if got := few.Intervals["accuracy"]; math.Abs(got[0]-0.7112) > 0.005 || math.Abs(got[1]-0.8666) > 0.005 {
		t.Errorf("interval %v", got)
	}
	if got := scoreRecordings(10, 50, func(int, int) bool { return true }).Intervals["accuracy"]; got[0] > 0.75 || got[1] != 1 {
		t.Errorf("ten perfect recordings give %v", got)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(3, 4))
	for _, recordings := range []int{6, 40} {
		covered := 0
		for range runs {
			skill := 0.0
			s := scoreRecordings(recordings, 20, func(_, w int) bool {
				if w == 0 {
					skill = 1 - math.Pow(random.Float64(), 4) // its mean is 0.8
				}
				return random.Float64() < skill
			})
			if in := s.Intervals["accuracy"]; in[0] <= 0.8 && 0.8 <= in[1] {
				covered++
			}
		}
		if covered < runs*93/100 {
			t.Errorf("%d recordings: covered %d of %d", recordings, covered, runs)
		}
	}
}

func TestFewUnitsWidenTheIntervalAsStudentsTDoes(t *testing.T) {
	// Two units at 40 and 60 % leave nothing known: t is 12.7, and the interval that of one item.
	in := scoreRecordings(2, 100, func(r, w int) bool { return w < 40+20*r }).Intervals["accuracy"]
	if in[0] > 0.06 || in[1] < 0.94 {
		t.Errorf("got %v", in)
	}
}

func TestManyIndependentItemsHaveTheBinomialInterval(t *testing.T) {
	const n = 200_000
	random, truth := rand.New(rand.NewPCG(5, 6)), make([]int, n)
	probabilities := make([]float32, 2*n)
	for i := range truth {
		truth[i] = 2 * i / n
		probabilities[2*i+(truth[i]+random.IntN(4)/3)%2] = 1
	}
	s := eval.Score(probabilities, truth, nil)
	in := s.Intervals["accuracy"]
	if want := 2 * 1.96 * math.Sqrt(0.75*0.25/n); s.Units != n || math.Abs((in[1]-in[0])/want-1) > 0.02 {
		t.Errorf("%d units and the interval %v, want a width of %v", s.Units, in, want)
	}
}

func TestChance(t *testing.T) {
	if s := scoreRecordings(10, 100, func(r, _ int) bool { return r < 7 }); s.BeatsChance {
		t.Error("7 recordings of 10 beat chance")
	}
	if s := scoreRecordings(100, 1, func(r, _ int) bool { return r < 70 }); !s.BeatsChance {
		t.Error("70 recordings of 100 do not beat chance")
	}
	s := eval.Score([]float32{1, 0, 1, 0, 1, 0, 1, 0}, []int{0, 0, 0, 1}, nil)
	if s.Chance != 0.75 || s.BalancedChance != 0.5 || s.BeatsChance {
		t.Errorf("always naming the commonest class gives %+v", s)
	}
}

func TestOneTrueClassStillEncodes(t *testing.T) {
	s := eval.Score([]float32{0.9, 0.1, 0, 0.4, 0.6, 0}, []int{0, 0}, []int{0, 0})
	if _, err := json.Marshal(s); err != nil || s.AUC != nil || s.Accuracy != 0.5 {
		t.Errorf("%+v, %v", s, err)
	}
}
