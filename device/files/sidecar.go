package files

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table"
)

// relabel replaces a recording's labels with those of the file that the options
// name, or of one beside it. Such a file is the later word on the recording, and
// often repeats its markers under better names. Each file of a run may have its
// own, whose times count from that file's start.
func (f *File) relabel(ctx context.Context, opts Options) error {
	if opts.Labels != "" {
		return f.relabelFrom(ctx, opts.Labels, -1, opts)
	}
	if f.Run == "" || f.edf.joined == nil {
		return f.relabelFrom(ctx, findSidecar(f.Paths), -1, opts)
	}
	err := f.relabelFrom(ctx, sharedSidecar(f.Paths), -1, opts)
	for i := 0; i < len(f.edf.files) && err == nil; i++ {
		err = f.relabelFrom(ctx, ownSidecar(f.edf.files[i].Name), i, opts)
	}
	return err
}

// relabelFrom takes the labels of one part of a run from a file or, given the part -1, all.
// Without a path it does nothing.
func (f *File) relabelFrom(ctx context.Context, path string, part int, opts Options) error {
	if path == "" {
		return nil
	}
	labels, err := f.readEvents(ctx, path, opts)
	if err != nil {
		return err
	}
	if len(labels) == 0 && opts.Background == "" && opts.column() == "" {
		opts.Warnf("%s names no events for %s, which keeps its own labels", path, f.Signal.Info.Name)
		return nil
	}
	from, to := math.Inf(-1), math.Inf(1)
	if part >= 0 {
		from, labels = f.edf.start(part), shifted(labels, f.edf.start(part))
		if part+1 < len(f.edf.files) {
			to = f.edf.start(part + 1)
		}
		// The labels beside a run's first file may be those of the whole run.
		if slices.ContainsFunc(labels, func(e dataset.Event) bool { return e.Onset >= to }) {
			to = math.Inf(1)
		}
	}
	f.replaceLabels(labels, from, to)
	f.markBad(opts)
	f.Sidecar = cmp.Or(f.Sidecar, path)
	return nil
}

// replaceLabels puts labels in the place of those that begin between two times.
func (f *File) replaceLabels(labels []dataset.Event, from, to float64) {
	kept := slices.DeleteFunc(f.Signal.Events, func(e dataset.Event) bool { return e.IsLabel() && e.Onset >= from && e.Onset < to })
	f.Signal.Events, f.relabelled = append(kept, labels...), true
	dataset.SortByOnset(f.Signal.Events)
}

// shifted moves events in place.
func shifted(events []dataset.Event, seconds float64) []dataset.Event {
	for i := range events {
		events[i].Onset += seconds
	}
	return events
}

// mostLate is the share of its labels that may lie past a recording's end unremarked.
// Stages of 20 s that are read as 30 s put a third there.
const mostLate = 0.3

// readEvents reads a text file of labels, or an EDF file of annotations.
func (f *File) readEvents(ctx context.Context, path string, opts Options) ([]dataset.Event, error) {
	format, err := table.Sniff(path)
	switch {
	case err != nil:
		return nil, err
	case format == table.EDF && opts.column() != "":
		return nil, fmt.Errorf("the labels are in %s, which has no column called %s", path, opts.column())
	case format == table.EDF:
		return readHypnogram(ctx, path, f.Signal.Info, opts)
	}
	events, assumed, err := table.ReadEvents(ctx, path, f.Signal.Info, opts.forTables())
	if opts.Model != nil {
		opts.PreferTarget = opts.Model.Target
	}
	if err == nil && len(events) == 0 && opts.column() == "" && opts.PreferTarget != "" {
		// Its only column may be the target's, whose rows are still the markers.
		opts.Target = opts.PreferTarget
		events, assumed, _ = table.ReadEvents(ctx, path, f.Signal.Info, opts.forTables()) // if it has none, there are no events
	}
	if len(events) > 0 {
		f.Assumed = slices.DeleteFunc(f.Assumed, func(line string) bool { return strings.HasPrefix(line, "labels:") })
	}
	// A program that writes a table and its markers apart times both by one clock.
	if len(events) > 0 && f.Origin > f.Seconds && events[0].Onset > max(f.Seconds, f.Origin-f.Seconds) {
		events, assumed = shifted(events, -f.Origin), assumed+", on the table's own clock"
	}
	f.assume("labels: in a file of events, %s", assumed)
	if late := stats.Share(events, func(e dataset.Event) bool { return e.Onset > f.Seconds }); late > mostLate && f.Run == "" && f.Signal.Info.Rate > 0 {
		opts.Warnf("%s: %.0f%% of its events begin after the recording's %.6g s; check the unit of its times, or the length of its stages", path, 100*late, f.Seconds)
	}
	return events, err
}

// WouldLabel reports whether a table of events at path may be read as a recording's labels.
func WouldLabel(path, recording string) bool {
	// Any file of a run takes the labels that are named after it.
	if part, found := strings.CutSuffix(path, "_events.tsv"); found && existing("", part+".bdf") != "" {
		return true
	}
	folder, stem := folderAndStem(recording)
	here, err := os.Stat(filepath.Dir(path))
	there, otherErr := os.Stat(filepath.Clean(folder))
	return err == nil && otherErr == nil && os.SameFile(here, there) &&
		slices.Contains(append(eventsNames(stem), "events.tsv"), filepath.Base(path))
}

func folderAndStem(path string) (folder, stem string) {
	folder, name := filepath.Split(strings.TrimSuffix(path, ".gz"))
	return folder, strings.TrimSuffix(name, filepath.Ext(name))
}

func eventsNames(stem string) []string {
	bids := strings.TrimSuffix(strings.TrimSuffix(stem, "_eeg"), "_ieeg")
	return []string{bids + "_events.tsv", stem + "_events.tsv", stem + ".events.tsv", stem + "_events.csv"}
}

// findSidecar returns the path of the labels of the recording that some files make up, or "".
func findSidecar(paths []string) string { return cmp.Or(ownSidecar(paths[0]), sharedSidecar(paths)) }

// ownSidecar returns the labels that are named after a file, or "".
func ownSidecar(path string) string {
	folder, stem := folderAndStem(path)
	night := strings.TrimSuffix(stem, "-PSG")
	export, _, _ := strings.Cut(stem, ".md") // Emotiv lists the kinds of data after the name
	names := append(eventsNames(stem), night+"-Hypnogram.edf", stem+".csv_bi", stem+".tse_bi", export+"_intervalMarker.csv")
	if subject, _, found := strings.Cut(stem, "_"); found {
		names = append(names, subject+summarySuffix, strings.TrimRight(subject, "abc")+summarySuffix)
	}
	if found := existing(folder, names...); found != "" || night == stem {
		return found
	}
	entries, _ := os.ReadDir(filepath.Clean(folder)) // an unlisted folder has no sidecars
	for _, entry := range entries {
		// Sleep-EDF puts the scorer's letter in place of the last character of the night.
		other, found := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".gz"), "-Hypnogram.edf")
		if found && len(other) == len(night) && len(night) > 6 && other[:len(other)-1] == night[:len(night)-1] {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

// sharedSidecar returns a folder's events.tsv, if the folder holds no recording but these files.
func sharedSidecar(paths []string) string {
	folder := filepath.Dir(paths[0])
	found := existing(folder, "events.tsv")
	if found == "" {
		return ""
	}
	entries, _ := os.ReadDir(folder) // an unlisted folder has no sidecars
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return e.IsDir() || e.Name()[0] == '.' || IsCompanion(filepath.Join(folder, e.Name()))
	})
	if len(entries) > len(paths) {
		return ""
	}
	return found
}

// readHypnogram moves the annotations onto the recording's clock.
func readHypnogram(ctx context.Context, path string, recording device.Info, opts Options) ([]dataset.Event, error) {
	file, err := parseEDF(&lazyFile{path: path, ctx: ctx})
	if err != nil {
		return nil, err
	}
	// The file's own padding is no gap in the recording.
	labels := slices.DeleteFunc(slices.Concat(file.Annotations, file.Triggers), edf.IsMark)
	if file.Start.IsZero() || recording.Start.IsZero() {
		return labels, nil
	}
	shift := file.Start.Sub(recording.Start)
	if shift.Abs() > 24*time.Hour {
		opts.Warnf("%s and %s start on different days; taking them to start together", path, recording.Name)
		return labels, nil
	}
	return shifted(labels, shift.Seconds()), nil
}

const summarySuffix = "-summary.txt"
