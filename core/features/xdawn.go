package features

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// The templates are the main components of the classes' common response, and
	// of their differences from it.
	commonTemplates, differenceTemplates = 2, 2
	templates                            = commonTemplates + differenceTemplates
	maxComponents                        = 4

	evoked lowPass = 20
)

// xdawnKind stacks templates of the evoked response on the spatial components that
// hold most of it (Rivet et al., 2009), so that the covariance of the stack says how
// like each template a window is (Barachant and Congedo, 2014).
var xdawnKind = definition{
	kind:  XDawn,
	check: evoked.check,
	width: func(s Shape) int { return triangle(planXDawn(s).stack) },
	names: func(s Shape, _ []string) []string {
		return pairNames(slices.Concat(numberedNames("template ", 1, templates), numberedNames("component ", 1, planXDawn(s).components)))
	},
	top:        evoked.top,
	newMeasure: evoked.newMeasure,
	learner: &learner{
		supervised: true,
		measured:   evoked.values,
		weights: func(s Shape) int {
			p := planXDawn(s)
			return (p.channels+p.components)*p.channels + templates*p.points + p.stack*p.stack
		},
		fit: fitXDawn,
		newProject: func(s Shape, weights []float32) func(dst, measured []float32) {
			x, whitener := planXDawn(s).newXDawn(weights)
			tangent := newTangent(whitener, noRidge(s), x.stack)
			return func(dst, waveform []float32) {
				x.denoiser.apply(x.denoised, waveform)
				x.covary(dst, x.denoised)
				tangent.project(dst, dst)
			}
		},
	},
	scaling: scaling{shared: true, limit: true},
}

type xdawnPlan struct{ channels, points, components, stack int }

func planXDawn(s Shape) xdawnPlan {
	components := min(s.Channels, maxComponents)
	return xdawnPlan{s.Channels, evoked.points(s), components, templates + components}
}

type xdawn struct {
	xdawnPlan
	denoiser                  *denoiser
	denoised                  []float32
	filters, samples, stacked kernel.Matrix
	covariance                *gram
}

// newXDawn takes the denoiser, the filters and the templates from the start of
// weights, and returns the rest.
func (p xdawnPlan) newXDawn(weights []float32) (x *xdawn, rest []float32) {
	take := func(n int) []float32 {
		part := weights[:n]
		weights = weights[n:]
		return part
	}
	x = &xdawn{
		xdawnPlan: p, denoised: make([]float32, p.channels*p.points), covariance: newGram(p.stack),
		samples: kernel.NewMatrix(p.channels, p.points), stacked: kernel.NewMatrix(p.stack, p.points),
	}
	x.denoiser = newDenoiser(take(p.channels*p.channels), p.channels, p.points)
	x.filters = kernel.View(take(p.components*p.channels), p.channels)
	x.stacked.Slice(0, templates).Copy(kernel.View(take(templates*p.points), p.points))
	return x, weights
}

// covary writes the covariance of the stack.
func (x *xdawn) covary(dst, denoised []float32) {
	x.samples.Copy(kernel.View(denoised, x.points))
	kernel.Mul(x.stacked.Slice(templates, x.stack), x.filters, x.samples, kernel.Matrix{})
	shrink(dst, x.stack, x.covariance.of(dst, x.stacked), leastShrinkage)
}

func fitXDawn(s Shape, rows Rows, eigen eigenSolver) []float32 {
	p := planXDawn(s)
	weights := fitDenoiser(rows, p.channels, p.points, eigen)
	values := p.channels * p.points
	denoised := Rows{X: make([]float32, rows.len()*values), Width: values}
	denoiser := newDenoiser(weights, p.channels, p.points)
	for i := range rows.len() {
		denoiser.apply(denoised.row(i), rows.row(i)[:values])
	}
	common, differences := responses(denoised, rows.members())

	// The noise is white by now, so the best filters are the responses' principal components.
	spatial, one := make([]float32, triangle(p.channels)), make([]float32, triangle(p.channels))
	covariance := newGram(p.channels)
	for response := range slices.Chunk(slices.Concat(common, differences), values) {
		covariance.of(one, kernel.View(response, p.points))
		kernel.Axpy(spatial, 1, one)
	}
	_, filters := eigen(spatial, p.channels)
	weights = slices.Concat(weights, filters[:p.components*p.channels],
		timeCourses(common, p.points, commonTemplates, eigen), timeCourses(differences, p.points, differenceTemplates, eigen))

	x, _ := p.newXDawn(weights)
	stacks := Rows{X: make([]float32, rows.len()*triangle(p.stack)), Width: triangle(p.stack)}
	for i := range rows.len() {
		x.covary(stacks.row(i), denoised.row(i))
	}
	return append(weights, fitWhiteners(stacks, p.stack, 1, eigen)...)
}

// responses returns the mean of the classes' means, and each one's difference from
// it. The two have the same energy, however small the differences are.
func responses(rows Rows, members [][]int) (common, differences []float32) {
	common, differences = make([]float32, rows.Width), make([]float32, len(members)*rows.Width)
	for class, list := range members {
		mean := differences[class*rows.Width:][:rows.Width]
		for _, i := range list {
			kernel.Axpy(mean, 1/float32(len(list)), rows.row(i))
		}
		kernel.Axpy(common, 1/float32(len(members)), mean)
	}
	for mean := range slices.Chunk(differences, rows.Width) {
		kernel.Axpy(mean, -1, common)
	}
	for _, x := range [][]float32{common, differences} {
		kernel.Rescale(x, x, 0, float32(1/math.Sqrt(float64(kernel.Dot(x, x))+1e-30)))
	}
	return common, differences
}

// timeCourses returns the first principal components in time of some waveforms,
// about as large as a denoised channel.
func timeCourses(waveforms []float32, points, count int, eigen eigenSolver) []float32 {
	const denoisedRMS = 0.5
	scatter := make([]float32, triangle(points))
	inTime := kernel.NewMatrix(points, len(waveforms)/points)
	inTime.Copy(kernel.View(waveforms, points).T())
	newGram(points).of(scatter, inTime)
	_, courses := eigen(scatter, points)
	courses = courses[:count*points]
	kernel.Rescale(courses, courses, 0, float32(denoisedRMS*math.Sqrt(float64(points))))
	return courses
}
