// Package page writes Spindle's reports: one HTML file with its plots inline,
// which needs no network and runs no script. Every string in a Page is plain
// text, and stays text in the HTML and in the plots.
package page

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
)

// A Page is a whole report.
type Page struct {
	Title, Lead string
	Facts       []Fact
	// Notes are warnings, shown before any result.
	Notes    []string
	Claims   []Claim
	Sections []Section
}

// A Fact is one line of the list that opens a page.
type Fact struct{ Name, Value string }

// A Claim is something that a paper says, and what was found.
type Claim struct {
	Text     string  `json:"claim"`
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence"`
}

// A Verdict says whether the measurements bear a claim out.
type Verdict string

// The verdicts.
const (
	Held      Verdict = "held"
	InPart    Verdict = "held in part"
	Failed    Verdict = "did not hold"
	Undecided Verdict = "undecided"
	NotTested Verdict = "not tested"
)

// A Section is a heading with its plots and tables.
type Section struct {
	Title, Text string
	// Columns is how many charts stand side by side, 3 by default.
	Columns int
	Charts  []Chart
	Tables  []Table
}

// A Table has a heading for each column. Each row's first cell heads that row.
type Table struct {
	Caption string
	Head    []string
	Rows    [][]Cell
}

// A Cell is tinted by its Shade, from 0 to 1.
type Cell struct {
	Text  string
	Shade float64
}

// Add appends a row of untinted cells.
func (t *Table) Add(texts ...string) {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

//go:embed page.html
var layout string

// IsReport reports whether a file's text came from Write.
func IsReport(text []byte) bool {
	return bytes.Contains(text, []byte(`<meta name="generator" content="Spindle">`))
}

// Write draws the page's charts and writes it as HTML.
func (p *Page) Write(w io.Writer) error {
	// Parsed here, so that commands which write no page do not pay for it.
	t, err := template.New("page").Funcs(template.FuncMap{"figures": figures}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
