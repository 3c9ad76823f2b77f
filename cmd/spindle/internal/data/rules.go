package data

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device/table"
)

// LabelFlags say how to label and group data. Commands that need labels embed them.
type LabelFlags struct {
	Class      []string `placeholder:"NAME=A,B" sep:"none" help:"Merge and rename labels into a class (repeatable). Labels not named are dropped."`
	GroupBy    string   `placeholder:"REGEX" help:"Keep together in validation what has the same first capture in its path or row id."`
	Epoch      string   `placeholder:"START,END" help:"Label this stretch around each marker, in seconds, rather than up to the next."`
	Labels     string   `placeholder:"FILE" help:"File of labels, if it is not found beside the data: events.tsv, a hypnogram, or one label a row."`
	Target     string   `placeholder:"NAME" help:"Learn a value rather than classes: a column of a table or an events file, or a signal."`
	Background string   `placeholder:"NAME" help:"The class of all signal that has no label."`
}

// Validate is called by the parser, so that a fault here is one of usage.
func (f LabelFlags) Validate() error {
	_, err := f.parse()
	return err
}

// rules are the LabelFlags, parsed.
type rules struct {
	// named lists the classes of --class in order, and classOf maps labels to them.
	named   []string
	classOf map[string]string
	groupBy *regexp.Regexp
	// epoch is nil unless given.
	epoch              *[2]float64
	labelFile          string
	target, background string
}

func (f LabelFlags) parse() (r rules, err error) {
	r = rules{classOf: map[string]string{}, labelFile: f.Labels, target: f.Target, background: table.Label(f.Background)}
	if f.Target != "" && (f.Class != nil || f.Background != "") {
		return r, errors.New("--target learns a value, so --class and --background do not apply")
	}
	for _, class := range f.Class {
		if err := r.addClass(class); err != nil {
			return r, err
		}
	}
	if f.GroupBy != "" {
		if r.groupBy, err = regexp.Compile(f.GroupBy); err != nil {
			return r, fmt.Errorf("--group-by: %w", err)
		}
	}
	if f.Epoch != "" {
		start, end, _ := strings.Cut(f.Epoch, ",")
		if r.epoch = &[2]float64{seconds(start), seconds(end)}; !(r.epoch[0] < r.epoch[1]) {
			return r, fmt.Errorf("--epoch %s: give a start and a later end in seconds, as in 0.5,3.5", f.Epoch)
		}
	}
	return r, nil
}

// addClass reads name=a,b. A name alone keeps the label of that name.
func (r *rules) addClass(flag string) error {
	name, list, found := strings.Cut(flag, "=")
	if name = strings.TrimSpace(name); !found {
		list = name
	}
	if !slices.Contains(r.named, name) {
		r.named = append(r.named, name)
	}
	for label := range strings.SplitSeq(list, ",") {
		label = table.Label(label)
		if name == "" || label == "" {
			return fmt.Errorf("--class %s: give a name and its labels, as in rest=T0,T1", flag)
		}
		if other, taken := r.classOf[label]; taken && other != name {
			return fmt.Errorf("--class puts the label %q in both %q and %q", label, other, name)
		}
		r.classOf[label] = name
	}
	return nil
}

// seconds reads "1.5" or "1500ms", and returns NaN for anything else.
func seconds(text string) float64 {
	text = strings.TrimSpace(text)
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.Seconds()
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(value, 0) {
		return value
	}
	return math.NaN()
}

// class returns the class of a label, or "" if it is dropped.
func (r *rules) class(label string) string {
	switch {
	case r.named != nil:
		return r.classOf[label]
	case label == "Sleep stage ?", label == "?": // not scored
		return ""
	}
	return label
}

// capture returns what --group-by finds in a path or id.
func (r *rules) capture(text string) (string, bool) {
	match := r.groupBy.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	// Of alternatives, the one that matched counts.
	for _, group := range match[1:] {
		if group != "" {
			return group, true
		}
	}
	return match[0], len(match) == 1
}
