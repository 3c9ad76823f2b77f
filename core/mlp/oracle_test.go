package mlp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/testenv"
)

type torchCase struct {
	Layers                    []Layer
	Spec                      Spec
	Data                      Data
	Loss                      Loss
	ClassWeights              []float64
	Optimizer                 Optimizer
	Rate, Momentum, Decay, L2 float64
	Epochs                    int
}

func torchCases(t *testing.T) (cases []torchCase) {
	classes := blobs(1, 37, 11, 3, 0.5)
	regression := Data{X: classes.X, Width: 11, Outputs: 3, Targets: noise(2, 37*3)}
	for _, spec := range everySpec {
		for _, c := range []torchCase{
			{Data: classes, Loss: CrossEntropy, ClassWeights: []float64{1, 3, 2}},
			{Data: classes, Loss: Hinge},
			{Data: classes, Loss: MSE},
			{Data: regression, Loss: MSE},
		} {
			c.Layers, c.Spec = randomNetwork(t, spec, 11, 19, 6, 3).Layers(), spec
			c.Optimizer, c.Rate, c.L2, c.Epochs = Adam, 0.01, 0.01, 20
			cases = append(cases, c)
			c.Optimizer, c.Momentum, c.Decay = SGD, 0.8, 0.1
			cases = append(cases, c)
		}
	}
	return cases
}

// A torchRun is the loss after each epoch, and the final scores of the first rows.
type torchRun struct{ Losses, Scores []float32 }

const scoredRows = 4

// From the same weights, twenty steps must lead where PyTorch's do.
func TestTrainingFollowsPyTorch(t *testing.T) {
	cases := torchCases(t)
	reference.Check(t, "pytorch", func(t *testing.T, want []torchRun) { checkRuns(t, cases, want) }, func(t *testing.T) (runs []torchRun) {
		python, input := testenv.Python(t, "torch"), filepath.Join(t.TempDir(), "cases.json")
		text, err := json.Marshal(cases)
		if err == nil {
			err = os.WriteFile(input, text, 0o600)
		}
		if err == nil {
			err = json.Unmarshal(testenv.Run(t, python, "testdata/oracle.py", input), &runs)
		}
		if err != nil {
			t.Fatal(err)
		}
		for i := range runs {
			runs[i].Scores = runs[i].Scores[:scoredRows*cases[i].Data.Outputs]
		}
		return runs
	})
}

func checkRuns(t *testing.T, cases []torchCase, want []torchRun) {
	for i, c := range cases {
		start, err := New(c.Layers, c.Spec)
		if err != nil {
			t.Fatal(err)
		}
		network, report := mustTrain(t, c.Data, Options{
			Start: start, Loss: c.Loss, ClassWeights: c.ClassWeights, L2: c.L2, Optimizer: c.Optimizer, Rate: c.Rate,
			Momentum: c.Momentum, Decay: c.Decay, Anneal: c.Optimizer == Adam, Epochs: c.Epochs, Batch: c.Data.rows(),
		})
		var losses []float64
		for _, epoch := range report.Epochs {
			losses = append(losses, epoch.Training.Loss)
		}
		scores := make([]float32, len(want[i].Scores))
		network.NewRunner().Scores(scores, c.Data.X[:scoredRows*c.Data.Width])
		for j := range scores {
			scores[j] /= float32(report.ScoreScale)
		}
		name := fmt.Sprint(c.Spec, " ", c.Loss, " ", c.Optimizer)
		near(t, name+" losses", losses, want[i].Losses, 1e-4)
		near(t, name+" scores", scores, want[i].Scores, 1e-4)
	}
}
