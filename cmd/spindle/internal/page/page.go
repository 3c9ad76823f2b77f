// Package page writes Spindle's reports: one HTML file with its plots inline,
// which needs no network. A plot's marks are SVG that stretches to any size, and
// its text is HTML for the browser to lay out. The one script zooms time axes,
// and a page can be read without it. Every string in a Page stays plain text.
package page

import "bytes"

// A Page is a whole report.
type Page struct {
	Title, Lead string
	Facts       []Fact
	// Notes are warnings, shown before any result.
	Notes    []string
	Claims   []Claim
	Sections []Section
}

// A Fact is one line of the list that opens a page or a section.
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
	Facts       []Fact
	Notes       []string
	// Time, if set, is the X axis of all the charts, which then zoom together.
	Time *TimeAxis
	// Columns is how many charts stand side by side, 3 by default.
	Columns int
	Charts  []Chart
	Tables  []Table
}

// A Table has a heading for each column. Each row's first cell heads that row.
// One without rows is left out.
type Table struct {
	Caption string
	Head    []string
	Rows    [][]Cell
	// Prose sets the cells as text that may wrap, rather than as figures.
	Prose bool
	// Folded shows only the caption, until it is clicked.
	Folded bool
}

// A Cell is tinted by its Shade, from 0 to 1.
type Cell struct {
	Text  string
	Shade float64
	// Span, if set, is where a click on the cell zooms its section's charts.
	Span *Span
}

// Add appends a row of untinted cells.
func (t *Table) Add(texts ...string) {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

const generator = `<meta name="generator" content="Spindle">`

// IsReport reports whether a file's text came from Write.
func IsReport(text []byte) bool { return bytes.Contains(text, []byte(generator)) }
