package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

const module = "github.com/spindle-eeg/spindle"

func TestReadingRecordingAndClassifyingNeedOnlySmallLibraries(t *testing.T) {
	allowed := []string{
		module, "gonum.org/v1/gonum", "periph.io/x/conn/v3", "github.com/klauspost/cpuid/v2",
		"github.com/warthog618/go-gpiocdev", "github.com/google/renameio/v2", "golang.org/x/sys",
		"golang.org/x/sync", // for errgroup
		"golang.org/x/text", // for the Windows-1252 of EDF headers
	}
	args := []string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", module + "/core/model"}
	for _, name := range []string{"ads1299", "ads1115", "cyton", "port", "gpioline", "supervise", "recorder", "live"} {
		args = append(args, module+"/device/"+name)
	}
	modules := strings.Fields(string(testenv.Run(t, "go", args...)))
	if !slices.Contains(modules, "gonum.org/v1/gonum") {
		t.Fatalf("the list is %v", modules)
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(modules))) {
		if !slices.Contains(allowed, path) {
			t.Errorf("%s is imported", path)
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	order := []string{"cmd", "boards", "device", "core", "quant"}
	rank := func(path string) int {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, module+"/"), "/")
		return slices.Index(order, folder)
	}
	for line := range strings.Lines(string(testenv.Run(t, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/..."))) {
		paths := strings.Fields(line)
		if rank(paths[0]) < 0 {
			t.Errorf("%s is in none of %v", paths[0], order)
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && rank(imported) < rank(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
