package main

// hotLoops lists every vector loop, beside the scalar loop that it replaces.
var hotLoops = []pair{
	{job: "Matrix tile, multiply-adds", vector: loop{"kernel.tile", "fmla", 4}, scalar: scalarRows, peak: perCore{1: 4, 2: 8}},
	{job: "One row, four strips, multiply-adds", vector: loop{"kernel.addFourStrips", "fmla", 4}, scalar: scalarRows},
	{job: "One row, five strips, multiply-adds", vector: loop{"kernel.addFiveStrips", "fmla", 4}, scalar: scalarRows},
	{job: "Narrow layer, multiply-adds", vector: loop{"kernel.denseLooseVector", "fmla", 4}, scalar: loop{"kernel.denseLooseScalar", "fmadd", 1}},
	{job: "int8 layer, multiply-adds", vector: loop{"quant.sumSpans", "smull", 8}, scalar: loop{"quant.sumGroup", "madd|mul", 1}},
	{job: "int8 range", vector: loop{"quant.largestInSpans", "smax ", 4}, scalar: loop{"quant.denseScalar", "csel", 1}},
	{job: "int8 rounding", vector: loop{"quant.roundSpans", "fmul", 4}, scalar: loop{"quant.denseScalar", "strb", 1}},
	{job: "Dot product", vector: loop{"kernel.dotVector", "fmla", 4}, scalar: loop{"kernel.dotScalar", "fmadd", 1}},
	elementwise("Axpy", "axpyVector", "axpyScalar"),
	elementwise("Exp", "expBlocks", "expScalar"),
	{job: "Log", vector: loop{"kernel.logBlocks", "fdiv", 4}, scalar: loop{"kernel.logScalar", "fdiv", 1}},
	elementwise("Leaky ReLU", "leakVector", "leakScalar"),
	elementwise("Its gradient", "leakSlopeVector", "leakSlopeScalar"),
	{job: "Sigmoid and tanh, after Exp", vector: loop{"kernel.squashBlocks", "fdiv", 4}, scalar: loop{"kernel.squashScalar", "fdiv", 1}},
	elementwise("Their gradient", "bellSlopeVector", "bellSlopeScalar"),
	{job: "Adam", vector: loop{"kernel.adamVector", "fsqrt", 4}, scalar: loop{"kernel.adamScalar", "fsqrt", 1}},
	elementwise("Momentum", "momentumVector", "momentumScalar"),
	elementwise("Transpose", "dealVector", "dealScalar"),
	{job: "Extremes, for entropy", vector: loop{"kernel.extremesVector", "fmin ", 4}, scalar: loop{"kernel.extremesScalar", "ldr", 1}},
	elementwise("RBF kernel", "gaussianBlocks", "gaussianScalar"),
	{job: "SMO gradient, multiply-adds", vector: loop{"kernel.combineVector", "fmla", 4}, scalar: loop{"kernel.combineScalar", "fmadd", 1}},
	elementwise("SMO step", "smoStepVector", "smoStepScalar"),
	{job: "SMO partner", vector: loop{"kernel.smoPartnerVector", "fdiv", 4}, scalar: loop{"kernel.smoPartnerScalar", "fcmp s\\d+, #0", 1}},
	{job: "Signal checks", vector: loop{"kernel.surveyVector", "fmin ", 4}, scalar: loop{"kernel.SurveyOf", "fmadd", 1}},
}

var scalarRows = loop{"kernel.addRowsScalar", "fmadd", 1}

// elementwise pairs two loops of package kernel that count their work by its stores.
func elementwise(job, vector, scalar string) pair {
	return pair{job: job, vector: loop{"kernel." + vector, `stu?r q`, 4}, scalar: loop{"kernel." + scalar, `stu?r [sw]`, 1}}
}
