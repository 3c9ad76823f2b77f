package svm

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// plainDecisions computes an RBF model's decision values as LIBSVM defines them.
func plainDecisions(p RBFParams, x []float32) []float64 {
	classes, total, v := len(p.Counts), p.vectors(), 0
	d := make([]float64, len(p.Rho))
	for class, count := range p.Counts {
		for range count {
			var distance float64
			for k, s := range p.Vectors[v*p.Inputs:][:p.Inputs] {
				distance += float64(x[k]-s) * float64(x[k]-s)
			}
			k := math.Exp(-float64(p.Gamma) * distance)
			for other := range class {
				d[pairIndex(other, class, classes)] += k * float64(p.Coefficients[other*total+v])
			}
			for other := class + 1; other < classes; other++ {
				d[pairIndex(class, other, classes)] += k * float64(p.Coefficients[(other-1)*total+v])
			}
			v++
		}
	}
	for pair, rho := range p.Rho {
		d[pair] -= float64(rho)
	}
	return d
}

// TestRBFIsOptimal checks the Karush-Kuhn-Tucker conditions from the model alone.
func TestRBFIsOptimal(t *testing.T) {
	data := blobs(1, 900, 5, 3, 2.5)
	for i := range data.X {
		data.X[i] += 1000 // An offset must cost no precision.
	}
	opts := Options{C: 10, ClassWeights: []float64{1, 2, 0.5}}
	m, _ := mustTrain(t, TrainRBF, data, opts)
	p := m.Params()
	sums := make([]float64, 3)
	vectors := slices.Collect(slices.Chunk(p.Vectors, p.Inputs))
	for row, class := range data.Y {
		d := plainDecisions(p, data.Row(row))
		v := slices.IndexFunc(vectors, func(v []float32) bool { return slices.Equal(v, data.Row(row)) })
		for _, other := range slices.Delete([]int{0, 1, 2}, class, class+1) {
			pair, sign := pairIndex(min(class, other), max(class, other), 3), math.Copysign(1, float64(other-class))
			alpha, bound, margin := 0.0, opts.C*opts.ClassWeights[class], sign*d[pair]
			if v >= 0 {
				alpha = sign * float64(p.Coefficients[opponentRow(class, other)*len(vectors)+v])
			}
			sums[pair] += sign * alpha
			const slack = 1.2e-3
			if alpha < 0 || alpha > bound || alpha < bound && margin < 1-slack || alpha > 0 && margin > 1+slack {
				t.Errorf("row %d against class %d: α = %g of %g, margin %g", row, other, alpha, bound, margin)
			}
		}
	}
	if worst := max(slices.Max(sums), -slices.Min(sums)); worst > 1e-3 {
		t.Errorf("Σyα = %v", sums)
	}
}

func TestShrinkingLeavesTheObjective(t *testing.T) {
	data, opts := blobs(1, 3000, 4, 2, 1), Options{C: 100, SkipCalibration: true}
	_, shrunk := mustTrain(t, TrainRBF, data, opts)
	_, whole := mustTrain(t, func(ctx context.Context, data *dataset.Table, opts Options) (*RBF, Report, error) {
		task, _ := newTask(data, opts)
		return trainRBF(ctx, task, false)
	}, data, opts)
	if shrunk.Iterations == whole.Iterations {
		t.Error("the problem never shrank")
	}
	if a, b := shrunk.Objectives[0], whole.Objectives[0]; math.Abs(a/b-1) > 1e-5 {
		t.Errorf("objective %g with shrinking and %g without", a, b)
	}
}

func TestCacheSizeLeavesTheModel(t *testing.T) {
	data := blobs(1, 2000, 9, 3, 2)
	ample, _ := mustTrain(t, TrainRBF, data, Options{C: 3})
	for _, bytes := range []int{1, slabBytes, 5 * slabBytes} {
		tight, _ := mustTrain(t, TrainRBF, data, Options{C: 3, CacheBytes: bytes})
		if !slices.Equal(tight.params.Coefficients, ample.params.Coefficients) || !slices.Equal(tight.params.Slopes, ample.params.Slopes) {
			t.Errorf("a cache of %d bytes changed the model", bytes)
		}
	}
}

func TestFitsShareOneBudget(t *testing.T) {
	defer func(slabs int) { sharedBudget.slabs = slabs }(sharedBudget.slabs)
	sharedBudget.slabs = 12
	data := blobs(1, 1500, 9, 3, 1)
	var fits sync.WaitGroup
	for range 4 {
		fits.Go(func() {
			_, _, err := TrainRBF(t.Context(), data, Options{Progress: func(int, int) {
				// A refused request counts for a moment, hence the three spare.
				if lent := sharedBudget.lent.Load(); lent > 12+3 {
					t.Errorf("%d slabs are lent", lent)
				}
			}})
			if err != nil {
				t.Error(err)
			}
		})
	}
	fits.Wait()
	if lent := sharedBudget.lent.Load(); lent != 0 {
		t.Errorf("%d slabs were not returned", lent)
	}
}

func plainScore(p LinearParams, class int, x []float32) float64 {
	score := float64(p.Bias[class])
	for k, w := range p.Weights[class*p.Inputs:][:p.Inputs] {
		score += float64(w) * float64(x[k])
	}
	return score
}

// TestSquaredHingeIsOptimal checks that the objective's gradient vanishes.
func TestSquaredHingeIsOptimal(t *testing.T) {
	data, opts := blobs(1, 600, 9, 3, 2), Options{C: 2, ClassWeights: []float64{1, 3, 0.5}, Tolerance: 1e-6}
	m, _ := mustTrain(t, TrainLinear, data, opts)
	p := m.Params()
	for class := range 3 {
		for k := range p.Inputs {
			gradient := float64(p.Weights[class*p.Inputs+k])
			for row, y := range data.Y {
				sign := map[bool]float64{true: 1, false: -1}[y == class]
				slack := max(1-sign*plainScore(p, class, data.Row(row)), 0)
				gradient -= 2 * opts.C * opts.ClassWeights[y] * slack * sign * float64(data.Row(row)[k])
			}
			if math.Abs(gradient) > 0.01 {
				t.Errorf("class %d, weight %d: gradient %g", class, k, gradient)
			}
		}
	}
}

// TestHingeIsOptimal checks that the dual, a lower bound, meets the primal.
func TestHingeIsOptimal(t *testing.T) {
	task, _ := newTask(blobs(1, 600, 9, 2, 2), Options{Loss: Hinge, Threads: 1})
	fit := newLinearFit(task, newNewton(newDesign(task.data, task.Threads)))
	p := fit.classPrimal(0)
	fit.solver.stepsLeft = 1000
	if converged, err := fit.solver.solve(t.Context(), p, 1e-6); !converged {
		t.Fatal("not converged", err)
	}
	var bound float64
	w := make([]float64, len(p.w))
	for row, force := range p.anchors {
		alpha := force * float64(1-2*task.data.Y[row])
		if bound += alpha; alpha < 0 || alpha > 1 {
			t.Fatalf("α = %g is not feasible", alpha)
		}
		for k, x := range append(slices.Clone(task.data.Row(row)), 1) {
			w[k] += force * float64(x)
		}
	}
	bound -= dot(w, w) / 2
	if objective := p.objective(); math.Abs(objective/bound-1) > 1e-4 {
		t.Errorf("primal %g, dual %g", objective, bound)
	}
}
