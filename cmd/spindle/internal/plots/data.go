package plots

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/inspect"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
)

// trainingFacts say what was trained, and on what.
func trainingFacts(set *dataset.Set, m *model.Model, r *train.Report) []page.Fact {
	var classes, groups []string
	for i, class := range r.Classes {
		classes = append(classes, fmt.Sprintf("%s (%d)", class, r.Counts[i]))
	}
	for _, s := range sources(set) {
		groups = append(groups, s.groups...)
	}
	facts := []page.Fact{
		{Name: "Classes", Value: strings.Join(classes, ", ")},
		{Name: "Target", Value: m.Target},
		{Name: "Subjects or groups", Value: abridge(slices.Compact(slices.Sorted(slices.Values(groups))))},
		{Name: "Columns", Value: abridge(m.Columns)},
	}
	if m.Pipeline != nil {
		facts = append(facts, signalFacts(m.Pipeline)...)
	}
	facts = append(facts,
		page.Fact{Name: "Left out", Value: scorecard.LeftOut(r.LeftOut)},
		page.Fact{Name: "Model", Value: fmt.Sprintf("%s; %d inputs and %d parameters", r.Recipe, m.Width(), r.Parameters)},
		page.Fact{Name: "Model ID", Value: m.ID()})
	return slices.DeleteFunc(facts, func(f page.Fact) bool { return f.Value == "" })
}

func signalFacts(p *pipeline.Spec) []page.Fact {
	length := func(frames int) string {
		if p.Rate == 0 {
			return console.Count(frames, "sample")
		}
		return fmt.Sprintf("%.4g s (%s)", float64(frames)/p.Rate, console.Count(frames, "sample"))
	}
	channels, window := console.Count(p.Channels, "channel"), length(p.Window)
	if p.Rate > 0 {
		channels += fmt.Sprintf(" at %.6g Hz", p.Rate)
	}
	if p.Names != nil {
		channels += ": " + strings.Join(p.Names, ", ")
	}
	if !p.Locked() {
		window += ", every " + length(p.Hop)
	}
	if p.Epoch != nil {
		window += fmt.Sprintf(", from %g to %g s after each marker", p.Epoch.Start, p.Epoch.End)
	}
	if p.Context > 0 {
		window += ", with " + console.Count(p.Context, "earlier window")
	}
	return []page.Fact{
		{Name: "Signal", Value: channels}, {Name: "Reference", Value: p.Reference},
		{Name: "Filters", Value: strings.Join(inspect.Filters(p), ", ")}, {Name: "Window", Value: window},
		{Name: "Flicker, Hz", Value: strings.Trim(fmt.Sprint(p.Flicker), "[]")},
	}
}

func abridge(names []string) string { return dataset.Abridge(names, 30) }

// A source is one file or run of the training data.
type source struct {
	name            string
	groups, classes []string
}

func sources(set *dataset.Set) (all []*source) {
	named, seen := map[string]*source{}, map[[2]string]bool{}
	of := func(name string) *source {
		if named[name] == nil {
			named[name] = &source{name: name}
			all = append(all, named[name])
		}
		return named[name]
	}
	addGroup := func(s *source, group string) {
		if key := [2]string{s.name, group}; group != "" && group != s.name && !seen[key] {
			seen[key], s.groups = true, append(s.groups, group)
		}
	}
	addClass := func(s *source, class int) {
		if class >= 0 && class < len(set.Classes) && !slices.Contains(s.classes, set.Classes[class]) {
			s.classes = append(s.classes, set.Classes[class])
		}
	}
	for _, r := range set.Recordings {
		s := of(r.Name)
		addGroup(s, r.Group)
		for _, take := range r.Takes {
			addGroup(s, take.Group)
		}
		for _, span := range r.Spans {
			addClass(s, span.Class)
		}
	}
	if t := set.Table; t != nil {
		classes := t.Y
		for _, part := range t.Parts {
			s := of(part.Name)
			for _, class := range classes[:min(part.Rows, len(classes))] {
				addClass(s, class)
			}
			classes = classes[min(part.Rows, len(classes)):]
		}
	}
	return all
}

func dataSection(set *dataset.Set) page.Section {
	table := page.Table{Head: []string{"File", "Subject or group", "Classes"}, Prose: true}
	for _, s := range sources(set) {
		table.Add(s.name, abridge(s.groups), abridge(s.classes))
	}
	return page.Section{Title: "Data", Tables: []page.Table{table}}
}
