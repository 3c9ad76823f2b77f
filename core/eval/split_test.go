package eval_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/spindle-eeg/spindle/core/eval"
)

// record cuts recordings, each a list of trials' classes, into 2 s windows every 0.5 s.
func record(perGroup, windows int, recordings ...[]int) []eval.Item {
	var items []eval.Item
	for r, trials := range recordings {
		for trial, class := range trials {
			for w := range windows {
				start := float64(trial*windows+w) / 2
				items = append(items, eval.Item{Class: class, Group: r / perGroup, Recording: r, Trial: trial, Start: start, End: start + 2})
			}
		}
	}
	return items
}

func checkNoLeak(t *testing.T, items []eval.Item, split *eval.Split, margin float64) {
	t.Helper()
	tested := make([]int, len(items))
	for _, fold := range split.Folds {
		if len(fold.Test) == 0 {
			t.Fatal("a fold tests nothing")
		}
		for _, i := range fold.Test {
			tested[i]++
			trained := false
			for _, j := range fold.Train {
				a, b := items[i], items[j]
				trained = trained || a.Class == b.Class
				if split.Units[i] == split.Units[j] || a.Recording == b.Recording && a.Start < b.End+margin && b.Start < a.End+margin {
					t.Fatalf("%+v is tested and %+v trained on", a, b)
				}
			}
			if !trained {
				t.Fatalf("class %d is not trained on", items[i].Class)
			}
		}
	}
	for i, n := range tested {
		if n != 1 {
			t.Fatalf("item %d is tested %d times", i, n)
		}
	}
}

func TestSplitTakesTheLargestUnitThatServes(t *testing.T) {
	a, b := []int{0}, []int{1}
	for name, c := range map[string]struct {
		items        []eval.Item
		kind         eval.Kind
		units, folds int
		margin       float64
	}{
		"subjects":           {record(2, 40, a, b, a, b, a, b), eval.ByGroup, 3, 3, 0},
		"one subject":        {record(4, 40, a, b, a, b), eval.ByRecording, 4, 4, 0},
		"recordings":         {record(1, 40, a, b, a, b, a, b), eval.ByRecording, 6, 5, 0},
		"trials":             {record(1, 20, []int{0, 1, 1, 0, 1, 0}), eval.ByTrial, 6, 5, 0},
		"one of each":        {record(1, 60, a, b), eval.WithinRecording, 10, 5, 2},
		"one of one of them": {record(1, 60, a, b, b), eval.WithinRecording, 7, 5, 2},
	} {
		t.Run(name, func(t *testing.T) {
			split, err := eval.NewSplit(c.items, 5, 1)
			if err != nil {
				t.Fatal(err)
			}
			if units := split.Units[len(split.Units)-1] + 1; split.Kind != c.kind || units != c.units || len(split.Folds) != c.folds {
				t.Errorf("%d folds of %s", len(split.Folds), split.Kind.Count(units))
			}
			checkNoLeak(t, c.items, split, c.margin)
		})
	}
}

func TestRandomLayoutsNeverLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for seed := range uint64(100) {
		recordings := make([][]int, 1+random.IntN(6))
		for r := range recordings {
			for range 1 + random.IntN(3) {
				recordings[r] = append(recordings[r], random.IntN(3))
			}
		}
		items := record(1+random.IntN(2), 20, recordings...)
		split, err := eval.NewSplit(items, 3+random.IntN(4), seed)
		if err != nil {
			t.Fatalf("%v: %v", recordings, err)
		}
		checkNoLeak(t, items, split, 0)
	}
}

func TestRowsAreStratifiedAndFollowTheSeed(t *testing.T) {
	items := make([]eval.Item, 100)
	for i := range items {
		items[i] = eval.Item{Class: i / 90, Group: i, Recording: i}
	}
	split, _ := eval.NewSplit(items, 5, 1)
	for _, fold := range split.Folds {
		if len(fold.Test) != 20 || fold.Test[17] >= 90 || fold.Test[18] < 90 || len(fold.Train) != 80 {
			t.Errorf("fold tests %v", fold.Test)
		}
	}
	same, _ := eval.NewSplit(items, 5, 1)
	other, _ := eval.NewSplit(items, 5, 2)
	if split.Kind != eval.ByRow || !reflect.DeepEqual(split, same) || reflect.DeepEqual(split, other) {
		t.Error("the split is not by row, or does not follow the seed")
	}
}

func TestScarceClassIsNamed(t *testing.T) {
	items := append(record(1, 40, []int{0}, []int{0}), eval.Item{Class: 1, Group: 2, Recording: 2, End: 2})
	if _, err := eval.NewSplit(items, 5, 1); !errors.Is(err, eval.ScarceClassError{Class: 1}) {
		t.Errorf("error %v", err)
	}
}

func TestTrialsThatOverlapLeaveMostToTrainOn(t *testing.T) {
	var items []eval.Item
	for i := range 180 {
		items = append(items, eval.Item{Class: 1 - min(i%5, 1), Trial: i, Start: 0.3 * float64(i), End: 0.3*float64(i) + 0.8})
	}
	split, err := eval.NewSplit(items, 2, 0)
	if err != nil {
		t.Fatal(err)
	}
	checkNoLeak(t, items, split, 0)
	for _, fold := range split.Folds {
		if len(fold.Train) < 75 {
			t.Errorf("a fold trains on %d of 180", len(fold.Train))
		}
	}
}
