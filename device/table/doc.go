// Package table reads and writes every file of samples that is not EDF or BDF:
// delimited text, device exports, ARFF, LIBSVM, IDX, npy and, with package xlsx,
// workbooks, any of them gzipped. It also reads the files that label them. A file is
// known by its content, never by its name.
//
// A file holds a Signal or a Matrix. A Signal's rows are consecutive frames: it
// is streamed as a device.Source, so its length costs no memory, and a row with
// a missing value is a gap. A Matrix's rows are examples: it is held whole, and a
// missing value is an error.
//
// What had to be assumed is in File.Assumed, and an option overrides it. An option
// that cannot apply is an error. Errors name the file and, where there is one, the line.
package table
