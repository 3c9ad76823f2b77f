// Package svm trains and runs support vector machines, linear and RBF, for
// classes or for a value. A regression is a model with one output.
//
// Matrices are row-major float32 slices, and a class is an index. Nothing here
// changes its inputs. A model keeps the slices that it was built from, is
// read-only and may be shared; each goroutine makes its own [Runner], which
// allocates nothing.
//
// # From decisions to probabilities
//
// Every model gives one decision value d for each pair of classes i < j, in the
// order (0,1), (0,2), … (1,2), …, and the rest is the same for all of them:
//
//  1. A pair votes for i if d > 0, and otherwise for j. The label is the first
//     class with the most votes. This is LIBSVM's rule.
//  2. z = slope·d + offset, held within ±30, is the log-odds of i against j.
//  3. Class i gets the score 1 / (1 + Σⱼ exp(−zᵢⱼ)), where zⱼᵢ = −zᵢⱼ (Price,
//     Knerr, Personnaz and Dreyfus, 1994). For two classes that is Platt's
//     sigmoid, and for consistent odds it is their softmax.
//  4. Every other class's score is cut to at most [Ceiling] times the label's,
//     so that the label is always the most probable class.
//  5. The scores are divided by their sum.
//
// A model from another program follows that program's [Coupling] after step 2.
//
// # Calibration
//
// Slopes and offsets are fitted to decision values of rows that the model had
// not seen. Instead of training again for those, the solver takes a third of the
// rows out of its finished solution and roughly repairs what is left: by SMO to
// a loose tolerance with the kernel cache still warm, or by one Newton step. With
// few rows it does so for each third. Whole groups leave together, so windows of
// one recording cannot vouch for each other.
package svm
