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
	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/testenv"
)

// peerAnswers are what one of LIBSVM's or LIBLINEAR's programs made of some rows.
type peerAnswers struct {
	// Objectives and Rho have a value for each of LIBSVM's binary problems, and
	// Weights is LIBLINEAR's matrix of features and bias by classes.
	Objectives, Rho, Weights []float64 `json:",omitempty"`
	// Predictions has a label or value for each test row.
	Predictions []float64
}

func (a peerAnswers) labels() (labels []int) {
	for _, label := range a.Predictions {
		labels = append(labels, int(label))
	}
	return labels
}

// againstPeer checks a model against a peer's stored answers, and its live ones.
func againstPeer(t *testing.T, family string, train, test *dataset.Table, flags string, check func(*testing.T, peerAnswers)) {
	reference.Check(t, family+strings.ReplaceAll(flags, " ", ""), check, func(t *testing.T) (a peerAnswers) {
		dir := t.TempDir()
		modelPath, answersPath := filepath.Join(dir, "model"), filepath.Join(dir, "answers")
		log := testenv.Run(t, testenv.Program(t, family+"-train"), append(strings.Fields(flags), writeRows(t, train), modelPath)...)
		testenv.Run(t, testenv.Program(t, family+"-predict"), writeRows(t, test), modelPath, answersPath)
		for _, solution := range regexp.MustCompile(`obj = (\S+), rho = (\S+)`).FindAllStringSubmatch(string(log), -1) {
			a.Objectives, a.Rho = append(a.Objectives, parse(t, solution[1])), append(a.Rho, parse(t, solution[2]))
		}
		_, weights, _ := strings.Cut(testenv.ReadText(t, modelPath), "\nw\n")
		for field := range strings.FieldsSeq(weights) {
			a.Weights = append(a.Weights, parse(t, field))
		}
		for field := range strings.FieldsSeq(testenv.ReadText(t, answersPath)) {
			a.Predictions = append(a.Predictions, math.Round(1e5*parse(t, field))/1e5)
		}
		return a
	})
}

// writeRows writes a table class by class, since the peers number classes as
// they meet them. A table that is to be predicted must be in that order already.
func writeRows(t *testing.T, data *dataset.Table) string {
	var text bytes.Buffer
	sorted := byClass(data)
	for row, class := range sorted.Y {
		if data.Values != nil {
			fmt.Fprint(&text, data.Values[row])
		} else {
			fmt.Fprint(&text, class)
		}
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

func checkSolutions(t *testing.T, m *RBF, report Report, want peerAnswers) {
	if len(want.Objectives) != len(report.Objectives) {
		t.Fatalf("LIBSVM solved %d problems", len(want.Objectives))
	}
	for pair, objective := range want.Objectives {
		if math.Abs(report.Objectives[pair]/objective-1) > 1e-5 || math.Abs(float64(m.params.Rho[pair])-want.Rho[pair]) > 1e-3 {
			t.Errorf("problem %d: objective %g and rho %g, want %g and %g", pair, report.Objectives[pair], m.params.Rho[pair], objective, want.Rho[pair])
		}
	}
}

func checkPredictions(t *testing.T, m model, x []float32, want peerAnswers, tolerance float64) {
	for row, got := range probabilities(m, x) {
		if !(math.Abs(float64(got)-want.Predictions[row]) <= tolerance) {
			t.Fatalf("row %d is %g, want %g", row, got, want.Predictions[row])
		}
	}
}

func TestAgreesWithLIBSVM(t *testing.T) {
	// The classes overlap so much that votes are often tied.
	train, test := blobs(1, 1200, 12, 4, 1), byClass(blobs(2, 1000, 12, 4, 1))
	m, report := mustTrain(t, TrainRBF, train, Options{C: 5, Gamma: 0.1, ClassWeights: []float64{1, 2, 1, 1}})
	againstPeer(t, "svm", train, test, "-c 5 -g 0.1 -w1 2", func(t *testing.T, want peerAnswers) {
		checkSolutions(t, m, report, want)
		if same := agreement(labels(m, test.X), want.labels()); same < 0.998 {
			t.Errorf("%.4f of the labels agree", same)
		}
	})
}

func TestRegressionAgreesWithLIBSVM(t *testing.T) {
	train, test := ripples(1, 1200, 6), ripples(2, 100, 6)
	m, report := mustTrain(t, TrainRBFSVR, train, Options{C: 5, Gamma: 0.2})
	againstPeer(t, "svm", train, test, "-s 3 -c 5 -g 0.2", func(t *testing.T, want peerAnswers) {
		checkSolutions(t, m, report, want)
		checkPredictions(t, m, test.X, want, 3e-3)
	})
}

func TestAgreesWithLIBLINEAR(t *testing.T) {
	const classes, width, c = 3, 12, 0.5
	train, test := blobs(1, 800, width, classes, 2), byClass(blobs(2, 1000, width, classes, 2))
	for loss, solver := range map[Loss]string{SquaredHinge: "2", Hinge: "3"} {
		m, report := mustTrain(t, TrainLinear, train, Options{C: c, Loss: loss})
		againstPeer(t, "liblinear", train, test, "-s "+solver+" -c 0.5 -B 1 -e 0.00001", func(t *testing.T, want peerAnswers) {
			for class, got := range report.Objectives {
				w := make([]float64, width+1)
				for k := range w {
					w[k] = want.Weights[k*classes+class]
				}
				objective := plainObjective(w, train, c, loss, func(row int, score float64) float64 {
					if train.Y[row] == class {
						return 1 - score
					}
					return 1 + score
				})
				if math.Abs(got/objective-1) > 5e-4 {
					t.Errorf("class %d: objective %g, want %g", class, got, objective)
				}
			}
			if same := agreement(labels(m, test.X), want.labels()); same < 0.995 {
				t.Errorf("%.4f of the labels agree", same)
			}
		})
	}
}

func TestRegressionAgreesWithLIBLINEAR(t *testing.T) {
	const c, epsilon = 0.5, 0.3
	train, test := ripples(1, 800, 6), ripples(2, 100, 6)
	for loss, solver := range map[Loss]string{SquaredHinge: "11", Hinge: "13"} {
		m, report := mustTrain(t, TrainLinearSVR, train, Options{C: c, Loss: loss, Epsilon: epsilon, Tolerance: 1e-6})
		againstPeer(t, "liblinear", train, test, "-s "+solver+" -c 0.5 -p 0.3 -B 1 -e 0.00001", func(t *testing.T, want peerAnswers) {
			objective := plainObjective(want.Weights, train, c, loss, func(row int, score float64) float64 {
				return math.Abs(float64(train.Values[row])-score) - epsilon
			})
			if got := report.Objectives[0]; math.Abs(got/objective-1) > 1e-4 {
				t.Errorf("objective %g, want %g", got, objective)
			}
			checkPredictions(t, m, test.X, want, 0.01)
		})
	}
}

func plainObjective(w []float64, data *dataset.Table, c float64, loss Loss, slack func(row int, score float64) float64) float64 {
	total := dot(w, w) / 2
	for row := range data.Rows() {
		score := w[data.Width]
		for k, x := range data.Row(row) {
			score += w[k] * float64(x)
		}
		total += c * math.Pow(max(slack(row, score), 0), map[Loss]float64{Hinge: 1, SquaredHinge: 2}[loss])
	}
	return total
}
