package main

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

// The files in testdata/format* were made from the simulated board, and must never be
// made again: users' files are as old. A change that fails here needs a migration.
func TestStoredFilesDecideAsTheyDid(t *testing.T) {
	type verdict struct {
		Sample               int
		Time, Marker         string
		Label, State, Health string
		Cause, Contact       string
	}
	type decision struct {
		verdict
		Value         float64
		Probabilities map[string]float64
	}
	parse := func(t *testing.T, lines string) (decisions []decision) {
		for line := range strings.Lines(lines) {
			var d decision
			if err := json.Unmarshal([]byte(line), &d); err != nil {
				t.Fatal(err)
			}
			decisions = append(decisions, d)
		}
		return decisions
	}
	models, _ := filepath.Glob(filepath.Join("testdata", "format*", "*.safetensors"))
	if len(models) != 13 {
		t.Errorf("%d models are stored", len(models))
	}
	for _, path := range models {
		name := strings.TrimSuffix(path, ".safetensors")
		t.Run(strings.TrimPrefix(name, "testdata/"), func(t *testing.T) {
			var out, problems strings.Builder
			args := []string{"predict", path, filepath.Join(filepath.Dir(path), "recording.bdf"), "--json"}
			if run(t.Context(), args, nil, &out, &problems) != exitDone {
				t.Fatal(problems.String())
			}
			got, want := parse(t, out.String()), parse(t, testenv.ReadText(t, name+".jsonl"))
			if len(got) != len(want) || len(want) == 0 {
				t.Fatalf("%d decisions, want %d", len(got), len(want))
			}
			for i, w := range want {
				// The first release called it drift if a lead hummed from the start of a run.
				if w.Health == "drift" && strings.Contains(w.Cause, "mains hum") {
					w.Health, w.Cause, w.Contact = "ok", "", w.Cause
				}
				// Kernels round differently, and int8 can magnify that to one step.
				g := got[i]
				if off := math.Abs(g.Probabilities[w.Label]-w.Probabilities[w.Label]) + math.Abs(g.Value-w.Value); g.verdict != w.verdict || off > 0.005 {
					t.Errorf("got %+v, want %+v", g, w)
				}
			}
		})
	}
}
