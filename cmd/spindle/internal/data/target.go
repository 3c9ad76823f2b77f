package data

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// maxChanges bounds the spans of a signal that is the target: 64 MiB.
const maxChanges = 1 << 21

// checkTargets takes the place of listing the classes, in a regression.
func (l *loader) checkTargets(items []*item) error {
	for _, it := range items {
		if it.label != "" {
			if _, ok := targetValue(it.label); !ok {
				return fmt.Errorf("%s is given as %q, which is not a value of %s", it.paths[0], it.label, l.target)
			}
		} else if it.values == nil {
			for label := range it.ownLabels() {
				if _, ok := targetValue(label); !ok {
					return fmt.Errorf("%s: its %s holds %q, which is not a number", it.paths[0], l.target, label)
				}
			}
		}
	}
	return l.group(items)
}

func targetValue(label string) (float32, bool) {
	value, err := strconv.ParseFloat(label, 32)
	return float32(value), err == nil && value-value == 0
}

// readTargetSignal gives a span to each run of equal samples in the signal that is the target.
func (l *loader) readTargetSignal(ctx context.Context, it *item) error {
	opts := files.Options{Channels: []string{l.target}}
	file, err := files.Load(ctx, it.paths, opts)
	if err != nil {
		return err
	}
	rate := file.Signal.Info.Rate
	source, err := file.Signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	it.values = []dataset.Span{}
	return device.Play(ctx, source, func(b *device.Block) error {
		for i, value := range b.Samples {
			start, end := float64(b.Index+int64(i))/rate, float64(b.Index+int64(i)+1)/rate
			if last := len(it.values) - 1; last >= 0 && it.values[last].End == start && it.values[last].Value == value {
				it.values[last].End = end
			} else if len(it.values) == maxChanges {
				return fmt.Errorf("%s: %s changes more often than the limit of %d times", it.paths[0], l.target, maxChanges)
			} else if !math.IsNaN(float64(value)) {
				it.values = append(it.values, dataset.Span{Start: start, End: end, Value: value})
			}
		}
		return nil
	})
}

// openWithTarget reopens an EDF file without the signal that is the target, if it has that.
func (l *loader) openWithTarget(ctx context.Context, it *item, opts files.Options) (err error) {
	var names []string
	for _, signal := range it.file.Signals {
		names = append(names, signal.Name)
	}
	picks, err := table.Pick([]string{l.target}, names, len(names))
	if err != nil || len(picks) != 1 {
		if it.file.Sidecar == "" && l.labelFile == "" && it.label == "" {
			return fmt.Errorf("%s has no signal called %s, and no events file beside it", it.paths[0], l.target)
		}
		return nil
	}
	if used := it.file.Signal.Info.Names(); slices.Contains(used, names[picks[0]]) {
		opts.Channels = slices.DeleteFunc(used, func(name string) bool { return name == names[picks[0]] })
		if len(opts.Channels) == 0 {
			return fmt.Errorf("%s: %s cannot be both the target and the only channel", it.paths[0], l.target)
		}
		if it.file, err = files.Load(ctx, it.paths, opts); err != nil {
			return err
		}
	}
	return l.readTargetSignal(ctx, it)
}
