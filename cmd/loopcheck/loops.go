package main

// hotLoops lists every vector loop, beside the scalar loop that it replaces.
var hotLoops = []pair{
	{job: "Matrix tile, multiply-adds", vector: loop{"kernel.tile", "fmla", 4}, scalar: scalarRows, peak: perCore{1: 4, 2: 8}},
	{job: "One row, four strips, multiply-adds", vector: loop{"kernel.addFourStrips", "fmla", 4}, scalar: scalarRows},
	{job: "One row, five strips, multiply-adds", vector: loop{"kernel.addFiveStrips", "fmla", 4}, scalar: scalarRows},
	products.pair("Narrow layer, multiply-adds", "denseLooseVector", "denseLooseScalar"),
	{job: "int8 layer, multiply-adds", vector: loop{"quant.sumSpans", "smull", 8}, scalar: loop{"quant.sumWords", "madd|mul", 2}},
	{job: "int8 range", vector: loop{"quant.largestInSpans", "smax ", 4}, scalar: loop{"quant.denseScalar", "csel", 1}},
	{job: "int8 rounding", vector: loop{"quant.roundSpans", "fmul", 4}, scalar: loop{"quant.denseScalar", "sxtb", 1}},
	products.pair("Dot product", "dotVector", "dotScalar"),
	stores.pair("Axpy", "axpyVector", "axpyScalar"),
	stores.pair("Exp", "expBlocks", "expScalar"),
	stores.pair("Leaky ReLU", "leakVector", "leakScalar"),
	stores.pair("Leaky ReLU's gradient", "leakSlopeVector", "leakSlopeScalar"),
	stores.pair("Momentum", "momentumVector", "momentumScalar"),
	counter{"fmin ", "ldr"}.pair("Extremes, for entropy", "extremesVector", "extremesScalar"),
	counter{"fmin ", "fmadd"}.pair("Signal checks", "surveyVector", "SurveyOf"),
	stores.pair("RBF kernel", "gaussianBlocks", "gaussianScalar"),
	products.pair("SMO gradient, multiply-adds", "combineVector", "combineScalar"),
	counter{"fsub", "fsub"}.pair("Mean", "sumBlocksAbout", "sumAboutScalar"),
	counter{"fsub", "fsub"}.pair("Resampling", "dotAboutVector", "dotAboutScalar"),
	stores.pair("Rescale", "rescaleVector", "rescaleScalar"),
	stores.pair("Taper", "multiplyVector", "multiplyScalar"),
	stores.pair("Lattice, for autoregression", "latticeVector", "latticeScalar"),
	products.pair("Correlation, multiply-adds", "correlateVector", "correlateScalar"),

	// The A72's model divides four values in the time of two scalar divisions.
	divisions.pair("Log", "logBlocks", "logScalar").atLeast(perCore{1: 2.5}),
	divisions.pair("Sigmoid and tanh, after Exp", "squashBlocks", "squashScalar").atLeast(perCore{1: 1.9}),
	divisions.pair("Adam", "adamVector", "adamScalar").atLeast(perCore{1: 1.9}),
	counter{"fdiv", `fcmp s\d+, #0`}.pair("SMO partner", "smoPartnerVector", "smoPartnerScalar").atLeast(perCore{1: 1.9}),

	// The A72 starts two scalar operations in a cycle, but only one on four lanes.
	stores.pair("SMO step", "smoStepVector", "smoStepScalar").atLeast(perCore{1: 2.7}),
	stores.pair("Sigmoid's and tanh's gradient", "bellSlopeVector", "bellSlopeScalar").atLeast(perCore{1: 2.3}),
	stores.pair("Standardise", "standardizeVector", "standardizeScalar").atLeast(perCore{1: 2.6}),
	stores.pair("Differences and moments", "differenceVector", "differenceScalar").atLeast(perCore{1: 2.6}),

	// A NEON register holds only two float64s.
	{
		job: "Filters, multiply-adds", floor: perCore{2: 2.7},
		vector: loop{"kernel.cascadeVector", "fmla", 2}, scalar: loop{"kernel.(*Cascade).filterFrom", "fmadd", 1},
	},
	conversions.pair("EDF samples", "unpackFour", "unpackScalar").atLeast(perCore{2.2, 1.4, 1.5}),
	conversions.pair("EDF samples, under four signals", "unpackFew", "unpackScalar").atLeast(perCore{1.8, 1.3, 1.3}),

	// The scalar form has only loads and stores, and the vector form must shuffle too.
	counter{"fsub", "fmadd"}.pair("Precise dot product", "preciseDotVector", "preciseDotScalar").atLeast(perCore{2.2, 2, 2.3}),
	stores.pair("Transpose", "dealVector", "dealScalar").atLeast(perCore{1.6, 1.7, 2.7}),
}

var scalarRows = loop{"kernel.addRowsScalar", "fmadd", 1}

// A counter holds the markers for the two forms of a float32 loop.
type counter struct{ vector, scalar string }

var (
	products    = counter{"fmla", "fmadd"}
	divisions   = counter{"fdiv", "fdiv"}
	conversions = counter{"scvtf", "scvtf"}
	stores      = counter{"stu?r q", "stu?r [sw]"}
)

// pair names two functions of package kernel.
func (c counter) pair(job, vector, scalar string) pair {
	return pair{job: job, vector: loop{"kernel." + vector, c.vector, 4}, scalar: loop{"kernel." + scalar, c.scalar, 1}}
}

// atLeast records a miss of the target, and how much worse it may not get.
func (k pair) atLeast(floor perCore) pair {
	k.floor = floor
	return k
}
