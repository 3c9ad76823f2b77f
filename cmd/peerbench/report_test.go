package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRatioIsAgainstTheFastestPeer(t *testing.T) {
	var r report
	peers := []result{{Name: "slow", Seconds: 9e-3, Score: 90}, {Name: "quick", Seconds: 3e-3, Score: 90.1}}
	if err := r.compare(contest{"Work", "accuracy", 0.5}, result{Seconds: 2e-3, Score: 90}, peers); err != nil {
		t.Fatal(err)
	}
	const want = "| Work | 2.00 ms | quick 3.00 ms; slow 9.00 ms | **1.50×** |\n"
	if got := r.markdown(); !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestUnequalResultsAreNotCompared(t *testing.T) {
	var r report
	err := r.compare(contest{"Work", "accuracy", 0.5}, result{Seconds: 1, Score: 80}, []result{{Name: "peer", Seconds: 9, Score: 90}})
	if err == nil || len(r.rows) > 0 {
		t.Errorf("got %v and %v", err, r.rows)
	}
}

func TestWriteIntoKeepsTheRestOfThePage(t *testing.T) {
	var r report
	r.add(scaling, "new")
	const before, after = "| other |\n\n## Two threads\n\nProse.\n\n", "\nMore.\n\n| other |\n"
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte(before+"| stale |\n| rows |\n"+after), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := r.writeInto(path); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(path)
	if want := before + r.cells(scaling) + after; string(page) != want {
		t.Errorf("got %s", page)
	}
}

func TestAPartOfATableIsNotWritten(t *testing.T) {
	for pattern, whole := range map[string]bool{"": true, "compact|threads": true, "compact-bonn": false, "rbf": false} {
		chosen, err := choose(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if err := checkWholeTables(chosen); (err == nil) != whole {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}

func TestTheManualTakesEveryTable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	var r report
	for _, row := range rows {
		r.add(row.table, "renewed "+row.name)
	}
	path := filepath.Join(t.TempDir(), "page.md")
	if err := errors.Join(os.WriteFile(path, manual, 0o600), r.writeInto(path)); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(path)
	for _, row := range rows {
		if strings.Contains(string(page), "renewed "+row.name) == slices.Contains(printedOnly, row.table) {
			t.Errorf("%s is wrongly in or out of the page", row.name)
		}
	}
	if !strings.Contains(string(page), machine()) {
		t.Error("the page does not name this machine")
	}
}

func TestTheBestPipelineErrsLeast(t *testing.T) {
	pipelines := []result{{Name: "slow", Seconds: 9, Score: 80}, {Name: "low", Seconds: 5, Score: 7}, {Name: "quick", Seconds: 1, Score: 80}}
	for measure, want := range map[string]string{"AUC": "quick", meanError: "low"} {
		if got := (task{measure: measure}).best(pipelines).Name; got != want {
			t.Errorf("by %s the best is %s, want %s", measure, got, want)
		}
	}
}
