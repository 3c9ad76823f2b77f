package train

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// However small C is, the boundary lies half-way between a rare class and a common one.
func TestAMembersBiasIsNotShrunk(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 2)), &dataset.Table{Width: 1}
	for i := range 200 {
		class := 1 - min(i%10, 1)
		table.X, table.Y = append(table.X, float32(10*class)+float32(random.NormFloat64())), append(table.Y, class)
	}
	tr, err := newTrainer(t.Context(), &dataset.Set{Classes: []string{"common", "rare"}, Table: table}, Options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	e, _ := tr.newEncoding(tr.views, tr.rows)
	tr.spec = &pipeline.Spec{}
	fitted, err := tr.fitMembers(t.Context(), &blend{rows: 200}, &blendedView{members: []*member{{c: 1e-5}}}, e, tr.rows, 1)
	if err != nil {
		t.Fatal(err)
	}
	if boundary := -fitted[0].bias[0]/fitted[0].weights[0]/e.transform.Scale[0] + e.transform.Mean[0]; math.Abs(float64(boundary)-5) > 0.5 {
		t.Errorf("the boundary is at %g", boundary)
	}
}
