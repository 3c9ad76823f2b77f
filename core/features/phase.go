package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// phaseKind gives the products of SSVEP's first component with every tone, over the
// component's noise. A linear classifier makes each class's template of them.
var phaseKind = definition{
	kind:  Phase,
	check: needFlicker,
	width: func(s Shape) int { return planFlicker(s).tones() },
	names: func(s Shape, _ []string) []string {
		return crossNames(flickerNames(s), crossNames(numberedNames("harmonic ", 1, harmonics), []string{"cosine", "sine"}))
	},
	top:        flickerTop,
	newMeasure: newFlickerProducts,
	learner:    flickerLearner(func(Shape) int { return 1 }, newPhaseProject),
	scaling:    scaling{shared: true, relevance: true, limit: true},
}

func newPhaseProject(s Shape, filter []float32) func(dst, measured []float32) {
	component := make([]float32, planFlicker(s).width())
	return func(dst, measured []float32) {
		clear(component)
		for c, weight := range filter {
			kernel.Axpy(component, weight, measured[c*len(component):][:len(component)])
		}
		coefficients := component[len(dst):]
		noise := float64(kernel.Dot(coefficients, coefficients)) / float64(len(coefficients))
		kernel.Rescale(dst, component[:len(dst)], 0, float32(1/math.Sqrt(noise+tiny)))
	}
}
