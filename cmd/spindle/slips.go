package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spindle-eeg/spindle/core/model"
)

// loadModelBefore loads the argument MODEL, and notices if it has changed places with DATA.
func loadModelBefore(path string, data []string) (*model.Model, error) {
	m, err := model.Load(path)
	isModel := func(arg string) bool { return filepath.Ext(arg) == ".safetensors" }
	if i := slices.IndexFunc(data, isModel); err != nil && i >= 0 && !isModel(path) {
		return nil, usagef("the model comes before the data: give %s first", data[i])
	}
	return m, err
}

// checkReplacesModel keeps a slip such as "-o *.bdf" from destroying a recording.
func checkReplacesModel(output string) error {
	return checkReplaces(output, "a model", model.Sniff)
}

// checkReplaces refuses an output that holds something other than what is to be written.
func checkReplaces(output, kind string, isKind func(start []byte) bool) error {
	if old, err := os.Stat(output); err != nil || !old.Mode().IsRegular() || old.Size() == 0 {
		return nil
	}
	file, err := os.Open(output)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	if err == nil && !isKind(start) {
		err = fmt.Errorf("%s exists and is not %s, so it will not be written over", output, kind)
	}
	return err
}
