package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/convert"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/model"
)

// What commands write. Each replaces its own kind unasked, apart from data.
var (
	dataFile  console.Product
	modelFile = console.Product{Name: "a model", Is: model.Sniff}
	pageFile  = console.Product{Name: "a report of Spindle's", Is: page.IsReport}
	studyFile = console.Product{Name: "a study's", Is: beginsWith(`{"study":`)}
	// An ONNX file opens with the tag of its version.
	exportFile = console.Product{Name: "an exported model", Is: beginsWith("\x08", "svm_type", "solver_type")}
)

func beginsWith(prefixes ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) })
	}
}

// checkDataOutput checks a recording or a table, and the files that go beside it.
func checkDataOutput(out *console.Console, path string, inputs ...string) error {
	for _, output := range convert.Outputs(path) {
		if err := out.CheckOutput(output, dataFile, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// checkPagePath fails early if a report could not be written.
func checkPagePath(out *console.Console, flag, path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
		return usagef("%s must name an .html file, not %q", flag, path)
	}
	return out.CheckOutput(path, pageFile)
}
