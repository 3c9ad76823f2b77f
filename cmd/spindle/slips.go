package main

import (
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
