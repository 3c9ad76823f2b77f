package history

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/edf"
)

// Page lays out runs, one below another.
func Page(title string, runs []*Run) *page.Page {
	p := &page.Page{Title: title, Lead: "Time counts from when the sensor was started, with the time of day below it. A decision is drawn from the start of its window."}
	for _, r := range runs {
		p.Sections = append(p.Sections, r.section())
	}
	return p
}

// Summary describes the run in a line.
func (r *Run) Summary() string {
	text := r.signal() + "."
	for _, f := range r.facts() {
		text += fmt.Sprintf(" %s: %s.", f.Name, f.Value)
	}
	return text
}

func (r *Run) signal() string {
	text := fmt.Sprintf("%s at %g Hz", console.Clock(r.Seconds), r.Rate)
	if !r.Start.IsZero() {
		text += ", from " + r.Start.Format(time.DateTime)
	}
	return text
}

func (r *Run) facts() []page.Fact {
	list := func(tallies []Tally) string { return strings.Join(names(tallies), ", ") }
	return slices.DeleteFunc([]page.Fact{
		{Name: "Wearer", Value: r.Wearer},
		{Name: "Ended", Value: r.howEnded()},
		{Name: "Files", Value: fmt.Sprint(len(r.Files))},
		{Name: "Decisions", Value: fmt.Sprint(r.Decisions)},
		{Name: "Models", Value: strings.Join(r.Models, ", ")},
		{Name: "Gaps", Value: r.gapSummary()},
		{Name: "Electrodes off", Value: list(r.LeadOff)},
		{Name: "Flat", Value: list(r.Flat)},
		{Name: "Clipped", Value: list(r.Clipped)},
	}, func(f page.Fact) bool { return f.Value == "" })
}

func names(tallies []Tally) (all []string) {
	for _, t := range tallies {
		all = append(all, t.Name)
	}
	return all
}

func (r *Run) howEnded() string {
	switch {
	case r.Ended == outage:
		e := ofKind(r.Events, kindOutage)[0]
		return fmt.Sprintf("in an outage, from %s (%s)", console.Clock(e.Start), e.Text)
	case r.ending == edf.Unfinished:
		return "cut off at " + console.Clock(r.grid.end) + ", unless it is still being recorded"
	case r.Ended == cut:
		return "cut off at " + console.Clock(r.grid.end) + ": it was killed, the power or the disk failed, or later files are missing"
	case r.unsure:
		return "finished, as far as its files show"
	}
	return finished
}

func (r *Run) gapSummary() string {
	gaps, lost := 0, 0.0
	for _, t := range r.Gaps {
		gaps, lost = gaps+t.Times, lost+t.Seconds
	}
	if gaps == 0 {
		return "0"
	}
	if r.Ended == outage && r.end < r.grid.end+instant {
		return fmt.Sprintf("%d, of which the last has an unknown length and any others took %.2f s", gaps, lost)
	}
	return fmt.Sprintf("%d, of %.2f s in all", gaps, lost)
}

func (r *Run) section() page.Section {
	s := page.Section{
		Title: filepath.Base(r.Files[0]), Text: r.signal() + ".",
		Facts: append(r.facts(), page.Fact{Name: "Channels", Value: strings.Join(r.Channels, ", ")}),
		Time:  &page.TimeAxis{Span: page.Span{Start: r.grid.origin, End: r.end}, Clock: [2]time.Time{r.Start, r.clock.At(r.end)}},
	}
	if r.Ended != finished {
		s.Notes = []string{"This recording is not complete. The shares below are of the time up to " + console.Clock(r.end) + "."}
	}
	s.Notes = append(s.Notes, r.Notes...)
	for _, night := range r.Sleep {
		s.Charts, s.Tables = append(s.Charts, night.chart()), append(s.Tables, night.table())
	}
	s.Charts = slices.DeleteFunc(append(s.Charts,
		page.Chart{Title: "State", Lanes: lanes(r.States, "")},
		r.levelChart("Value, with its standard deviation", page.Axis{}, r.value),
		page.Chart{Title: "Markers", Lanes: bold(page.Ink, lanes(r.Markers, ""))},
		page.Chart{Title: "Health and gaps", Lanes: r.healthLanes()},
		r.spectrogram.chart(),
		r.levelChart("Entropy, with its standard deviation", page.Axis{Label: plots.EntropyLabel}, r.entropy...),
		r.levelChart("Distance from the training data", page.Axis{Log: true}, r.distance),
	), func(c page.Chart) bool { return c.Lanes == nil && c.Series == nil && c.Heat == nil })
	routine := func(e Event) bool { return e.Kind == kindState || e.Kind == kindDecision }
	answers := r.eventTable("States and decisions", ofKind(r.Events, kindState, kindDecision))
	answers.Folded = true
	s.Tables = append(s.Tables,
		r.table("State", r.States), r.answerTable(), r.healthTable(), r.table("Cause of drift or fault", r.Causes),
		r.table("Cause of gap", r.Gaps), r.table("Electrode off", r.LeadOff), r.table("Flat", r.Flat), r.table("Clipped", r.Clipped),
		r.table("Marker", r.Markers), r.eventTable("Events", slices.DeleteFunc(slices.Clone(r.Events), routine)), answers,
	)
	return s
}

// mostLanes bounds a chart's height. The tables still name everything.
const mostLanes = 12

func lanes(tallies []Tally, suffix string) (all []page.Lane) {
	for i, t := range tallies {
		if i < mostLanes {
			all = append(all, page.Lane{Name: t.Name + suffix, Colour: i, Spans: t.spans, Bold: slices.ContainsFunc(t.spans, isInstant)})
			if t.Name == model.Unknown {
				all[i].Colour = page.Grey
			}
			continue
		}
		last := &all[mostLanes-1]
		last.Name, last.Spans = fmt.Sprint(len(tallies)-mostLanes+1, " others", suffix), append(last.Spans, t.spans...)
	}
	return all
}

func isInstant(s page.Span) bool { return s.End == s.Start }

func bold(colour int, lanes []page.Lane) []page.Lane {
	for i := range lanes {
		lanes[i].Colour, lanes[i].Bold = colour, true
	}
	return lanes
}

func (r *Run) healthLanes() []page.Lane {
	health := lanes(r.Health, "")
	for i, lane := range health {
		health[i].Colour = map[string]int{"ok": page.Green, kindDrift: page.Amber, kindFault: page.Red}[lane.Name]
		health[i].Bold = lane.Bold || lane.Name != "ok"
	}
	gaps := page.Lane{Name: "gaps", Colour: page.Ink, Bold: true}
	for _, t := range r.Gaps {
		gaps.Spans = append(gaps.Spans, t.spans...)
	}
	faults := slices.Concat(lanes(r.LeadOff, " off"), lanes(r.Flat, " flat"), lanes(r.Clipped, " clipped"))
	return slices.Concat(health, bold(page.Red, faults), []page.Lane{gaps})
}

// levelChart draws each level's mean and, on a linear axis, its deviation.
func (r *Run) levelChart(title string, y page.Axis, levels ...*level) page.Chart {
	g, chart := &r.grid, page.Chart{Title: title, Y: y}
	for number, l := range levels {
		if l == nil {
			continue
		}
		band := page.Series{Style: page.Band, Colour: number}
		for i := range g.used() {
			mean, deviation := l.at(i)
			band.X, band.Y, band.Error = append(band.X, g.edge(i)+g.width/2), append(band.Y, mean), append(band.Error, deviation)
		}
		if !y.Log {
			chart.Series = append(chart.Series, band)
		}
		line := page.Series{X: band.X, Y: band.Y, Colour: number}
		if len(levels) > 1 {
			line.Name = fmt.Sprint("layer ", number+1)
		}
		chart.Series = append(chart.Series, line)
	}
	return chart
}

func (r *Run) table(name string, tallies []Tally) page.Table {
	table := page.Table{Head: []string{name, "Times", "Seconds", "Share, %"}}
	for _, t := range tallies {
		if t.Seconds == 0 {
			table.Add(t.Name, fmt.Sprint(t.Times), "", "")
			continue
		}
		within := 0.0 // a scorer's labels may reach past the recording
		for _, s := range t.spans {
			within += max(0, min(s.End, r.end)-max(s.Start, r.grid.origin))
		}
		table.Add(t.Name, fmt.Sprint(t.Times), fmt.Sprintf("%.2f", t.Seconds), r.share(within))
	}
	return table
}

func (r *Run) share(seconds float64) string {
	return fmt.Sprintf("%.1f", 100*seconds/(r.end-r.grid.origin))
}

// healthTable also accounts for the time that a sliding model did not judge.
func (r *Run) healthTable() page.Table {
	table, judged := r.table("Health", r.Health), 0.0
	for _, t := range r.Health {
		judged += t.Seconds
	}
	if rest := r.end - r.grid.origin - judged; judged > 0 && rest > instant {
		table.Add("no decision", "", fmt.Sprintf("%.2f", rest), r.share(rest))
	}
	return table
}

// answerTable counts the classes that a locked model gave for each text of marker.
func (r *Run) answerTable() page.Table {
	answers := slices.DeleteFunc(ofKind(r.Events, kindDecision), isValue)
	classes := names(tally(answers, kindDecision))
	table := page.Table{Caption: "Decisions by marker", Head: append([]string{"Marker"}, classes...)}
	var markers []string
	counts := map[string]map[string]int{}
	for _, e := range answers {
		if counts[e.Marker] == nil {
			markers, counts[e.Marker] = append(markers, e.Marker), map[string]int{}
		}
		counts[e.Marker][e.Text]++
	}
	for _, marker := range markers {
		row := []string{marker}
		for _, class := range classes {
			row = append(row, fmt.Sprint(counts[marker][class]))
		}
		table.Add(row...)
	}
	return table
}

func (r *Run) eventTable(caption string, events []Event) page.Table {
	table := page.Table{Caption: fmt.Sprintf("%s (%d)", caption, len(events)), Head: []string{"At", "Clock", "Seconds", "Event"}, Prose: true}
	for _, e := range events {
		var clock, length string
		if !e.Time.IsZero() {
			clock = e.Time.Format(time.TimeOnly)
		}
		if e.Seconds > 0 {
			length = fmt.Sprintf("%.6g", e.Seconds)
		}
		what := e.Kind + ": " + cmp.Or(e.Text, "none")
		if e.Marker != "" {
			what += ", for " + e.Marker
		}
		table.Add(console.Clock(e.Start), clock, length, what)
		table.Rows[len(table.Rows)-1][0].Span = &page.Span{Start: e.Start, End: e.end()}
	}
	return table
}
