package onnx_test

import (
	"fmt"
	"os"

	"github.com/spindle-eeg/spindle/core/onnx"
)

func ExampleImport() {
	file, err := os.ReadFile("testdata/skl2onnx.onnx")
	if err != nil {
		panic(err)
	}
	imported, err := onnx.Import(file, onnx.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(imported.Kind(), imported.Width(), imported.Classes)
	// Output: mlp 12 [shut öpen]
}
