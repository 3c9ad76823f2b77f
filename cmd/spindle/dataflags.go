package main

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// readFlags say how to read files.
type readFlags struct {
	Rate        float64  `placeholder:"HZ" help:"Sample rate of files that state none and, in training, of the model."`
	Channels    []string `placeholder:"A,B" help:"Channels to use: names, pairs such as Fp1-F7, or column numbers such as 2-9."`
	Rows        string   `placeholder:"KIND" enum:",samples,windows,features" default:"" help:"What a table's rows are, where its content misleads: samples, windows or features."`
	LabelColumn string   `placeholder:"NAME" help:"Column or signal that holds the labels: a name, a number, last or none."`
	// Reference is set by the commands that have that flag, so that its electrode is read too.
	Reference string `kong:"-"`
}

// Validate is called by the parser, so that a fault here is one of usage.
func (f readFlags) Validate() error { return f.options().Check() }

func (f readFlags) options() files.Options {
	return files.Options{Rate: f.Rate, Channels: f.Channels, Rows: table.Rows(f.Rows), LabelColumn: f.LabelColumn, Reference: f.Reference}
}

// labelFlags say how to label and group data.
type labelFlags struct {
	Class      []string `placeholder:"NAME=A,B" sep:"none" help:"Merge and rename labels into a class (repeatable). Labels not named are dropped."`
	GroupBy    string   `placeholder:"REGEX" help:"Keep together in validation what has the same first capture in its path or row id."`
	Epoch      string   `placeholder:"START,END" help:"Label this stretch around each marker, in seconds, rather than up to the next."`
	Labels     string   `placeholder:"FILE" help:"File of labels, if it is not found beside the data: events.tsv, a hypnogram, or one label a row."`
	Target     string   `placeholder:"NAME" help:"Learn a value rather than classes: a column of a table or an events file, or a signal."`
	Background string   `placeholder:"NAME" help:"The class of all signal that has no label."`
}

// dataFlags are those of a command that reads labelled data.
type dataFlags struct {
	Reading readFlags  `embed:"" group:"Data"`
	Labels  labelFlags `embed:"" group:"Data"`

	keepUnlabelled bool
}

// Validate is called by the parser.
func (d *dataFlags) Validate() error {
	_, err := d.fileOptions()
	return err
}

func (d *dataFlags) fileOptions() (opts files.Options, err error) {
	f, opts := d.Labels, d.Reading.options()
	opts.Labels, opts.Target, opts.Background = f.Labels, f.Target, f.Background
	for _, class := range f.Class {
		// A name alone keeps the label of that name.
		name, labels, found := strings.Cut(class, "=")
		if !found {
			labels = name
		}
		opts.Class = append(opts.Class, files.Class{Name: strings.TrimSpace(name), Labels: strings.Split(labels, ",")})
	}
	if f.GroupBy != "" {
		if opts.GroupBy, err = regexp.Compile(f.GroupBy); err != nil {
			return opts, fmt.Errorf("--group-by: %w", err)
		}
	}
	if f.Epoch != "" {
		start, end, _ := strings.Cut(f.Epoch, ",")
		if opts.Epoch = (dataset.Epoch{Start: parseSeconds(start), End: parseSeconds(end)}); !(opts.Epoch.Start < opts.Epoch.End) {
			return opts, fmt.Errorf("--epoch %s: give a start and a later end in seconds, as in 0.5,3.5", f.Epoch)
		}
	}
	return opts, opts.Check()
}

// parseSeconds reads "1.5" or "1500ms", and returns NaN for anything else.
func parseSeconds(text string) float64 {
	text = strings.TrimSpace(text)
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.Seconds()
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(value, 0) {
		return value
	}
	return math.NaN()
}
