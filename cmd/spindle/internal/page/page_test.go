package page

import (
	"math"
	"strings"
	"testing"
)

func render(t *testing.T, p *Page) string {
	t.Helper()
	var html strings.Builder
	if err := p.Write(&html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestTextStaysText(t *testing.T) {
	const text = `</text><q>"$x^$`
	axis := Axis{Label: text}
	html := render(t, &Page{
		Title: text, Lead: text, Facts: []Fact{{text, text}}, Notes: []string{text}, Claims: []Claim{{text, text, text}},
		Sections: []Section{{
			Title: text, Text: text, Tables: []Table{{Caption: text, Head: []string{text}, Rows: [][]Cell{{{text, 0.5}}}}},
			Charts: []Chart{
				{Title: text, X: axis, Y: axis, Series: []Series{{Name: text, X: []float64{1}, Y: []float64{1}}}},
				{Lanes: []Lane{{Name: text}}},
			},
		}},
	})
	if strings.Contains(html, "<q>") {
		t.Error("text became markup")
	}
	if n := strings.Count(html, "&lt;/text&gt;&lt;q&gt;"); n != 20 {
		t.Errorf("the text appears %d times, want 20", n)
	}
}

func TestAwkwardSeriesAreDrawn(t *testing.T) {
	for _, y := range [][]float64{{}, {2}, {2, 2, 2}, {0, 0}, {math.NaN(), math.Inf(1)}, {-1, 0, 1}, {1e-30, 1e30}, {1, math.NaN(), 3}} {
		for style := range Band + 1 {
			for _, log := range []bool{false, true} {
				s := Series{X: []float64{0, 1, 2}[:len(y)], Y: y, Error: make([]float64, len(y)), Style: style}
				html := render(t, &Page{Sections: []Section{{Charts: []Chart{{Y: Axis{Log: log}, Series: []Series{s}}}}}})
				if !strings.Contains(html, "<svg") || strings.Contains(html, "NaN") || strings.Contains(html, "Inf") {
					t.Errorf("%v in style %d, log %t, is not drawn soundly", y, style, log)
				}
			}
		}
	}
}

func TestHeatFillsItsAxes(t *testing.T) {
	heat := &Heat{Columns: [][]float64{{0, 1}, {math.NaN(), 2}}, X: [2]float64{0, 1}, Y: [2]float64{0, 1}, High: 2}
	if html := render(t, &Page{Sections: []Section{{Charts: []Chart{{Heat: heat}}}}}); !strings.Contains(html, `<image preserveAspectRatio="none"`) {
		t.Error("the image would keep its own shape, and so miss its times")
	}
}
