package eval_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/core/eval"
)

func ExamplePredictions_Report() {
	p := eval.Predictions{
		Items: []eval.Item{{Class: 0}, {Class: 1}, {Class: 1}}, Counts: []int32{1, 1, 2},
		Units: []int{0, 0, 1}, Names: []string{"sub-01", "sub-02"},
		Outputs: []float32{0.9, 0.1, 0.2, 0.8, 0.7, 0.3, 0.45, 0.55},
		States:  []int16{0, 1, 0, -1},
	}
	r := p.Report()
	units, _ := json.Marshal(r.ByUnit)
	fmt.Println(r.Accuracy, *r.StateAccuracy)
	fmt.Println(string(units))
	// Output:
	// 0.75 0.5
	// [{"name":"sub-01","items":2,"accuracy":1,"state_accuracy":1},{"name":"sub-02","items":2,"accuracy":0.5,"state_accuracy":0}]
}

func TestARegressionHasErrorsAndNoAccuracy(t *testing.T) {
	p := eval.Predictions{
		Items: make([]eval.Item, 4), Units: []int{0, 0, 1, 1}, Names: []string{"a", "b"},
		Outputs: []float32{1, 5, 2, 8}, Targets: []float32{2, 4, 6, 8},
	}
	r := p.Report()
	correlation := stat.Correlation([]float64{1, 5, 2, 8}, []float64{2, 4, 6, 8}, nil)
	if r.MAE != 1.5 || r.RMSE != math.Sqrt(4.5) || math.Abs(r.R-correlation) > 1e-12 || r.ConstantMAE != 2 || *r.ByUnit[1].MAE != 2 {
		t.Errorf("%+v", *r.Errors)
	}
	var keys map[string]any
	if text, _ := json.Marshal(r); json.Unmarshal(text, &keys) != nil || keys["accuracy"] != nil || keys["mae"] != 1.5 {
		t.Errorf("got %s", text)
	}
	if e := eval.ScoreValues([]float32{3, 3}, []float32{1, 2}); e.R != 0 {
		t.Errorf("a constant has a correlation of %v", e.R)
	}
}
