package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A result is one program's time for some work, and how well it did it.
type result struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	Score   float64 `json:"score"`
	// P99 is the 99th percentile of the seconds, where that is measured.
	P99 float64 `json:"p99"`
}

// A contest is one row of the main table.
type contest struct {
	work string
	// measure names the score, which every peer must match to within tolerance.
	measure   string
	tolerance float64
}

// A table is a heading and column titles, separated by "|".
type table string

const (
	contests table = "Beside the peers|Work|Spindle|Peers, fastest first|Ratio"
	compact  table = "Smaller models|Model|Smaller|Faster, one window|Accuracy before and after"
	forms    table = "int8 beside float32|Model and kernel|One window: float32|int8|In a batch: float32|int8"
	scaling  table = "Two threads|Work|One thread|Two|Ratio"
	widths   table = "Other widths|Work, with w features|w = 7|33|246|1000"
	tenfold  table = "Ten times the rows|Work|5,000 rows|50,000 rows|Ratio|Heap grown at 50,000"
	memory   table = "Memory|An RBF SVM on 50,000 rows of 178|Time|Peak"
	commands table = "Through the command line|Command|Least|…|…|Most"
)

// printedOnly lists the tables that are too detailed for the manual.
var printedOnly = []table{forms, widths, tenfold, commands}

func (t table) heading() string { return strings.Split(string(t), "|")[0] }

// A report gathers the tables' rows.
type report struct {
	tables []table
	rows   map[table][][]string
}

func (r *report) add(t table, cells ...string) {
	if r.rows == nil {
		r.rows = map[table][][]string{}
	}
	if r.rows[t] == nil {
		r.tables = append(r.tables, t)
	}
	r.rows[t] = append(r.rows[t], cells)
}

// compare adds a contest, unless the programs' results differ, which would make
// their times meaningless.
func (r *report) compare(c contest, ours result, peers []result) error {
	if len(peers) == 0 {
		return fmt.Errorf("%s: no peer finished", c.work)
	}
	slices.SortFunc(peers, bySeconds)
	var times []string
	for _, p := range peers {
		if !(math.Abs(p.Score-ours.Score) <= c.tolerance) {
			return fmt.Errorf("%s: the %s is %g for Spindle but %g for %s", c.work, c.measure, ours.Score, p.Score, p.Name)
		}
		times = append(times, p.Name+" "+duration(p.Seconds))
	}
	r.add(contests, c.work, duration(ours.Seconds), strings.Join(times, "; "), "**"+factor(peers[0].Seconds/ours.Seconds)+"**")
	return nil
}

func factor(ratio float64) string { return digits(ratio) + "×" }

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 1 {
			return digits(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return digits(seconds) + " ns"
}

// digits prints three significant digits, with no exponent.
func digits(v float64) string {
	decimals := 0
	for limit := 100.0; v < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

func machine() string {
	return fmt.Sprintf("Measured on %d cores of an %s (family %d), with %s and the %s kernels.",
		runtime.NumCPU(), cpuid.CPU.BrandName, cpuid.CPU.Family, runtime.Version(), kernel.Name())
}

func (r *report) markdown() string {
	text := machine() + "\n"
	for _, t := range r.tables {
		text += "\n## " + t.heading() + "\n\n" + r.cells(t)
	}
	return text
}

func (r *report) cells(t table) (text string) {
	titles := strings.Split(string(t), "|")[1:]
	for _, cells := range append([][]string{titles, slices.Repeat([]string{"---"}, len(titles))}, r.rows[t]...) {
		text += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return text
}

// writeInto replaces, for each table, the first one under its heading in a page,
// and the line that names the machine.
func (r *report) writeInto(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page = regexp.MustCompile(`(?m)^Measured on .*`).ReplaceAllLiteral(page, []byte(machine()))
	for _, t := range r.tables {
		if slices.Contains(printedOnly, t) {
			continue
		}
		at := regexp.MustCompile(`(?m)^## ` + regexp.QuoteMeta(t.heading()) + `\n(?:(?:[^|#\n].*)?\n)*((?:\|.*\n)+)`).FindSubmatchIndex(page)
		if at == nil {
			return fmt.Errorf("%s has no table under the heading %q", path, t.heading())
		}
		page = slices.Replace(page, at[2], at[3], []byte(r.cells(t))...)
	}
	return os.WriteFile(path, page, 0o644)
}
