package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
)

var (
	//go:embed page.css
	styles string
	//go:embed zoom.js
	script string
)

// An htmlWriter keeps its first error for Flush.
type htmlWriter struct{ *bufio.Writer }

// printf takes markup in its format alone: it escapes every string among args.
func (w htmlWriter) printf(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(w, format, args...)
}

// optional writes nothing for an empty text.
func (w htmlWriter) optional(format, text string) {
	if text != "" {
		w.printf(format, text)
	}
}

// Write draws the page's charts and writes it as HTML.
func (p *Page) Write(to io.Writer) error {
	w, hash := htmlWriter{bufio.NewWriter(to)}, sha256.Sum256([]byte(script))
	w.printf(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">`+generator+`
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'">
<title>%s</title>`, base64.StdEncoding.EncodeToString(hash[:]), p.Title)
	fmt.Fprintf(w, "\n<style>\n%s</style></head>\n", styles)
	w.printf("<body><h1>%s</h1>\n", p.Title)
	w.opening(p.Lead, p.Facts, p.Notes)
	w.claims(p.Claims)
	for _, s := range p.Sections {
		w.section(s)
	}
	fmt.Fprintf(w, "<script type=\"module\">%s</script></body></html>\n", script)
	return w.Flush()
}

func (w htmlWriter) opening(text string, facts []Fact, notes []string) {
	w.optional("<p>%s</p>\n", text)
	w.printf("<dl>")
	for _, f := range facts {
		w.printf("<dt>%s</dt><dd>%s</dd>\n", f.Name, f.Value)
	}
	w.printf("</dl>")
	for _, note := range notes {
		w.printf("<p class=\"note\">%s</p>\n", note)
	}
}

func (w htmlWriter) claims(claims []Claim) {
	if claims == nil {
		return
	}
	w.printf(`<h2>Claims</h2>
<p>A comparison counts for or against a claim if it is more than twice its standard error. A claim held if most count for it and none against.</p>
<table class="claims"><tr><th>The paper says</th><th>Verdict</th><th>Measured</th></tr>`)
	for _, c := range claims {
		w.printf("<tr><td>%s</td><td data-verdict=\"%s\">%[2]s</td><td>%s</td></tr>\n", c.Text, string(c.Verdict), c.Evidence)
	}
	w.printf("</table>\n")
}

func (w htmlWriter) section(s Section) {
	w.printf("<section><h2>%s</h2>\n", s.Title)
	w.opening(s.Text, s.Facts, s.Notes)
	if s.Time != nil {
		w.beginTimeline(s.Time)
	} else {
		w.printf(`<div class="charts" style="--columns: %d">`, cmp.Or(s.Columns, 3))
	}
	for _, c := range s.Charts {
		w.chart(c, s.Time)
	}
	w.printf("</div>\n<div class=\"tables\">")
	for _, t := range s.Tables {
		w.table(t)
	}
	w.printf("</div></section>\n")
}

func (w htmlWriter) table(t Table) {
	if t.Rows == nil {
		return
	}
	if t.Folded {
		w.printf("<details><summary>%s</summary>", t.Caption)
		defer w.printf("</details>\n")
	} else {
		w.printf("<figure>")
		w.optional("<figcaption>%s</figcaption>", t.Caption)
		defer w.printf("</figure>\n")
	}
	class := "figures"
	if t.Prose {
		class = "prose"
	}
	w.printf(`<div class="scroll"><table class="%s"><tr>`, class)
	for _, head := range t.Head {
		w.printf("<th>%s</th>", head)
	}
	for _, row := range t.Rows {
		w.printf("</tr>\n<tr>")
		for _, cell := range row {
			switch {
			case cell.Span != nil:
				w.printf(`<td><button data-from="%.3f" data-to="%.3f">%s</button></td>`, cell.Span.Start, cell.Span.End, cell.Text)
			case cell.Shade > 0:
				w.printf(`<td style="background: rgb(0 114 178 / %.2f)">%s</td>`, 0.55*cell.Shade, cell.Text)
			default:
				w.printf("<td>%s</td>", cell.Text)
			}
		}
	}
	w.printf("</tr></table></div>")
}
