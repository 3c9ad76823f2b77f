package page

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/browsertest"
)

func TestANightCanBeReadAtBothSizes(t *testing.T) {
	ctx := browsertest.Start(t)
	long, bedtime, arousal := strings.Repeat("闭眼eyes_closed", 20), time.Date(2026, 3, 2, 23, 0, 0, 0, time.FixedZone("", 8*3600)), Span{7200, 7210}
	series := []Series{{Name: long, X: []float64{0, 28800}, Y: []float64{0, 1}}}
	html := render(t, &Page{Title: long, Facts: []Fact{{long, long}}, Claims: []Claim{{long, Held, long}}, Sections: []Section{{
		Time:   &TimeAxis{Span{0, 28800}, [2]time.Time{bedtime, bedtime.Add(8 * time.Hour)}},
		Charts: []Chart{{Lanes: []Lane{{Name: long, Spans: []Span{arousal}}}}, {Series: series}},
		Tables: []Table{{Head: []string{"At", "Event"}, Rows: [][]Cell{{{Text: "2:00:00", Span: &arousal}, {Text: long}}}}},
	}, {Charts: []Chart{{Title: long, X: Axis{Label: long}, Y: Axis{Label: long}, Series: series}}}}})
	path := filepath.Join(t.TempDir(), "night.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, steps...); err != nil {
			t.Fatal(err)
		}
	}
	measure := func(expression string) float64 {
		t.Helper()
		value, err := chromedp.Run(ctx, chromedp.Evaluate[float64]("Number("+expression+")"))
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		return value
	}
	const lane, mark = `document.querySelector(".lane svg").getBoundingClientRect()`, `document.querySelector(".lane path").getBoundingClientRect()`
	for _, width := range []int64{1280, 360} {
		expect := func(what, expression string, low, high float64) {
			t.Helper()
			if got := measure(expression); !(got >= low && got <= high) {
				t.Errorf("at %d px, %s is %g, want %g to %g", width, what, got, low, high)
			}
		}
		do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
		expect("the page's width", "document.documentElement.scrollWidth", 0, float64(width))
		expect("the smallest text", `Math.min(...[...document.querySelectorAll("figure span")].map(e => parseFloat(getComputedStyle(e).fontSize)))`, 12, 16)
		expect("the narrowest plot", `Math.min(...[...document.querySelectorAll("svg")].map(e => e.clientWidth))`, 240, 1280)
		expect("the event's place", "("+mark+".left - "+lane+".left) / "+lane+".width", 0.245, 0.255)

		do(chromedp.Click(chromedp.CSS("td button")))
		expect("its share of the zoomed lane", mark+".width / "+lane+".width", 0.24, 0.26)
		expect("its tick's distance from it", `[...document.querySelectorAll(".x span")].filter(e => e.textContent == "2:00:00\n01:00:00")`+
			`.map(e => e.getBoundingClientRect()).map(r => r.left + r.width / 2)[0] - `+mark+".left", -1, 1)
		do(chromedp.Click(chromedp.CSS(`[title="Zoom out"]`)))
		expect("its share once zoomed out", mark+".width / "+lane+".width", 0.12, 0.13)

		left, reach, y := measure(lane+".left"), measure(lane+".width"), measure(lane+".top + 5")
		do(chromedp.MouseEvent("mousePressed", left+0.4*reach, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent("mouseMoved", left+0.5*reach, y, chromedp.ButtonLeft),
			chromedp.MouseEvent("mouseReleased", left+0.65*reach, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		expect("its share of the stretch that was dragged over", mark+".width / "+lane+".width", 0.48, 0.52)
	}
}
