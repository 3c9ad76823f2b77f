// Package interchange moves models, and the features that they take, between
// Spindle's files and those of other programs.
//
// An ONNX graph holds its scaler, so it takes features that are not scaled. A
// LIBSVM model cannot hold one, so it takes features that are.
package interchange

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Format is another program's kind of model file.
type Format string

// The formats.
const (
	ONNX   Format = "ONNX"
	LIBSVM Format = "LIBSVM"
)

// FormatOf goes by a model file's extension.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".onnx":
		return ONNX, nil
	case ".model", ".libsvm", ".svm":
		return LIBSVM, nil
	}
	return "", fmt.Errorf("%s must end in .onnx, or for LIBSVM in .model, .libsvm or .svm", path)
}
