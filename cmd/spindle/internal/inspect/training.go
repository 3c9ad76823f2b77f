package inspect

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
)

// Training says what the options that label data make of a file.
type Training struct {
	Classes []Class `json:"classes,omitempty"`
	// Target is nil unless a value is to be learnt.
	Target *Target `json:"target,omitempty"`
	// Groups names the units of validation.
	Groups []string `json:"groups,omitempty"`
}

// A Class counts the stretches or rows of one class.
type Class struct {
	Label
	Seconds float64 `json:"seconds,omitempty"`
}

// A Target summarises the values of a regression.
type Target struct {
	Label
	Min float32 `json:"min"`
	Max float32 `json:"max"`
}

// describeTraining returns nil unless an option asks for more than a file's own
// labels. A recording lasts the given seconds.
func describeTraining(ctx context.Context, path string, seconds float64, opts files.Options) (*Training, error) {
	if opts.Class == nil && opts.Target == "" && opts.Background == "" && opts.Epoch == (dataset.Epoch{}) && opts.GroupBy == nil {
		return nil, nil
	}
	opts.Warn = nil // reading the file has given them
	set, err := files.LoadSet(ctx, []string{path}, opts)
	if err != nil {
		return nil, err
	}
	t := new(Training)
	for _, name := range set.Classes {
		t.Classes = append(t.Classes, Class{Label: Label{Name: name}})
	}
	if set.Target != "" {
		t.Target = &Target{Label{Name: set.Target}, math.MaxFloat32, -math.MaxFloat32}
	}
	for _, r := range set.Recordings {
		for _, span := range r.Spans {
			if span.End = min(span.End, seconds); span.Start < span.End || r.Precut {
				t.add(span)
			}
		}
		if opts.GroupBy != nil {
			t.Groups = append(t.Groups, r.GroupAt(0))
			for _, take := range r.Takes {
				t.Groups = append(t.Groups, take.Group)
			}
		}
	}
	for row := 0; set.Table != nil && row < set.Table.Rows(); row++ {
		span := dataset.Span{Class: set.Table.Y[row]}
		if t.Target != nil {
			span.Value = set.Table.Values[row]
		}
		t.add(span)
	}
	t.Groups = slices.Compact(slices.Sorted(slices.Values(t.Groups)))
	return t, nil
}

func (t *Training) add(span dataset.Span) {
	if v := t.Target; v != nil {
		v.Count, v.Min, v.Max = v.Count+1, min(v.Min, span.Value), max(v.Max, span.Value)
		return
	}
	t.Classes[span.Class].Count++
	t.Classes[span.Class].Seconds += span.End - span.Start
}

func (t *Training) print(w io.Writer) {
	if t == nil {
		return
	}
	var classes []string
	for _, class := range t.Classes {
		text := fmt.Sprintf("%s ×%d", class.Name, class.Count)
		if class.Seconds > 0 {
			text += fmt.Sprintf(" (%.6g s)", class.Seconds)
		}
		classes = append(classes, text)
	}
	if v := t.Target; v != nil {
		printField(w, "Target", "%s: %d values from %g to %g", v.Name, v.Count, v.Min, v.Max)
	} else {
		printList(w, "Classes", classes)
	}
	if t.Groups != nil {
		printList(w, "Grouped as", t.Groups)
	}
}
