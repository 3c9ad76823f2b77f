package study

import (
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device/files"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rings has classes that differ in their spread, so that no plane separates them.
// Its rows come in groups of five, and the first class is half as common.
func rings(t *testing.T, rows int) *Data {
	t.Helper()
	rng, table := rand.New(rand.NewPCG(1, 2)), &dataset.Table{Width: 6}
	for row := range rows {
		class := (row/5%5 + 1) / 2
		table.Y, table.Groups = append(table.Y, class), append(table.Groups, row/5)
		for range table.Width {
			table.X = append(table.X, float32(rng.NormFloat64()*math.Pow(3, float64(class))))
		}
	}
	return must(comparisonStudy.Prepare(t.Context(), "rings", &dataset.Set{Classes: []string{"a", "b", "c"}, Table: table}, train.Options{}))
}

func runQuick(ctx context.Context, s *Study, d *Data, journalPath string, opts Options) (*Result, error) {
	opts.Quick, opts.Journal = true, journalPath
	if opts.Progress == nil {
		opts.Progress = func(string, int, int) {}
	}
	return s.Run(ctx, []*Data{d}, opts)
}

// figures is a result's JSON and HTML, less what says how the work was done.
func figures(t *testing.T, r *Result) string {
	t.Helper()
	summary := r.Findings.summary()
	summary.Wall, summary.CPU, summary.Resumed, summary.Threads = 0, 0, 0, 0
	var text strings.Builder
	if err := errors.Join(json.NewEncoder(&text).Encode(r.Findings), r.Page().Write(&text)); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestResumingGivesTheSameReport(t *testing.T) {
	d := rings(t, 50)
	for _, name := range []string{"svm-vs-mlp", "margin", "shapes", "domains", "transfer", "entropy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, folder, small := Lookup(name), t.TempDir(), Settings{Repeats: 1, Rows: 50}
			whole := must(runQuick(t.Context(), s, d, filepath.Join(folder, "whole"), Options{Settings: small}))

			path := filepath.Join(folder, "broken")
			ctx, interrupt := context.WithCancel(t.Context())
			_, err := runQuick(ctx, s, d, path, Options{Settings: small, Threads: 1, Progress: func(string, int, int) { interrupt() }})
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("an interrupted study gave %v", err)
			}
			// A power cut may leave half a line.
			if err := os.WriteFile(path, append(must(os.ReadFile(path)), `{"key":"12`...), 0o600); err != nil {
				t.Fatal(err)
			}
			resumed := must(runQuick(t.Context(), s, d, path, Options{Settings: small}))
			if n := resumed.Findings.summary().Resumed; n != 1 {
				t.Errorf("%d trials were resumed, want 1", n)
			}
			if figures(t, whole) != figures(t, resumed) {
				t.Error("the resumed study differs from the whole one")
			}
		})
	}
}

func TestOtherDataOrSettingsResumeNothing(t *testing.T) {
	path, d := filepath.Join(t.TempDir(), "journal"), rings(t, 100)
	resumed := func(settings Settings) int {
		return must(runQuick(t.Context(), &marginStudy, d, path, Options{Settings: settings})).Findings.summary().Resumed
	}
	resumed(Settings{Repeats: 1})
	if n := resumed(Settings{Repeats: 2}); n != 12 {
		t.Errorf("another repeat resumed %d trials, want the first repeat's 12", n)
	}
	if n := resumed(Settings{Repeats: 1, Rate: 0.01}); n != 0 {
		t.Errorf("another rate resumed %d trials", n)
	}
	d.X[0]++
	if n := resumed(Settings{Repeats: 1}); n != 0 {
		t.Errorf("other data resumed %d trials", n)
	}
}

func TestADamagedFigureIsNotResumed(t *testing.T) {
	path, d := filepath.Join(t.TempDir(), "journal"), rings(t, 50)
	whole := must(runQuick(t.Context(), &comparisonStudy, d, path, Options{}))
	damaged := strings.Replace(string(must(os.ReadFile(path))), `"accuracy":`, `"accuracy":-`, 1)
	if err := os.WriteFile(path, []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	resumed := must(runQuick(t.Context(), &comparisonStudy, d, path, Options{}))
	if s := resumed.Findings.summary(); s.Resumed != s.Trials-1 {
		t.Errorf("%d of %d trials were resumed, want all but one", s.Resumed, s.Trials)
	}
	if figures(t, whole) != figures(t, resumed) {
		t.Error("the damage reached the report")
	}
}

func TestASlopeThatDivergedIsNeitherBestNorDrawn(t *testing.T) {
	alphas, c := []float64{0, 0.5, 1}, curve{{Mean: math.NaN(), Diverged: 3}, {Mean: 0.8}, {Mean: 0.9, Diverged: 1}}
	if best, drawn := c.best(alphas, +1), c.series("", alphas, 0).Y; best != 0.5 || drawn[1] != 0.8 || !math.IsNaN(drawn[2]) {
		t.Errorf("the best α is %g, and %v are drawn", best, drawn)
	}
}

func TestOnlyTheSlidesSplitLeaks(t *testing.T) {
	d := rings(t, 1000)
	grouped, leaky := must(d.holdOut(testedParts, allParts, 1)), d.shuffleWithCopies(1)
	for _, row := range grouped.Test {
		if slices.ContainsFunc(grouped.Train, func(other int) bool { return other/5 == row/5 }) {
			t.Fatalf("the group of row %d is on both sides", row)
		}
	}
	if len(grouped.Test) != 300 || len(grouped.Train) != 700 || len(leaky.Test) != 360 || len(leaky.Train) != 840 {
		t.Errorf("the splits are %d to %d and %d to %d", len(grouped.Train), len(grouped.Test), len(leaky.Train), len(leaky.Test))
	}
	// A third of the rows have a twin, which is trained on seven times in ten.
	if copied := leaky.copied(); math.Abs(copied-0.7/3) > 0.04 {
		t.Errorf("%.2f of the slides' test rows are copies", copied)
	}
}

func TestLocalSolverAgreesWithPackageSVM(t *testing.T) {
	d := rings(t, 600)
	whole := must(d.task(must(d.holdOut(1, 3, 0)), standardise))
	k := marginTrial{fit{Task: newTask(againstRest(whole.train, 2), againstRest(whole.test, 2)), Hidden: []int{8}, Epochs: 20}, mlp.ReLU, mlp.Hinge, 0.01}
	network, _, err := mlp.Train(t.Context(), k.Task.train, k.options())
	if err != nil {
		t.Fatal(err)
	}
	problem, theirs, err := twoClassMLP{marginTrial: k, network: network}.outputSVM(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ours := problem.solve(8)
	if ratio := problem.objective(ours) / problem.objective(theirs); math.Abs(ratio-1) > 1e-3 || cosine([2][]float64{widen(ours.w), widen(theirs.w)}) < 0.999 {
		t.Errorf("the objectives are in the ratio %g, with weights %v and %v", ratio, ours.w, theirs.w)
	}
}

func TestVerdictsFollowTheMeasurements(t *testing.T) {
	pro, con, unclear := estimate{Mean: 3, Error: 1}, estimate{Mean: -3, Error: 1}, estimate{Mean: 1, Error: 1}
	for want, cases := range map[page.Verdict][][]estimate{
		page.Held:      {{pro}, {pro, pro, unclear}},
		page.InPart:    {{pro, pro, con}},
		page.Failed:    {{con}, {con, unclear}},
		page.Undecided: {{unclear}, {pro, unclear}, {{Mean: math.NaN()}}, {}, {estimateOf([]float64{3})}, {estimateOf([]float64{-3, math.NaN()})}},
	} {
		for _, comparisons := range cases {
			if got := judge("", "", comparisons...).Verdict; got != want {
				t.Errorf("%v %s, want %s", comparisons, got, want)
			}
		}
	}
}

func TestWhatDidNotRunIsNotTested(t *testing.T) {
	slides := rings(t, 100)
	slides.slides = true
	for _, c := range []struct {
		study    *Study
		settings Settings
		untested []string
	}{
		{&shapesStudy, Settings{Alphas: []float64{0, 1}}, []string{"Leaky ReLU beats", "ReLU is the better", "The best α"}},
		{&domainsStudy, Settings{Alphas: []float64{0, 1}}, []string{"Leaking costs", "In classification too", "α matters more"}},
		{&domainsStudy, Settings{}, []string{"A nonlinear target", "Classification does not blow", "α matters more"}},
		{&transferStudy, Settings{Alphas: []float64{0, 1}}, []string{"On bottleneck"}},
		{&entropyStudy, Settings{Alphas: []float64{0, 1}, Epochs: 1}, []string{"Entropy rises", "The entropy of most", "KL divergence"}},
		{&marginStudy, Settings{Epochs: 1}, []string{""}},
		{&comparisonStudy, Settings{}, []string{"The SVM reaches", "PCA gives"}},
		{&comparisonStudy, Settings{Rows: 120}, nil},
		{&comparisonStudy, Settings{Rows: 120, Epochs: 1}, []string{"The SVM", "Hidden units", "A random split"}},
	} {
		settings := c.settings.or(Settings{Repeats: 1, Rows: 50})
		r := must(runQuick(t.Context(), c.study, slides, filepath.Join(t.TempDir(), "journal"), Options{Settings: settings}))
		for _, claim := range r.Findings.summary().Claims {
			want := slices.ContainsFunc(c.untested, func(start string) bool { return strings.HasPrefix(claim.Text, start) })
			if (claim.Verdict == page.NotTested) != want {
				t.Errorf("%s with %v: %q %s", c.study.Name, settings, claim.Text, claim.Verdict)
			}
		}
	}
}

func TestTestRowsChooseNothing(t *testing.T) {
	d := rings(t, 300)
	s := must(d.holdOut(testedParts, allParts, 1))
	choose := func() meanScores {
		file := must(os.Create(filepath.Join(t.TempDir(), "journal")))
		defer file.Close()
		r := &runner{Options: Options{Threads: 2, Progress: func(string, int, int) {}}, journal: journal{file: file}}
		return must(r.tuneAndTest(t.Context(), "", d, []split{s}, classifierTrial{Model: train.RBFSVM}))
	}
	before := choose()
	for _, row := range s.Test {
		d.Items[row].Class = (d.Items[row].Class + 1) % len(d.Classes)
		d.row(row)[0] = 1e6
	}
	after := choose()
	if after.Settings[0] != before.Settings[0] || after.Training.Mean != before.Training.Mean || after.Test.Mean == before.Test.Mean {
		t.Errorf("spoiling the test rows took %+v to %+v", before, after)
	}
}

func TestDivergenceIsAResult(t *testing.T) {
	for _, s := range []*Study{&domainsStudy, &transferStudy, &shapesStudy} {
		r := must(runQuick(t.Context(), s, rings(t, 50), filepath.Join(t.TempDir(), "journal"), Options{Settings: Settings{Rate: 1e6, Repeats: 1, Rows: 50}}))
		if text := figures(t, r); !strings.Contains(text, `"diverged":1`) {
			t.Errorf("%s does not say that it diverged", s.Name)
		}
	}
}

func TestAUsersRegression(t *testing.T) {
	// The target is 500 + 100 |x|: no line beats its mean, whose squared error is 10000 (1 − 2/π).
	rng, table := rand.New(rand.NewPCG(1, 2)), &dataset.Table{Width: 1}
	for range 600 {
		x := rng.NormFloat64()
		table.X, table.Y, table.Values = append(table.X, float32(x)), append(table.Y, 0), append(table.Values, float32(500+100*math.Abs(x)))
	}
	d := must(domainsStudy.Prepare(t.Context(), "vee", &dataset.Set{Target: "depth", Table: table}, train.Options{}))
	r := must(runQuick(t.Context(), &domainsStudy, d, filepath.Join(t.TempDir(), "journal"), Options{Settings: Settings{Alphas: []float64{0, 1}, Epochs: 6}}))
	f := r.Findings.(*targetFindings)
	mean, loss := f.Regressions[0].Variance, f.Regressions[0].Loss
	for name, c := range map[string][3]float64{
		"the mean": {mean, 2900, 4400}, "ReLU": {loss[0].Mean, 0, mean / 5}, "a linear network": {loss[1].Mean, 0.9 * mean, 1.2 * mean},
		"linear SVR": {f.LinearSVR, 0.9 * mean, 1.2 * mean}, "RBF SVR": {f.RBFSVR, 1, mean / 10},
	} {
		if !(c[0] >= c[1] && c[0] <= c[2]) {
			t.Errorf("the MSE of %s is %g, want %g to %g", name, c[0], c[1], c[2])
		}
	}
	if f.Claims[0].Verdict != page.Held || !strings.Contains(figures(t, r), "the regression of depth") {
		t.Errorf("the claims are %v", f.Claims)
	}
}

func TestOverfittingIsNotTakenForTheLossOfARegression(t *testing.T) {
	// The target is x and as much noise, which is all that a line leaves.
	rng, table := rand.New(rand.NewPCG(1, 2)), &dataset.Table{Width: 6}
	for range 150 {
		for range table.Width {
			table.X = append(table.X, float32(rng.NormFloat64()))
		}
		table.Y, table.Values = append(table.Y, 0), append(table.Values, table.X[len(table.X)-1]+float32(rng.NormFloat64()))
	}
	d := must(domainsStudy.Prepare(t.Context(), "line", &dataset.Set{Target: "depth", Table: table}, train.Options{}))
	r := must(runQuick(t.Context(), &domainsStudy, d, filepath.Join(t.TempDir(), "journal"), Options{Settings: Settings{Repeats: 1, Epochs: 80}}))
	if f := r.Findings.(*targetFindings); f.Regressions[0].Loss[0].Mean > 1.2*f.LinearSVR {
		t.Errorf("ReLU's MSE is %g, and a line's %g", f.Regressions[0].Loss[0].Mean, f.LinearSVR)
	}
}

func writeIDX(t *testing.T, path string, values []byte, shape ...uint32) {
	t.Helper()
	file := must(os.Create(path))
	packed := gzip.NewWriter(file)
	err := binary.Write(packed, binary.BigEndian, append([]uint32{0x800 + uint32(len(shape))}, shape...))
	must(packed.Write(values))
	if err := errors.Join(err, packed.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestEMNISTLettersAreFound(t *testing.T) {
	const rows, side = 26 * 6, 8
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "emnist"), 0o700); err != nil {
		t.Fatal(err)
	}
	pixels, labels := make([]byte, rows*side*side), make([]byte, rows)
	for row := range labels {
		labels[row] = byte(row%26 + 1)
		pixels[row*side*side+row%26], pixels[row*side*side+26+row/26] = 255, 40
	}
	writeIDX(t, filepath.Join(root, "emnist", "emnist-letters-train-images-idx3-ubyte.gz"), pixels, rows, side, side)
	writeIDX(t, filepath.Join(root, "emnist", "emnist-letters-train-labels-idx1-ubyte.gz"), labels, rows)

	source := must(domainsStudy.Sources(nil, root))[0]
	set := must(files.LoadSet(t.Context(), source.Args, files.Options{}))
	d := must(domainsStudy.Prepare(t.Context(), source.Name, set, train.Options{}))
	r := must(runQuick(t.Context(), &domainsStudy, d, filepath.Join(root, "journal"), Options{Settings: Settings{Repeats: 1, Rows: rows}}))
	if c := r.Findings.(*domainsFindings).Classifications[0]; c.Data != letters || c.Classes != 26 || !d.areImages() {
		t.Errorf("%s has %d classes; images: %t", c.Data, c.Classes, d.areImages())
	}
	if err := r.Page().Write(io.Discard); err != nil {
		t.Error(err)
	}
}
