package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// A Recording describes a file of signals. Where it has no rate, times count frames.
type Recording struct {
	Kind   string    `json:"kind"`
	Files  []string  `json:"files"`
	Format string    `json:"format"`
	Start  time.Time `json:"start,omitzero"`
	Wearer string    `json:"wearer,omitempty"`
	// Rate and Seconds are those of the channels that are used. Seconds includes the gaps.
	Rate        float64         `json:"rate"`
	Seconds     float64         `json:"seconds"`
	Channels    []Channel       `json:"channels"`
	Gaps        []Gap           `json:"gaps"`
	Labels      []Label         `json:"labels"`
	LabelFile   string          `json:"label_file,omitempty"`
	Annotations []dataset.Event `json:"annotations"`
	Assumed     []string        `json:"assumed"`
	Training    *Training       `json:"training,omitempty"`
}

// A Gap is a run of missing frames.
type Gap struct {
	Onset    float64 `json:"onset"`
	Duration float64 `json:"duration"`
	Samples  int64   `json:"samples"`
	Cause    string  `json:"cause"`
}

func describeRecording(ctx context.Context, file *files.File, opts files.Options) (*Recording, error) {
	signal, err := file.Derived()
	if err != nil {
		return nil, err
	}
	r := &Recording{
		Kind: "recording", Files: file.Paths, Format: file.Format, Start: signal.Info.Start, Rate: signal.Info.Rate,
		Channels: []Channel{}, Gaps: []Gap{}, LabelFile: file.Sidecar, Annotations: append([]dataset.Event{}, signal.Events...),
		Wearer: file.Wearer, Assumed: assumed(file),
	}
	counts := map[string]int{}
	for _, a := range signal.Events {
		if a.IsLabel() {
			counts[a.Text]++
		}
	}
	r.Labels = listLabels(counts)
	signals := []*device.Signal{signal}
	if len(opts.Channels) == 0 {
		signals = append(signals, file.Others...)
	}
	for i, signal := range signals {
		if len(signal.Info.Channels) == 0 {
			continue
		}
		if err := r.read(ctx, signal, i == 0, i == 0 && file.Unsure == nil); err != nil {
			return nil, err
		}
	}
	if len(opts.Channels) == 0 {
		r.sortAsInHeader(file)
	}
	if err := file.Playable(); err != nil && len(signal.Info.Channels) > 0 {
		opts.Warnf("%v", err)
	}
	return r, nil
}

// read adds a signal's channels and, if it is the main one, its length and gaps.
func (r *Recording) read(ctx context.Context, signal *device.Signal, main, used bool) error {
	source, err := signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	m, rate, end := newMeter(signal.Info), cmp.Or(signal.Info.Rate, 1), int64(0)
	err = device.Play(ctx, source, func(b *device.Block) error {
		if (b.Lost > 0 || b.Break) && main && len(r.Gaps) < table.MaxEvents {
			r.Gaps = append(r.Gaps, Gap{float64(end) / rate, float64(b.Lost) / rate, b.Lost, b.Cause})
		}
		m.add(b)
		end = b.End()
		return nil
	})
	if main && r.Rate > 0 {
		r.Seconds = float64(end) / rate
	}
	r.Channels = append(r.Channels, m.channels(used)...)
	return err
}

// sortAsInHeader gives the channels the order that an EDF header has.
func (r *Recording) sortAsInHeader(file *files.File) {
	places := map[string]int{}
	for i, signal := range file.Signals {
		places[signal.Name] = i
	}
	slices.SortStableFunc(r.Channels, func(a, b Channel) int { return cmp.Compare(places[a.Name], places[b.Name]) })
}

// Print implements Report.
func (r *Recording) Print(w io.Writer) {
	printList(w, "File", r.Files)
	printField(w, "Format", "%s", r.Format)
	if !r.Start.IsZero() {
		printField(w, "Start", "%s", r.Start.Format(time.DateTime))
	}
	if r.Wearer != "" {
		printField(w, "Wearer", "%s", r.Wearer)
	}
	if r.Rate > 0 {
		printField(w, "Length", "%s at %g Hz", r.span(r.Seconds), r.Rate)
	}
	if r.Training == nil || r.Training.Target == nil {
		printLabels(w, r.Labels)
	}
	if r.LabelFile != "" {
		printField(w, "Labels from", "%s", r.LabelFile)
	}
	r.Training.print(w)
	var gaps []string
	for _, gap := range r.Gaps {
		what := "a break"
		if gap.Samples > 0 {
			what = fmt.Sprint(gap.Samples, " lost")
		}
		gaps = append(gaps, fmt.Sprintf("%s at %s (%s)", what, r.span(gap.Onset), gap.Cause))
	}
	printList(w, "Gaps", gaps)
	printAssumed(w, r.Assumed)
	if len(r.Channels) > 0 {
		fmt.Fprintln(w, "\nChannel\tRate\tUnit\tSamples\tMin\tMax\tMean\tQuality")
	}
	for _, c := range r.Channels {
		rate := "?"
		if c.Rate > 0 {
			rate = fmt.Sprintf("%.7g", c.Rate)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%.7g\t%.7g\t%.6g\t%s\n",
			console.Text(c.Name), rate, console.Text(c.Unit), c.Samples, c.Min, c.Max, c.Mean, console.Text(c.remarks()))
	}
	r.printAnnotations(w)
}

func (r *Recording) printAnnotations(w io.Writer) {
	if len(r.Annotations) > 0 {
		fmt.Fprintln(w, "\nOnset\tDuration\tAnnotation")
	}
	for _, a := range r.Annotations[:min(len(r.Annotations), listed)] {
		fmt.Fprintf(w, "%.3f\t%.3f\t%s\n", a.Onset, a.Duration, console.Text(a.Text))
	}
	if more := len(r.Annotations) - listed; more > 0 {
		fmt.Fprintf(w, "and %d more, which --json lists\n", more)
	}
}

func (r *Recording) span(seconds float64) string {
	if r.Rate == 0 {
		return fmt.Sprintf("row %.0f", seconds+1)
	}
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", seconds), "0"), ".") + " s"
}
