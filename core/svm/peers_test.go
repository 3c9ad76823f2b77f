package svm

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
)

// peerRun trains with one of LIBSVM's or LIBLINEAR's programs, and returns what
// it printed, its model file and its labels for the test rows.
func peerRun(t *testing.T, family string, train, test *dataset.Table, flags ...string) (log, model string, labels []int) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	dir := t.TempDir()
	modelPath, labelsPath := filepath.Join(dir, "model"), filepath.Join(dir, "labels")
	output := testenv.Run(t, testenv.Program(t, family+"-train"), append(flags, writeRows(t, train), modelPath)...)
	testenv.Run(t, testenv.Program(t, family+"-predict"), writeRows(t, test), modelPath, labelsPath)
	for label := range strings.FieldsSeq(readText(t, labelsPath)) {
		labels = append(labels, int(parse(t, label)))
	}
	return string(output), readText(t, modelPath), labels
}

// writeRows writes a table class by class, since the peers number classes as
// they meet them. A table that is to be predicted must be in that order already.
func writeRows(t *testing.T, data *dataset.Table) string {
	var text bytes.Buffer
	sorted := byClass(data)
	for row, class := range sorted.Y {
		fmt.Fprint(&text, class)
		for k, v := range sorted.Row(row) {
			fmt.Fprintf(&text, " %d:%g", k+1, v)
		}
		text.WriteByte('\n')
	}
	path := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func byClass(data *dataset.Table) *dataset.Table {
	sorted := &dataset.Table{Width: data.Width}
	for class := range slices.Max(data.Y) + 1 {
		for row, y := range data.Y {
			if y == class {
				sorted.X, sorted.Y = append(sorted.X, data.Row(row)...), append(sorted.Y, y)
			}
		}
	}
	return sorted
}

func readText(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAgreesWithLIBSVM(t *testing.T) {
	// The classes overlap so much that votes are often tied.
	train, test := blobs(1, 1200, 12, 4, 1), byClass(blobs(2, 2000, 12, 4, 1))
	log, _, want := peerRun(t, "svm", train, test, "-c", "5", "-g", "0.1", "-w1", "2")
	m, report := mustTrain(t, TrainRBF, train, Options{C: 5, Gamma: 0.1, ClassWeights: []float64{1, 2, 1, 1}})
	solutions := regexp.MustCompile(`obj = (\S+), rho = (\S+)`).FindAllStringSubmatch(log, -1)
	if len(solutions) != len(report.Objectives) {
		t.Fatalf("LIBSVM printed %s", log)
	}
	for pair, solution := range solutions {
		objective, rho := parse(t, solution[1]), parse(t, solution[2])
		if math.Abs(report.Objectives[pair]/objective-1) > 1e-5 || math.Abs(float64(m.params.Rho[pair])-rho) > 1e-3 {
			t.Errorf("pair %d: objective %g and rho %g, want %g and %g", pair, report.Objectives[pair], m.params.Rho[pair], objective, rho)
		}
	}
	if same := agreement(labels(m, test.X), want); same < 0.998 {
		t.Errorf("%.4f of the labels agree", same)
	}
}

func TestAgreesWithLIBLINEAR(t *testing.T) {
	const classes, width, c = 3, 12, 0.5
	train, test := blobs(1, 800, width, classes, 2), byClass(blobs(2, 2000, width, classes, 2))
	for loss, solver := range map[Loss]string{SquaredHinge: "2", Hinge: "3"} {
		_, text, want := peerRun(t, "liblinear", train, test, "-s", solver, "-c", fmt.Sprint(c), "-B", "1", "-e", "0.00001")
		m, report := mustTrain(t, TrainLinear, train, Options{C: c, Loss: loss})
		_, text, _ = strings.Cut(text, "\nw\n")
		weights := strings.Fields(text)
		for class, got := range report.Objectives {
			w := make([]float64, width+1)
			for k := range w {
				w[k] = parse(t, weights[k*classes+class])
			}
			if objective := plainObjective(w, train, class, c, loss); math.Abs(got/objective-1) > 5e-4 {
				t.Errorf("solver %s, class %d: objective %g, want %g", solver, class, got, objective)
			}
		}
		if same := agreement(labels(m, test.X), want); same < 0.995 {
			t.Errorf("solver %s: %.4f of the labels agree", solver, same)
		}
	}
}

func plainObjective(w []float64, data *dataset.Table, class int, c float64, loss Loss) float64 {
	total := dot(w, w) / 2
	for row, y := range data.Y {
		score := w[data.Width]
		for k, x := range data.Row(row) {
			score += w[k] * float64(x)
		}
		if y != class {
			score = -score
		}
		total += c * math.Pow(max(1-score, 0), map[Loss]float64{Hinge: 1, SquaredHinge: 2}[loss])
	}
	return total
}
