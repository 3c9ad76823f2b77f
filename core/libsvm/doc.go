// Package libsvm reads and writes LIBSVM's model files, for linear and RBF
// classifiers and regressions, and the range files of its svm-scale.
//
// A model file holds the classifier alone, and numbers its classes. It takes
// features that are already scaled. Nothing here changes its arguments.
package libsvm
