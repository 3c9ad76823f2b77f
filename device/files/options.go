package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device/table"
	"github.com/spindle-eeg/spindle/device/table/xlsx"
)

// Options supply what files do not say. The zero value is ready for use. An option
// always wins over a guess, and one that cannot apply is an error.
type Options struct {
	// Rate is the rate of a signal that states none.
	Rate float64
	// Channels picks channels by name, by number from 1, or by range, as "2-9".
	// A pair such as "Fp1-F7" that a file lacks is taken from its electrodes.
	Channels []string
	// Prefer picks these channels if Channels is empty and the file has them all.
	Prefer []string
	// PreferRate is the rate of a signal of which nothing else gives one.
	PreferRate float64
	// PreferTarget names the column to take of a file of events that has no labels.
	PreferTarget string
	// Reference names an electrode to keep beside the channels, as a pipeline.Spec does.
	Reference string
	// Rows settles what a table's rows are.
	Rows table.Rows
	// Model, if set, gives its channels, rate, columns, classes and target to
	// files that do not state them.
	Model *model.Model

	// Labels is a file of labels to use in place of any found beside the data.
	Labels string
	// LabelColumn names what holds the labels: a column of the table or of its
	// events file, or a signal. It may be a number from 1, "last" or "none".
	LabelColumn string
	// Target is like LabelColumn, but names a value to learn by regression.
	Target string

	// The next six are for LoadSet alone.

	// Class merges and renames labels, and drops those that it does not name.
	Class []Class
	// Background is the class of all signal that has no label.
	Background string
	// Epoch, unless zero, is the time around a marker that its label covers.
	// Otherwise a marker lasts until the next.
	Epoch dataset.Epoch
	// GroupBy keeps together in validation what has the same first capture in its
	// path or row id.
	GroupBy *regexp.Regexp
	// Unlabelled asks for every row and recording, and for no labels.
	Unlabelled bool
	// KeepUnlabelled keeps the recordings that have no labelled stretch, in which
	// every event detected is a false alarm.
	KeepUnlabelled bool

	// Warn is told of what seems wrong or was passed over, and Assume of what
	// LoadSet took the files to hold. Either may be nil.
	Warn, Assume func(string)
	// Progress is told how many of a file's bytes each pass has reached. It may be nil.
	Progress table.Progress
}

// A Class is made of one or more labels.
type Class struct {
	Name   string
	Labels []string
}

// Check reports options that are out of range, or at odds with each other.
func (o Options) Check() error {
	_, err := o.classOfLabels()
	switch {
	case !(o.Rate >= 0) || math.IsInf(o.Rate, 0):
		return errors.New("Options.Rate must be a positive number of hertz")
	case o.Epoch != dataset.Epoch{} && !(o.Epoch.Start < o.Epoch.End):
		return errors.New("Options.Epoch must end after it starts")
	case o.Target != "" && (o.Class != nil || o.Background != "" || o.LabelColumn != ""):
		return errors.New("Options.Target names a value to learn, so Options.Class, Options.Background and Options.LabelColumn do not apply")
	}
	return err
}

// classOfLabels maps each label that Class names to its class.
func (o Options) classOfLabels() (map[string]string, error) {
	classOf := map[string]string{}
	for _, class := range o.Class {
		for _, label := range class.Labels {
			if label = table.Label(label); class.Name == "" || label == "" {
				return nil, errors.New("Options.Class takes a name and its labels, as in rest=T0,T1")
			}
			if other, taken := classOf[label]; taken && other != class.Name {
				return nil, fmt.Errorf("Options.Class puts the label %q in both %q and %q", label, other, class.Name)
			}
			classOf[label] = class.Name
		}
	}
	return classOf, nil
}

// Warnf passes a formatted note to Warn.
func (o Options) Warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// spec is the model's pipeline, or else an empty one.
func (o Options) spec() *pipeline.Spec {
	if o.Model == nil || o.Model.Pipeline == nil {
		return new(pipeline.Spec)
	}
	return o.Model.Pipeline
}

// width is the number of inputs of a model that was fitted to a table, and otherwise 0.
func (o Options) width() int {
	if o.Model == nil || o.Model.Pipeline != nil {
		return 0
	}
	return o.Model.Width()
}

func (o Options) preferred() []string {
	if o.Prefer != nil {
		return o.Prefer
	}
	if o.width() > 0 {
		return o.Model.Columns
	}
	return o.spec().Names
}

// reference is the name of the reference electrode, or "".
func (o Options) reference() string {
	name := cmp.Or(o.Reference, o.spec().Reference)
	if name == pipeline.NoReference || name == pipeline.AverageReference {
		return ""
	}
	return name
}

// column is the column or signal that was named to give labels or values, or "".
func (o Options) column() string { return cmp.Or(o.LabelColumn, o.Target) }

func (o Options) forTables() table.Options {
	return table.Options{
		Rate: o.Rate, Channels: o.Channels, Rows: o.Rows, LabelColumn: o.LabelColumn, Target: o.Target,
		Prefer: o.preferred(), PreferRate: cmp.Or(o.PreferRate, o.spec().Rate), Width: o.width(), Workbook: xlsx.Text, Warn: o.Warn, Progress: o.Progress,
		KeepMissing: o.Model != nil && o.Model.Transform != nil && len(o.Model.Transform.Fill) > 0,
	}
}

// ChannelsFor lists what a pipeline takes from a file, for Options.Prefer: its
// channels and its reference. It is nil if the channels have no names.
func ChannelsFor(spec *pipeline.Spec) []string {
	if spec.Names == nil {
		return nil
	}
	return including(spec.Names, Options{Reference: spec.Reference}.reference())
}
