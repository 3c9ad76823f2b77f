package main

// hotLoops lists every vector loop, beside the plain C of testdata/plain.c that does
// its job. The first ones take most of a decision or of a training run.
//
// A floor is set where C is ahead. It may use instructions that Go cannot emit:
// paired and interleaving loads and stores, rounding conversions and widening adds.
var hotLoops = []pair{
	products.pair("Narrow layer, eight outputs", "denseEightsVector", "layer"),
	products.pair("Narrow layer, four outputs", "denseFoursVector", "layer"),
	products.pair("Wide layer", "addPass", "layer"),
	{job: "Matrix tile", ours: loop{"kernel.tile", products}, plain: loop{"product", products}, peak: perCore{1: 4, 2: 8}},
	products.pair("Covariance", "gramTile", "dot"),
	{job: "int8 layer", ours: loop{"quant.sumSpans", "smull"}, plain: loop{"int8_dot", "smull|smlal|sdot|mla"}, floor: perCore{2: 0.95}},
	products.pair("Filters", "cascadeVector", "section"),
	products.pair("Correlation", "correlateVector", "dot"),
	products.pair("Dot product", "dotVector", "dot"),
	marker("fsub").pair("Resampling", "dotAboutVector", "dot_about"),
	stores.pair("Lattice, for autoregression", "latticeVector", "lattice"),
	stores.pair("Differences and moments", "differenceVector", "difference").atLeast(perCore{2: 0.85}),
	minima.pair("Signal checks", "surveyVector", "survey"),
	stores.pair("RBF kernel", "gaussianStrips", "gaussian"),
	products.pair("SMO gradient", "combineVector", "axpy"),
	stores.pair("SMO step", "smoStepVector", "smo_step"),
	divisions.pair("SMO partner", "smoPartnerVector", "smo_partner"),
	divisions.pair("Adam", "adamVector", "adam"),

	products.pair("Small matrix tile", "smallTile", "product").atLeast(perCore{0: 0.88}),
	products.pair("Reflection, sum of rows", "sumRowsVector", "wide_axpy"),
	marker("fml[as]|fmadd").pair("Reflection, update", "downdateVector", "downdate"),
	products.pair("Matrix logarithm, poles", "decayRowsVector", "decay").atLeast(perCore{2: 0.55}),
	stores.pair("Momentum", "momentumVector", "momentum"),
	stores.pair("Exp", "expStrips", "exponential"),
	divisions.pair("Log", "logStrips", "logarithm").atLeast(perCore{1: 0.95, 2: 0.9}),
	divisions.pair("Sigmoid and tanh, after Exp", "squashStrips", "squash").atLeast(perCore{0: 0.85, 2: 0.85}),
	stores.pair("Their gradient", "bellSlopeVector", "bell_slope").atLeast(perCore{1: 0.73, 2: 0.66}),
	stores.pair("Leaky ReLU", "leakVector", "leak").atLeast(perCore{2: 0.73}),
	stores.pair("Its gradient", "leakSlopeVector", "leak_slope").atLeast(perCore{2: 0.78}),
	stores.pair("Axpy", "axpyVector", "axpy"),
	stores.pair("Rescale", "rescaleVector", "rescale").atLeast(perCore{2: 0.73}),
	stores.pair("Standardise", "standardizeVector", "standardize"),
	stores.pair("Taper", "multiplyVector", "multiply"),
	minima.pair("Extremes", "extremesVector", "extremes").atLeast(perCore{0: 0.9, 2: 0.78}),
	marker("fsub").pair("Mean", "sumAboutVector", "sum_about"),
	{job: "Precise dot product", ours: loop{"kernel.preciseDotVector", "fsub"}, plain: loop{"precise_dot", products}, floor: perCore{0: 0.84}},
	{job: "int8 range", ours: loop{"quant.largestInSpans", "smax "}, plain: loop{"int8_range", "fmax"}},
	{job: "int8 rounding", ours: loop{"quant.roundSpans", "fmul"}, plain: loop{"int8_round", "fmul"}},
	marker("scvtf").pair("EDF samples", "unpackFour", "unpack").atLeast(perCore{0: 0.85, 1: 0.93}),
	stores.pair("Transpose", "transposeFourVector", "transpose").atLeast(perCore{1: 0.73}),
}

const (
	products  marker = "fmla|fmadd"
	divisions marker = "fdiv"
	minima    marker = "fmin"
	stores    marker = `st(u?r|p) [qsw]\d+,.* \[x`
)

// pair names a function of package kernel and one of plain C, whose work m counts.
func (m marker) pair(job, ours, plain string) pair {
	return pair{job: job, ours: loop{"kernel." + ours, m}, plain: loop{plain, m}}
}

// atLeast records where a loop is behind C, and how much worse it may not get.
func (k pair) atLeast(floor perCore) pair {
	k.floor = floor
	return k
}
