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
			Title: text, Text: text, Tables: []Table{{Caption: text, Head: []string{text}, Rows: [][]Cell{{{Text: text, Shade: 0.5}}}}},
			Charts: []Chart{
				{Title: text, X: axis, Y: axis, Series: []Series{{Name: text, X: []float64{1}, Y: []float64{1}}}},
				{Y: Axis{Names: []string{text}}},
			},
		}, {
			Facts: []Fact{{text, text}}, Notes: []string{text}, Time: &TimeAxis{Span: Span{0, 1}}, Charts: []Chart{{Lanes: []Lane{{Name: text}}}},
			Tables: []Table{{Caption: text, Folded: true, Rows: [][]Cell{{{Text: text}, {Text: text, Span: &Span{}}}}}},
		}},
	})
	if strings.Contains(html, "<q>") {
		t.Error("text became markup")
	}
	if n := strings.Count(html, "&lt;/text&gt;&lt;q&gt;"); n != 29 {
		t.Errorf("the text appears %d times, want 29", n)
	}
}

func TestAwkwardSeriesAreDrawn(t *testing.T) {
	for _, y := range [][]float64{{}, {2}, {2, 2, 2}, {0, 0}, {math.NaN(), math.Inf(1)}, {-1, 0, 1}, {1e-30, 1e30}, {1, math.NaN(), 3}} {
		for style := range Band + 1 {
			for _, log := range []bool{false, true} {
				s := Series{X: []float64{0, 1, 2}[:len(y)], Y: y, Error: make([]float64, len(y)), Style: style}
				html := render(t, &Page{Sections: []Section{{Charts: []Chart{{Y: Axis{Log: log}, Series: []Series{s}}}}}})
				html, _, _ = strings.Cut(html, "<script")
				if !strings.Contains(html, "<svg") || strings.Contains(html, "NaN") || strings.Contains(html, "Inf") {
					t.Errorf("%v in style %d, log %t, is not drawn soundly", y, style, log)
				}
			}
		}
	}
}

func TestMarksAndTicksAgree(t *testing.T) {
	html := render(t, &Page{Sections: []Section{{Charts: []Chart{{
		X: Axis{Max: 10}, Y: Axis{Max: 100}, Series: []Series{{X: []float64{2, 4, 5, 6}, Y: []float64{20, 80, math.NaN(), 100}}},
	}}}}})
	for _, want := range []string{`d="M200,800 400,200 h0M600,0 h0"`, `"left: 40.0%">4<`, `"bottom: 80.0%"><span>80<`} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestHeatKeepsItsTimes(t *testing.T) {
	heat := &Heat{Columns: 3, Rows: 2, At: func(int, int) float64 { return 1 }, X: [2]float64{10, 22}, Y: [2]float64{0, 1}, High: 2}
	html := render(t, &Page{Sections: []Section{{Time: &TimeAxis{Span: Span{10, 20}}, Charts: []Chart{{Heat: heat}}}}})
	if !strings.Contains(html, `<image preserveAspectRatio="none" x="0" y="0" width="1200000" height="1000"`) {
		t.Error("the image misses its times")
	}
}
