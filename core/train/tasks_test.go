package train_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
)

const trialRate, trialChannels = 100, 4

// A paradigm makes recordings of trials, whose response lies under noise that the channels share.
type paradigm struct {
	classes []string
	epoch   dataset.Epoch
	// Markers come every so many seconds, and a little more.
	every    float64
	response func(class int, seconds float64) float64
}

func (p paradigm) record(seed uint64, runs, trials int) *dataset.Set {
	set := &dataset.Set{Classes: p.classes}
	for run := range runs {
		random := rand.New(rand.NewPCG(seed, uint64(run)))
		frames := int((float64(trials)*(p.every+0.1) + p.epoch.End + 2) * trialRate)
		samples := make([]float32, frames*trialChannels)
		for frame := range slices.Chunk(samples, trialChannels) {
			shared := 30 * random.NormFloat64()
			for c := range frame {
				frame[c] = float32(shared + 5*random.NormFloat64())
			}
		}
		r := dataset.Recording{Name: fmt.Sprint("run ", run), Epoch: p.epoch, Layout: dataset.Layout{Rate: trialRate, Channels: trialChannels}}
		onset := 1.0
		for trial := range trials {
			class := (trial + trial/len(p.classes)) % len(p.classes)
			for f := range int(p.epoch.End * trialRate) {
				samples[(int(math.Round(onset*trialRate))+f)*trialChannels+2] += float32(p.response(class, float64(f)/trialRate))
			}
			r.Markers = append(r.Markers, dataset.Event{Onset: onset, Text: p.classes[class]})
			r.Spans = append(r.Spans, dataset.Span{Start: onset + p.epoch.Start, End: onset + p.epoch.End, Class: class})
			onset += p.every + 0.1*random.Float64()
		}
		r.Play = func(_ context.Context, yield func(dataset.Chunk) error) error {
			return yield(dataset.Chunk{Samples: samples})
		}
		set.Recordings = append(set.Recordings, r)
	}
	return set
}

func (p paradigm) locked() train.Options {
	return train.Options{Pipeline: pipeline.Spec{Epoch: &p.epoch}, Folds: train.NoValidation}
}

var (
	oddball = paradigm{[]string{"standard", "target"}, dataset.Epoch{End: 0.8}, 0.55, func(class int, s float64) float64 {
		return float64(class) * 6 * math.Exp(-(s-0.3)*(s-0.3)/(0.06*0.06))
	}}
	flickers = []float64{8.5, 12, 15}
	flicker  = paradigm{[]string{"8.5", "12", "15", "rest"}, dataset.Epoch{End: 2}, 2.2, func(class int, s float64) float64 {
		if class == len(flickers) {
			return 0
		}
		return 4 * math.Sin(2*math.Pi*flickers[class]*s)
	}}
)

func reloaded(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	m, err := model.Read(strings.NewReader(string(saved(t, m))))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAnEvokedResponseIsLearntFromEpochsThatOverlap(t *testing.T) {
	m, report := fit(t, oddball.record(1, 2, 80), oddball.locked())
	if best := features.Kind(report.Views[0].Features); best != features.Waveform && best != features.XDawn && best != features.Slow {
		t.Errorf("the views are %+v", report.Views)
	}
	result := evaluate(t, reloaded(t, m), oddball.record(2, 1, 100), train.EvalOptions{})
	if report.Counts[0]+report.Counts[1] != 160 || result.Items != 100 || result.Accuracy < 0.85 {
		t.Errorf("%v trials gave %.2f on %d new ones", report.Counts, result.Accuracy, result.Items)
	}
}

func TestOneRunOfTrialsIsSplitByTrialWithoutOverlap(t *testing.T) {
	opts := oddball.locked()
	opts.Folds, opts.Recipe = 3, train.Recipe{Model: train.LinearSVM, Features: features.Waveform, C: 0.01}
	if _, report := fit(t, oddball.record(1, 1, 90), opts); report.Validation.Split != eval.ByTrial || report.Validation.Units != 90 {
		t.Errorf("split into %s", report.Validation.Split.Count(report.Validation.Units))
	}
}

func TestDroppedTrialsAreCountedWithTheirReason(t *testing.T) {
	set := oddball.record(1, 1, 40)
	r := &set.Recordings[0]
	r.Bad = []dataset.Event{{Onset: r.Markers[5].Onset + 0.4}}
	// The second marker has no class, so it is no trial.
	r.Markers = append(r.Markers, dataset.Event{Onset: 900, Text: "target"}, dataset.Event{Onset: 901, Text: "pause"})
	r.Spans = append(r.Spans, dataset.Span{Start: 900, End: 900.8, Class: 1})
	whole, lost := r.Play, int((r.Markers[20].Onset+0.4)*trialRate)
	r.Play = func(ctx context.Context, yield func(dataset.Chunk) error) error {
		return whole(ctx, func(c dataset.Chunk) error {
			_ = yield(dataset.Chunk{Samples: c.Samples[:lost*trialChannels]})
			return yield(dataset.Chunk{Index: int64(lost + 5), Samples: c.Samples[(lost+5)*trialChannels:]})
		})
	}
	_, report := fit(t, set, oddball.locked())
	if want := (train.LeftOut{Edge: 1, Gap: 1, Disputed: 1}); report.LeftOut != want || !strings.Contains(report.Warnings[0], "1 across a gap") {
		t.Errorf("left out %+v, with warnings %q", report.LeftOut, report.Warnings)
	}
}

func TestASlidingModelLearnsFromWindowsLaidAtMarkers(t *testing.T) {
	opts := train.Options{Pipeline: pipeline.Spec{Window: 100, Hop: 50}, Folds: train.NoValidation}
	m, report := fit(t, flicker.record(1, 1, 28), opts)
	if m.Pipeline.Epoch != nil || !slices.Equal(report.Counts, []int{21, 21, 21, 21}) {
		t.Errorf("epoch %v, with %v windows", m.Pipeline.Epoch, report.Counts)
	}
}

func TestTargetsOfOneFlickerAreToldByTheirPhase(t *testing.T) {
	speller := paradigm{[]string{"a", "b", "c", "d"}, dataset.Epoch{End: 1}, 1.2, func(class int, s float64) float64 {
		return 4 * math.Sin(2*math.Pi*(12*s+float64(class)/4))
	}}
	opts := speller.locked()
	opts.Pipeline.Flicker = []float64{12}
	m, _ := fit(t, speller.record(1, 2, 24), opts)
	if result := evaluate(t, reloaded(t, m), speller.record(2, 1, 40), train.EvalOptions{}); result.Accuracy < 0.9 {
		t.Errorf("%s features gave %.2f", m.Pipeline.Features, result.Accuracy)
	}
}

func TestADeadChannelIsLeftOutUnlessItIsNamed(t *testing.T) {
	set, names := oddball.record(1, 1, 60), []string{"Fz", "Cz", "Pz", "Oz"}
	r := &set.Recordings[0]
	whole := r.Play
	r.Layout.Names, r.Play = names, func(ctx context.Context, yield func(dataset.Chunk) error) error {
		return whole(ctx, func(c dataset.Chunk) error {
			for frame := range slices.Chunk(c.Samples, trialChannels) {
				frame[1] = 0
			}
			return yield(c)
		})
	}
	m, report := fit(t, set, oddball.locked())
	if !slices.Equal(m.Pipeline.Names, []string{"Fz", "Pz", "Oz"}) || report.LeftOut.Bad() != 0 || !strings.HasPrefix(report.Warnings[0], "Cz left out") {
		t.Errorf("the channels are %q, with warnings %q", m.Pipeline.Names, report.Warnings)
	}
	set.Channels = names
	if _, _, err := train.Fit(t.Context(), set, oddball.locked()); err == nil || !strings.Contains(err.Error(), "most often on Cz") {
		t.Errorf("with the channel named, got %v", err)
	}
}

func TestFlickerIsToldFromRestAndNeedsNoTraining(t *testing.T) {
	opts := flicker.locked()
	opts.Pipeline.Flicker = flickers
	m, _ := fit(t, flicker.record(1, 1, 28), opts)
	if result := evaluate(t, reloaded(t, m), flicker.record(2, 1, 56), train.EvalOptions{}); result.Accuracy < 0.9 || result.PerClass[3].Recall < 0.7 {
		t.Errorf("accuracy %.2f, and %.2f at rest", result.Accuracy, result.PerClass[3].Recall)
	}
	opts.Pipeline.Rate, opts.Pipeline.Channels = trialRate, trialChannels
	untrained, err := train.Untrained(opts.Pipeline)
	if err != nil {
		t.Fatal(err)
	}
	busy := flicker
	busy.classes = flicker.classes[:3]
	if result := evaluate(t, reloaded(t, untrained), busy.record(2, 1, 30), train.EvalOptions{}); result.Accuracy < 0.9 {
		t.Errorf("accuracy %.2f without training", result.Accuracy)
	}
}

// depths has recordings whose rhythm grows with a value that changes every few seconds.
func depths(seed uint64, recordings int) *dataset.Set {
	set, random := &dataset.Set{Target: "depth"}, rand.New(rand.NewPCG(seed, 5))
	for range recordings {
		var samples []float32
		var spans []dataset.Span
		for i := range 12 {
			value := 1000 + 50*random.Float64()
			samples = append(samples, signal(random.Uint64(), 4, 10, 5*math.Exp((value-1000)/25), 5)...)
			spans = append(spans, dataset.Span{Start: float64(4 * i), End: float64(4*i + 4), Value: float32(value)})
		}
		add(set, samples, spans...)
	}
	return set
}

func TestEveryKindOfModelEstimatesAValueInItsUnits(t *testing.T) {
	const guessing = 12.5
	for _, kind := range []train.Kind{"", train.LinearSVM, train.RBFSVM, train.MLP} {
		opts := train.Options{Pipeline: pipeline.Spec{Hop: 2 * rate}, Recipe: train.Recipe{Model: kind}, Folds: 2}
		m, report := fit(t, depths(1, 6), opts)
		result := evaluate(t, reloaded(t, m), depths(2, 2), train.EvalOptions{})
		if v := report.Validation; m.Target != "depth" || v.Scores != nil || v.MAE > guessing/3 || result.MAE > guessing/3 {
			t.Errorf("%v errs by %.1f, and by %.1f on new data", report.Recipe, v.MAE, result.MAE)
		}
		adapted, adaptation, err := train.Adapt(t.Context(), m, depths(3, 3), "", train.Options{Folds: train.NoValidation})
		if err != nil {
			t.Fatal(err)
		}
		if result := evaluate(t, adapted, depths(2, 2), train.EvalOptions{}); result.MAE > guessing/2 {
			t.Errorf("%v errs by %.1f once adapted", adaptation.Recipe, result.MAE)
		}
	}
}

func TestMeasurementsAreNeverMadeClasses(t *testing.T) {
	set := rows(100, 2, func(i int, _ []float32) int { return i })
	set.Classes = nil
	for i := range 100 {
		set.Classes = append(set.Classes, fmt.Sprint(float64(i)/4))
	}
	if _, _, err := train.Fit(t.Context(), set, train.Options{Recipe: train.Recipe{Loss: mlp.MSE}}); err == nil || !strings.Contains(err.Error(), "Options.Target") {
		t.Errorf("error %v", err)
	}
}

// Each window's class is the rhythm of the unlabelled window before it.
func TestContextSeesThePastAsItWillLive(t *testing.T) {
	record := func(seed uint64) *dataset.Set {
		set, random := &dataset.Set{Classes: []string{"a", "b"}}, rand.New(rand.NewPCG(seed, 1))
		var samples []float32
		var spans []dataset.Span
		for i := range 60 {
			class := random.IntN(2)
			samples = slices.Concat(samples, signal(random.Uint64(), 2, float64(6+10*class), 30, 5), signal(random.Uint64(), 2, 1, 0, 5))
			spans = append(spans, dataset.Span{Start: float64(4*i + 2), End: float64(4*i + 4), Class: class})
		}
		add(set, samples, spans...)
		return set
	}
	for context, within := range [][2]float64{{0, 0.72}, {0.95, 1}} {
		opts := train.Options{Pipeline: pipeline.Spec{Hop: 2 * rate, Context: context, Band: []float64{}}, Folds: train.NoValidation}
		m, _ := fit(t, record(1), opts)
		if got := evaluate(t, reloaded(t, m), record(2), train.EvalOptions{}).Accuracy; got < within[0] || got > within[1] {
			t.Errorf("accuracy %.2f with a context of %d", got, context)
		}
	}
}

func TestFeaturesThatAreNamedAreAllKept(t *testing.T) {
	opts := oddball.locked()
	for _, kind := range []train.Kind{train.LinearSVM, train.RBFSVM} {
		opts.Recipe = train.Recipe{Model: kind, Features: "pooled+xdawn+covariance"}
		if m, _ := fit(t, oddball.record(1, 2, 30), opts); reloaded(t, m).Pipeline.Features != opts.Recipe.Features {
			t.Errorf("%s kept %s", kind, m.Pipeline.Features)
		}
	}
}

func TestAFewBadChannelsAreRebuiltAndMoreAreNot(t *testing.T) {
	for dead, kept := range map[int]int{1: 60, 2: 30} {
		set := oddball.record(1, 2, 30)
		whole := set.Recordings[1].Play
		set.Recordings[1].Play = func(ctx context.Context, yield func(dataset.Chunk) error) error {
			return whole(ctx, func(c dataset.Chunk) error {
				for frame := range slices.Chunk(c.Samples, trialChannels) {
					clear(frame[:dead])
				}
				return yield(c)
			})
		}
		if _, report := fit(t, set, oddball.locked()); report.Counts[0]+report.Counts[1] != kept || report.LeftOut.Flat != 60-kept {
			t.Errorf("%d flat channels: kept %v, left out %+v", dead, report.Counts, report.LeftOut)
		}
	}
}

func TestFeaturesTooWideToTrainOnAreRefusedByName(t *testing.T) {
	set := &dataset.Set{Classes: []string{"a", "b"}}
	for class := range 2 {
		add(set, signal(uint64(class), 256*4, 10, 20, 10), whole(class))
		set.Recordings[class].Layout = dataset.Layout{Rate: 128, Channels: 256}
	}
	_, _, err := train.Fit(t.Context(), set, train.Options{Recipe: train.Recipe{Features: features.Spatial}})
	if err == nil || !strings.Contains(err.Error(), "spatial features of 256 channels are 164480 values") {
		t.Errorf("error %v", err)
	}
}

func TestRowsPastTheLimitAreThinnedAndCounted(t *testing.T) {
	opts := train.Options{Recipe: train.Recipe{Model: train.LinearSVM, C: 1}, MaxWindows: 100}
	if _, report := fit(t, rows(1000, 2, apart(50, 9)), opts); !slices.Equal(report.Counts, []int{80, 20}) || report.LeftOut.Surplus != 900 {
		t.Errorf("kept %v, left out %+v", report.Counts, report.LeftOut)
	}
}
