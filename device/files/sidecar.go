package files

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// Relabel replaces a recording's labels with those of a BIDS events table, an EDF
// file of annotations, or a CHB-MIT summary. Such a file is the later word on the
// recording, and often repeats its markers under better names.
func Relabel(signal *table.Signal, path string, opts Options) error {
	format, err := table.Sniff(path)
	if err != nil {
		return err
	}
	var labels []dataset.Event
	switch {
	case format == table.EDF:
		labels, err = readHypnogram(path, signal.Info, opts)
	case strings.HasSuffix(path, summarySuffix):
		labels, err = readSummary(path, signal.Info.Name)
	default:
		labels, err = table.ReadEvents(path, opts)
	}
	if len(labels) > 0 {
		kept := slices.DeleteFunc(slices.Clone(signal.Annotations), dataset.Event.IsLabel)
		signal.Annotations = append(kept, labels...)
		dataset.SortByOnset(signal.Annotations)
	} else if err == nil {
		opts.Warnf("%s names no events for %s, which keeps its own labels", path, signal.Info.Name)
	}
	return err
}

// WouldLabel reports whether a table of events at path may be read as a recording's labels.
func WouldLabel(path, recording string) bool {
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

// findSidecar returns the path of a recording's labels, or "".
func findSidecar(path string) string {
	folder, stem := folderAndStem(path)
	night := strings.TrimSuffix(stem, "-PSG")
	if found := existing(folder, append(eventsNames(stem), night+"-Hypnogram.edf")...); found != "" {
		return found
	}
	if subject, _, found := strings.Cut(stem, "_"); found {
		if found := existing(folder, subject+summarySuffix, strings.TrimRight(subject, "abc")+summarySuffix); found != "" {
			return found
		}
	}
	if night == stem && existing(folder, "events.tsv") == "" {
		return ""
	}
	entries, _ := os.ReadDir(filepath.Clean(folder)) // an unlisted folder has no sidecars
	recordings := 0
	for _, entry := range entries {
		// Sleep-EDF puts the scorer's letter in place of the last character of the night.
		other, found := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".gz"), "-Hypnogram.edf")
		if found && len(other) == len(night) && len(night) > 6 && other[:len(other)-1] == night[:len(night)-1] {
			return filepath.Join(folder, entry.Name())
		}
		if !entry.IsDir() && entry.Name()[0] != '.' && !IsCompanion(filepath.Join(folder, entry.Name())) {
			recordings++
		}
	}
	if recordings > 1 {
		return ""
	}
	return existing(folder, "events.tsv")
}

// readHypnogram moves the annotations onto the recording's clock.
func readHypnogram(path string, recording device.Info, opts Options) ([]dataset.Event, error) {
	set, err := edfPaths{paths: []string{path}}.open()
	if err != nil {
		return nil, err
	}
	defer set.Close()
	// The file's own padding is no gap in the recording.
	labels, start := slices.DeleteFunc(set.annotations(), edf.IsMark), set.files[0].Start
	if start.IsZero() || recording.Start.IsZero() {
		return labels, nil
	}
	shift := start.Sub(recording.Start)
	if shift.Abs() > 24*time.Hour {
		opts.Warnf("%s and %s start on different days; taking them to start together", path, recording.Name)
		return labels, nil
	}
	for i := range labels {
		labels[i].Onset += shift.Seconds()
	}
	return labels, nil
}

const summarySuffix = "-summary.txt"

// readSummary labels a recording's seizures, and all the time between them, from
// the notes that CHB-MIT keeps for each patient.
func readSummary(path, recording string) ([]dataset.Event, error) {
	var labels []dataset.Event
	listed, inside, quietFrom, onset := false, false, 0.0, math.NaN()
	err := table.ReadRecords(path, '\t', func(cells []string) error {
		name, value, _ := strings.Cut(strings.ToLower(strings.Join(cells, " ")), ":")
		if value = strings.TrimSpace(value); name == "file name" {
			inside = strings.EqualFold(value, strings.TrimSuffix(filepath.Base(recording), ".gz"))
			listed = listed || inside
		}
		if !inside || !strings.HasPrefix(name, "seizure") {
			return nil
		}
		seconds, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value, "seconds")), 64)
		switch {
		case err != nil || !(math.Abs(seconds) < 1e12):
			return fmt.Errorf("%q is not a time in seconds", value)
		case strings.HasSuffix(name, "start time"):
			onset = seconds
		case !(onset >= quietFrom && seconds > onset):
			return errors.New("a seizure ends before it starts, or overlaps another")
		default:
			if onset > quietFrom {
				labels = append(labels, dataset.Event{Onset: quietFrom, Duration: onset - quietFrom, Text: "background"})
			}
			labels = append(labels, dataset.Event{Onset: onset, Duration: seconds - onset, Text: "seizure"})
			quietFrom = seconds
		}
		return nil
	})
	if !listed {
		return nil, err
	}
	return append(labels, dataset.Event{Onset: quietFrom, Text: "background"}), err
}
