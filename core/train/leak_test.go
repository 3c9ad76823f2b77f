package train_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/train"
)

func TestTakesValidateAsFilesWould(t *testing.T) {
	const seconds, period = 10, 11
	files, joined := rhythms(1, 8, seconds, 11, 10), &dataset.Set{Classes: []string{"open", "closed"}}
	add(joined, nil)
	one := &joined.Recordings[0]
	for i := range files.Recordings {
		r, start := &files.Recordings[i], float64(i*period)
		r.Group = string(rune('a' + i/2))
		one.Takes = append(one.Takes, dataset.Take{Start: start, Group: r.Group})
		one.Spans = append(one.Spans, dataset.Span{Start: start, End: start + seconds, Class: r.Spans[0].Class})
	}
	one.Play = func(ctx context.Context, yield func(dataset.Chunk) error) (err error) {
		for i := 0; i < len(files.Recordings) && err == nil; i++ {
			err = files.Recordings[i].Play(ctx, func(c dataset.Chunk) error { c.Index = int64(i * period * rate); return yield(c) })
		}
		return err
	}
	want, _ := fit(t, files, linear)
	got, report := fit(t, joined, linear)
	if v := report.Validation; v.Split != eval.ByGroup || v.Units != 4 || !slices.Equal(saved(t, got), saved(t, want)) {
		t.Errorf("%s, and another model than the files give", v.Split.Count(v.Units))
	}
	if result := evaluate(t, want, joined, train.EvalOptions{}); result.Units != 4 || result.Seen != 8 {
		t.Errorf("scored over %s, with %d recognised", result.Unit.Count(result.Units), result.Seen)
	}
}

func TestCopiesAreNoSecondRecording(t *testing.T) {
	set := rhythms(1, 2, 20, 20, 10)
	for _, r := range set.Recordings {
		r.Group += " again"
		set.Recordings = append(set.Recordings, r)
	}
	if _, report := fit(t, set, linear); report.Validation.Split != eval.WithinRecording || report.LeftOut.Repeated != 38 {
		t.Errorf("split by %s, with %+v", report.Validation.Split, report.LeftOut)
	}
}

func TestPeriodicSignalIsNoCopy(t *testing.T) {
	set := &dataset.Set{Classes: []string{"a", "b"}}
	for i := range 4 {
		add(set, slices.Repeat(signal(0, 1, float64(5+5*(i%2)), 20, 0), 10), whole(i%2))
	}
	if _, report := fit(t, set, linear); report.LeftOut.Repeated != 0 {
		t.Errorf("%+v", report.LeftOut)
	}
}

func TestRepeatedRowsStayTogether(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	memorizer := train.Options{Recipe: train.Recipe{C: 100, Gamma: 5}}
	set := rows(100, 5, func(int, []float32) int { return random.IntN(2) })
	set.Table.X, set.Table.Y = slices.Repeat(set.Table.X, 3), slices.Repeat(set.Table.Y, 3)
	if _, report := fit(t, set, memorizer); report.Validation.BeatsChance || report.Validation.Units != 100 || report.Validation.Split != eval.ByRow {
		t.Errorf("accuracy %.2f over %s", report.Validation.Accuracy, report.Validation.Split.Count(report.Validation.Units))
	}
	// Rows of a few categories recur by chance, and will in new data too.
	crossed := rows(100, 2, func(i int, row []float32) int {
		row[0], row[1] = float32(i%2), float32(i/2%2)
		return (i + i/2) % 2
	})
	if _, report := fit(t, crossed, memorizer); report.Validation.Accuracy != 1 {
		t.Errorf("accuracy %.2f on categories", report.Validation.Accuracy)
	}
}
