// Package train fits a model to labelled recordings or rows, and says how well
// it will do on data that it has not seen.
//
// [Fit] treats all that it does as one procedure: scaling, class weights, the
// search for settings, early stopping and calibration. Validation repeats that
// whole procedure in each fold, so no choice is made on the data that score it.
//
// Budgets count trials rather than seconds, so on one kernel a seed gives one
// model, whatever the machine's speed or the number of threads. Nothing here
// changes the model that it is given, nor the data unless Options.Overwrite allows.
package train
