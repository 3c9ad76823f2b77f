package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/train"
)

func ExampleFit() {
	set := rhythms(1, 12, 10, 20, 10) // twelve recordings, of two classes
	m, report, err := train.Fit(context.Background(), set, train.Options{Recipe: train.Recipe{Model: train.LinearSVM}})
	if err != nil {
		fmt.Println(err)
		return
	}
	v := report.Validation
	fmt.Printf("%v: %.2f over %s\n", m.Classes, v.Accuracy, v.Split.Count(v.Units))
	// Output: [open closed]: 1.00 over 12 recordings
}

// Each recording is easy to know again, and its label means nothing.
func TestRandomLabelsComeOutAtChance(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	set := &dataset.Set{Classes: []string{"a", "b"}}
	for i := range uint64(200) {
		add(set, signal(i, 8, 3+25*random.Float64(), 10+90*random.Float64(), 1+20*random.Float64()), whole(random.IntN(2)))
	}
	opts := train.Options{Folds: 3}
	if testing.Short() {
		opts.Recipe.Model = train.RBFSVM
	}
	_, report := fit(t, set, opts)
	if v := report.Validation; v.Split != eval.ByRecording || v.BeatsChance || math.Abs(v.BalancedAccuracy-0.5) > 0.15 {
		t.Errorf("balanced accuracy %.2f by %s", v.BalancedAccuracy, v.Split)
	}
	memorizer, _ := fit(t, set, train.Options{Folds: train.NoValidation, Recipe: train.Recipe{Features: "eeg", C: 100, Gamma: 0.1}})
	if seen := evaluate(t, memorizer, set, train.EvalOptions{}); seen.Accuracy < 0.95 {
		t.Errorf("a leak would score only %.2f, so this test cannot find one", seen.Accuracy)
	}
}

// Whatever is fitted or chosen on a fold's test rows would move when they do.
func TestFoldKnowsNothingOfItsTestRows(t *testing.T) {
	set := rows(90, 4, apart(2, 1))
	items := make([]eval.Item, 90)
	for i := range items {
		items[i] = eval.Item{Class: set.Table.Y[i], Group: i, Recording: i}
	}
	split, _ := eval.NewSplit(items, 2, 0)
	_, before := fit(t, set, train.Options{Folds: 2})
	for _, i := range split.Folds[0].Test {
		row := set.Table.Row(i)
		row[0], row[1] = 0, row[1]*float32(1+100*set.Table.Y[i])
	}
	_, after := fit(t, set, train.Options{Folds: 2})
	if was, is := before.Validation.Recipes, after.Validation.Recipes; !reflect.DeepEqual(was[0], is[0]) || reflect.DeepEqual(was[1], is[1]) {
		t.Errorf("the folds chose %v, and then %v", was, is)
	}
}

func TestSeedGivesOneModelAtAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	set := rhythms(1, 6, 12, 11, 10)
	for _, kind := range []train.Kind{"", train.MLP} {
		opts := train.Options{Recipe: train.Recipe{Model: kind}, Folds: 2, Seed: 3, Threads: 1}
		one, report := fit(t, set, opts)
		opts.Threads = 4
		many, other := fit(t, set, opts)
		if !bytes.Equal(saved(t, one), saved(t, many)) || !reflect.DeepEqual(report, other) {
			t.Errorf("model %q depends on the threads", kind)
		}
	}
}

func TestGivenValuesAreUsedAsGiven(t *testing.T) {
	set := rows(100, 5, apart(2, 3))
	given := train.Recipe{Hidden: []int{7, 3}, Alpha: new(0.25), L2: new(0.0), Rate: 0.01, Epochs: 40, Batch: 10}
	m, report := fit(t, set, train.Options{Recipe: given, Folds: train.NoValidation, KeepInputs: true})
	network := m.Classifier.(*mlp.Network)
	if !slices.Equal(network.Hidden(), given.Hidden) || network.Spec().Alpha != 0.25 || *report.Recipe.L2 != 0 {
		t.Errorf("trained %v", report.Recipe)
	}
	if len(report.Epochs) != 40 || len(report.Epochs[39].Entropy) != 2 || report.Search != nil || report.Validation != nil || report.Inputs.Rows() != 100 {
		t.Errorf("%d epochs, after %d trials", len(report.Epochs), len(report.Search))
	}
	_, report = fit(t, set, train.Options{Recipe: train.Recipe{Gamma: 0.7}, Folds: train.NoValidation})
	for _, trial := range report.Search {
		if trial.Recipe.Model != train.RBFSVM || trial.Recipe.Gamma != 0.7 {
			t.Errorf("tried %v", trial.Recipe)
		}
	}
	if len(report.Search) < 2 {
		t.Error("C was not searched for")
	}
	_, report = fit(t, set, train.Options{Recipe: train.Recipe{C: 1, Loss: mlp.Hinge}, Folds: train.NoValidation})
	if report.Recipe.C != 1 || report.Recipe.Model != train.RBFSVM && report.Recipe.Loss != mlp.Hinge {
		t.Errorf("C and a hinge loss gave %+v", report.Recipe)
	}
}

func TestSearchTakesTheSmallestModelThatServes(t *testing.T) {
	once := train.Options{Folds: train.NoValidation}
	if _, report := fit(t, rows(200, 2, apart(2, 20)), once); report.Recipe.Model != train.LinearSVM {
		t.Errorf("classes far apart gave %v", report.Recipe)
	}
	crossed := rows(200, 2, func(_ int, row []float32) int { return int(math.Float32bits(row[0]*row[1]) >> 31) })
	if _, report := fit(t, crossed, once); report.Recipe.Model == train.LinearSVM {
		t.Errorf("classes that no line parts gave %v", report.Recipe)
	}
}

func TestSearchTriesNoNetworkOnWideRows(t *testing.T) {
	for width, want := range map[int]bool{4: true, 50: false} {
		_, report := fit(t, rows(60, width, apart(2, 3)), train.Options{Folds: train.NoValidation})
		if slices.ContainsFunc(report.Search, func(t train.Trial) bool { return t.Recipe.Model == train.MLP }) != want {
			t.Errorf("on %d features it tried %v", width, report.Search)
		}
	}
}

func TestTrainingStopsEarlyOnNoise(t *testing.T) {
	_, report := fit(t, rows(200, 30, apart(2, 0)), train.Options{Folds: train.NoValidation, Recipe: train.Recipe{Hidden: []int{32}, Activation: mlp.ReLU}})
	if n := len(report.Epochs); n > 30 || report.Epochs[0].Validation.Loss == 0 {
		t.Errorf("%d epochs, the first %+v", n, report.Epochs[0])
	}
}

func TestRareClassIsNotIgnored(t *testing.T) {
	set := rows(600, 2, apart(20, 1.5))
	for _, recipe := range []train.Recipe{{Model: train.LinearSVM, C: 1}, {C: 1, Gamma: 0.1}, {Hidden: []int{8}, Activation: mlp.ReLU}} {
		_, balanced := fit(t, set, train.Options{Recipe: recipe, Folds: 3})
		_, plain := fit(t, set, train.Options{Recipe: recipe, Folds: 3, Unbalanced: true})
		if with, without := balanced.Validation.PerClass[1].Recall, plain.Validation.PerClass[1].Recall; with < 0.6 || without > 0.4 {
			t.Errorf("%v: recall %.2f, and %.2f unbalanced", balanced.Recipe, with, without)
		}
	}
}

func TestHiddenWidthByPCA(t *testing.T) {
	set := rows(100, 6, func(i int, row []float32) int {
		row[3], row[4], row[5] = row[0]+row[1], row[1]-row[2], 5*row[2]
		return i % 2
	})
	m, _ := fit(t, set, train.Options{Folds: 2, Recipe: train.Recipe{HiddenPCA: true, Epochs: 1}})
	if hidden := m.Classifier.(*mlp.Network).Hidden(); !slices.Equal(hidden, []int{3}) {
		t.Errorf("hidden %v", hidden)
	}
	// More features than rows, and than a PCA of the features could take.
	wide := rows(40, 3000, func(i int, row []float32) int {
		for f := range row {
			row[f] = row[f%4]
		}
		return i % 2
	})
	if _, report := fit(t, wide, train.Options{Folds: train.NoValidation, Recipe: train.Recipe{HiddenPCA: true, Epochs: 1}}); !slices.Equal(report.Recipe.Hidden, []int{4}) {
		t.Errorf("hidden %v on wide rows", report.Recipe.Hidden)
	}
}

func TestBadWindowsAreLeftOutAndCounted(t *testing.T) {
	set := rhythms(1, 4, 10, 20, 10)
	spoiled := signal(9, 30, 20, 20, 10)
	clear(spoiled[4*rate : 5*rate])
	spoiled[10*rate+5] = 1e6
	for i := 20 * rate; i < 21*rate; i++ {
		spoiled[i] = float32(500 - 1000*(i/8%2))
	}
	add(set, spoiled, whole(0))
	add(set, signal(10, 10, 3, 1500, 100), whole(1)) // as large as a seizure, and sound
	_, report := fit(t, set, linear)
	if want := (train.LeftOut{Flat: 2, Railed: 2, Glitch: 2, Channel: "O1"}); report.LeftOut != want || !slices.Equal(report.Counts, []int{41, 27}) {
		t.Errorf("kept %v, left out %+v", report.Counts, report.LeftOut)
	}
}

func TestOnlyTheCommonestClassIsThinned(t *testing.T) {
	set := &dataset.Set{Classes: []string{"rest", "seizure"}}
	for i := range uint64(3) {
		add(set, signal(i, 101, 10, 20, 10), whole(0))
		add(set, signal(i+10, 6, 3, 200, 10), whole(1))
	}
	opts := linear
	opts.MaxWindows = 60
	if _, report := fit(t, set, opts); !slices.Equal(report.Counts, []int{45, 15}) || report.LeftOut.Surplus != 255 || report.Validation.Units != 6 {
		t.Errorf("kept %v, left out %+v", report.Counts, report.LeftOut)
	}
}

func TestSplitSuitsTheRecordings(t *testing.T) {
	turns, paused := &dataset.Set{Classes: []string{"a", "b"}}, rhythms(1, 2, 40, 20, 10)
	var spans []dataset.Span
	for trial, class := range []int{0, 1, 1, 0, 1, 0} {
		spans = append(spans, dataset.Span{Start: float64(8 * trial), End: float64(8*trial + 6), Class: class})
	}
	add(turns, signal(1, 48, 10, 20, 10), spans...)
	for class := range 2 {
		paused.Recordings[class].Spans = []dataset.Span{{End: 18, Class: class}, {Start: 22, End: 40, Class: class}}
	}
	if _, report := fit(t, turns, linear); report.Validation.Split != eval.ByTrial || report.Validation.Units != 6 {
		t.Errorf("classes in turn: %s", report.Validation.Split.Count(report.Validation.Units))
	}
	if _, report := fit(t, paused, linear); report.Validation.Split != eval.WithinRecording {
		t.Errorf("a pause made a split by %s", report.Validation.Split)
	}
}

func TestBadDataIsNamed(t *testing.T) {
	with := func(first, second []float32, class int) *dataset.Set {
		set := &dataset.Set{Classes: []string{"a", "b"}[:class+1]}
		add(set, first, whole(0))
		add(set, second, whole(class))
		return set
	}
	good, nan := signal(1, 20, 10, 20, 10), slices.Repeat([]float32{float32(math.NaN())}, 1000)
	other, table := with(good, good, 1), rows(10, 2, apart(2, 1))
	other.Recordings[1].Layout.Names, table.Table.X[5] = []string{"Cz"}, nan[0]
	for want, set := range map[string]*dataset.Set{
		"no data":                       {},
		"only one class":                with(good, good, 0),
		"as long as a window":           with(good[:99], good[:99], 1),
		"2000 samples are NaN":          with(nan, nan, 1),
		"1000 samples are NaN":          with(good, nan, 1),
		`class "b" is flat`:             with(good, make([]float32, 1000), 1),
		`class "b" has too little data`: with(good, good[:2*rate], 1),
		`recording 1: `:                 other,
		"feature 2 of row 3 is NaN":     table,
	} {
		if _, _, err := train.Fit(t.Context(), set, train.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestDivergenceIsAnError(t *testing.T) {
	opts := train.Options{Recipe: train.Recipe{Optimizer: mlp.SGD, Loss: mlp.MSE, Rate: 1e6}}
	if _, _, err := train.Fit(t.Context(), rows(60, 3, apart(2, 1)), opts); !errors.Is(err, mlp.ErrDiverged) {
		t.Errorf("error %v", err)
	}
}

func TestCancellingStopsEveryStage(t *testing.T) {
	for _, at := range []string{"Checking the signal", "Taking features", "Training"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := train.Fit(ctx, rhythms(1, 6, 10, 20, 10), train.Options{Progress: func(stage string, _, _ int) {
			if stage == at {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v", at, err)
		}
	}
}

func TestCompareGivesEachKindItsSettings(t *testing.T) {
	results, err := train.Compare(t.Context(), rows(90, 3, apart(2, 4)), train.Options{Folds: 2, Recipe: train.Recipe{C: 2, Hidden: []int{5}, Rate: 0.02}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"mlp on raw features (hidden 5,", "svm-linear on raw features (C 2)", "svm-rbf on raw features (C 2,"} {
		if r := results[i].Report; !strings.HasPrefix(r.Recipe.String(), want) || r.Validation.Accuracy < 0.9 {
			t.Errorf("%v scored %.2f", r.Recipe, r.Validation.Accuracy)
		}
	}
}
