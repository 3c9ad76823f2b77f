package svm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunner(t *testing.T) {
	data := blobs(1, 1100, 6, 4, 1.5)
	eachTrainer(t, func(t *testing.T, train trainer) {
		m, _ := mustTrain(t, train, data, Options{C: 0.5})
		checkRunner(t, m, data.X[:101*data.Width])
	})
}

// checkRunner checks that rows give the same alone as in a batch, without
// allocating.
func checkRunner(t *testing.T, m model, x []float32) {
	t.Helper()
	r, one, batch := m.NewRunner(), make([]float32, m.Outputs()), probabilities(m, x)
	for row := range len(x) / m.Inputs() {
		r.Probabilities(one, x[row*m.Inputs():][:m.Inputs()])
		if want := batch[row*len(one):][:len(one)]; !slices.Equal(one, want) {
			t.Fatalf("row %d gives %v alone and %v in a batch", row, one, want)
		}
	}
	r = m.NewRunner()
	if allocations := testing.AllocsPerRun(2, func() {
		r.Probabilities(batch, x)
		r.Probabilities(one, x[:m.Inputs()])
		r.Layers()
	}); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func TestRBFMatchesItsDefinition(t *testing.T) {
	data := blobs(1, 1100, 6, 4, 1.5)
	m, _ := mustTrain(t, TrainRBF, data, Options{})
	r, got := m.NewRunner(), make([]float32, Pairs(4))
	for vector := 0; vector < m.SupportVectors(); vector += 97 {
		x := m.params.Vectors[vector*data.Width:][:data.Width]
		r.Decisions(got, x)
		for pair, want := range plainDecisions(m.params, x) {
			if math.Abs(float64(got[pair])-want) > 2e-5 {
				t.Errorf("pair %d is %g, want %g", pair, got[pair], want)
			}
		}
		if layer := r.Layers()[0]; len(layer) != m.SupportVectors() || layer[vector] < 0.9999 {
			t.Errorf("vector %d does not activate its own unit", vector)
		}
	}
}

func TestLabelIsAlwaysMostProbable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) (values []float32) {
		for range n {
			values = append(values, float32(random.IntN(9)-4)*float32(math.Pow(10, float64(random.IntN(5)-2))))
		}
		return values
	}
	for range 5000 {
		classes := 2 + random.IntN(6)
		c, d := newCoupler(Calibration{draw(Pairs(classes)), draw(Pairs(classes)), Votes}, classes, 1), draw(Pairs(classes))
		p := make([]float32, classes)
		c.probabilities(p, d)
		label, sum := vote(make([]int, classes), d), 0.0
		for class, v := range p {
			sum += float64(v)
			if !(v >= 0) || class != label && v >= p[label] {
				t.Fatalf("decisions %v: label %d, probabilities %v", d, label, p)
			}
		}
		if math.Abs(sum-1) > 1e-6 {
			t.Fatalf("probabilities %v", p)
		}
	}
}

func TestTiedVotesGoToTheFirstClass(t *testing.T) {
	for want, d := range [][]float32{{1, -1, 1}, {0, 0, 1}, {0, 0, 0}} {
		if got := vote(make([]int, 3), d); got != want {
			t.Errorf("decisions %v give %d, want %d", d, got, want)
		}
	}
}

func TestPairwiseLinear(t *testing.T) {
	m, err := NewLinear(LinearParams{
		Inputs: 1, Classes: 2, Pairwise: true, Weights: []float32{2}, Bias: []float32{-1},
		Calibration: Calibration{[]float32{3}, []float32{0.5}, Votes},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := probabilities(m, []float32{1})[0], 1/(1+math.Exp(-3.5)); math.Abs(float64(got)-want) > 1e-6 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestBadParams(t *testing.T) {
	for name, spoil := range map[string]func(*RBFParams){
		"inputs":       func(p *RBFParams) { p.Inputs = 0 },
		"vectors":      func(p *RBFParams) { p.Vectors = p.Vectors[1:] },
		"gamma":        func(p *RBFParams) { p.Gamma = 0 },
		"counts":       func(p *RBFParams) { p.Counts = []int{3, -1} },
		"huge counts":  func(p *RBFParams) { p.Counts = []int{math.MaxInt, math.MaxInt} },
		"one class":    func(p *RBFParams) { p.Counts = []int{2} },
		"coefficients": func(p *RBFParams) { p.Coefficients[0] = float32(math.Inf(1)) },
		"rho":          func(p *RBFParams) { p.Rho = nil },
		"slopes":       func(p *RBFParams) { p.Slopes = nil },
	} {
		p := RBFParams{1, []float32{0, 1}, Expansion{1, []int{1, 1}, []float32{1, -1}, []float32{0}, Uncalibrated(2)}}
		if _, err := NewRBF(p); err != nil {
			t.Fatal(err)
		}
		spoil(&p)
		if _, err := NewRBF(p); err == nil {
			t.Errorf("bad %s were accepted", name)
		}
	}
	if _, err := NewLinear(LinearParams{Inputs: 2, Classes: 2, Weights: []float32{1, 2}, Bias: []float32{0, 0}, Calibration: Uncalibrated(2)}); err == nil {
		t.Error("too few weights were accepted")
	}
}
