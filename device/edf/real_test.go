package edf_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

func realFiles(t *testing.T, without ...string) []string {
	var paths []string
	for _, folder := range []string{"edf-format", "sleep-edf", "eegmmidb/S*", "chbmit"} {
		found, _ := filepath.Glob(testenv.Data(t, folder, "*.[eEb][dD][fF]"))
		if len(found) == 0 {
			t.Fatalf("no files in %s", folder)
		}
		paths = append(paths, found...)
	}
	return slices.DeleteFunc(paths, func(p string) bool { return slices.Contains(without, filepath.Base(p)) })
}

func TestRealFilesReadAsInEdfio(t *testing.T) {
	edftest.Agree(t, []string{"edfio"}, realFiles(t)...)
}
