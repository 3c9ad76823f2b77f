package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table"
)

func loadEDF(ctx context.Context, paths []string, opts Options, join bool) (*File, error) {
	if opts.Rows != "" && opts.Rows != table.Samples {
		return nil, fmt.Errorf("%s is a recording, so Options.Rows %s does not apply", paths[0], opts.Rows)
	}
	set, err := readEDF(ctx, paths, join, opts.Progress)
	if err != nil {
		return nil, err
	}
	for _, part := range set.files {
		for _, warning := range part.Warnings {
			opts.Warnf("%s: %s", part.Name, warning)
		}
	}
	first := set.files[0]
	file := &File{
		Paths: paths, File: table.File{Format: first.Format.String(), Seconds: first.Duration()}, Run: first.Run, Wearer: first.Wearer(),
		Ending: set.files[len(set.files)-1].Ending, Signals: first.Signals, edf: set,
	}
	picks, err := file.pickSignals(opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", paths[0], err)
	}
	if file.Signal, err = set.signal(picks); err != nil {
		return nil, err
	}
	for _, group := range first.Groups() {
		if group = slices.DeleteFunc(group, func(i int) bool { return slices.Contains(picks, i) }); len(group) == 0 {
			continue
		}
		other, err := set.signal(group)
		if err != nil {
			return nil, err
		}
		file.Others = append(file.Others, other)
	}
	if file.Signal.Events = slices.Clone(first.Annotations); set.joined != nil {
		file.Signal.Events = slices.Clone(set.joined.Annotations)
	}
	if first.Run == "" && len(picks) > 0 {
		err = checkAmplitude(ctx, file.Signal, opts)
	}
	return file, err
}

// signalNames names the given signals or, given nil, all.
func (f *File) signalNames(picks []int) (names []string) {
	for _, i := range picks {
		names = append(names, f.Signals[i].Name)
	}
	for i := 0; picks == nil && i < len(f.Signals); i++ {
		names = append(names, f.Signals[i].Name)
	}
	return names
}

// findSignal returns the index of the signal of a name or number, or -1.
func (f *File) findSignal(name string) int {
	if name == "last" {
		return len(f.Signals) - 1
	}
	if picks, _ := table.Pick([]string{name}, f.signalNames(nil), len(f.Signals)); name != "" && len(picks) == 1 {
		return picks[0]
	}
	return -1
}

// pickSignals returns the signals that the user asked for, or those that a model
// needs, or else the ones likeliest to be the EEG, and then the reference.
func (f *File) pickSignals(opts Options) (picks []int, err error) {
	if len(f.Signals) == 0 {
		return nil, nil
	}
	if len(opts.Channels) > 0 {
		if picks, err = table.Pick(opts.Channels, f.signalNames(nil), len(f.Signals)); err != nil {
			if picks = f.electrodes(opts.Channels); picks == nil {
				return nil, err
			}
			f.Channels = opts.Channels
		}
		if slices.Contains(picks, f.findSignal(opts.column())) {
			return nil, fmt.Errorf("%s cannot be both a channel and what is learnt from the channels", opts.column())
		}
	} else if picks = f.electrodes(opts.preferred()); picks == nil {
		picks = f.mainSignals(f.findSignal(opts.column()))
	}
	if reference := f.findSignal(opts.reference()); reference >= 0 && len(picks) > 0 && !slices.Contains(picks, reference) {
		if f.Channels == nil {
			f.Channels = f.signalNames(picks)
		}
		picks = append(picks, reference)
	}
	return picks, nil
}

// electrodes returns the signals that the channels can be made of, or nil.
func (f *File) electrodes(channels []string) (picks []int) {
	rows, _ := dataset.Derive(channels, f.signalNames(nil))
	for _, row := range rows {
		for _, i := range []int{row.Plus, row.Minus} {
			if i >= 0 && !slices.Contains(picks, i) {
				picks = append(picks, i)
			}
		}
	}
	return picks
}

// mainSignals guesses at the EEG, of which the signal of the labels is no part, and says what that leaves out.
func (f *File) mainSignals(labels int) []int {
	first := f.edf.files[0]
	header := first.Header
	if labels >= 0 {
		header.Signals = slices.Clone(header.Signals)
		header.Signals[labels].Kind, header.Signals[labels].Trigger = dataset.Trigger, true
	}
	picks := slices.DeleteFunc(header.Main(), func(i int) bool { return i == labels })
	var otherKind, otherRate []string
	for i, s := range header.Signals {
		switch {
		case slices.Contains(picks, i), i == labels, first.Triggers != nil && i == first.TriggerSignal:
		case s.Kind == dataset.EEG || len(picks) > 0 && s.Kind == f.Signals[picks[0]].Kind && s.Rate != f.Signals[picks[0]].Rate:
			otherRate = append(otherRate, s.Name)
		default:
			otherKind = append(otherKind, s.Name)
		}
	}
	if len(picks) > 0 && len(picks) < len(f.Signals) {
		why := "labelled as EEG"
		if !slices.ContainsFunc(picks, func(i int) bool { return f.Signals[i].Kind == dataset.EEG }) {
			why = "as no signal is labelled as EEG"
		}
		f.assume("channels: %s (%s)", someOf(f.signalNames(picks)), why)
	}
	if otherKind != nil {
		f.assume("left out: %s (not known as EEG)", someOf(otherKind))
	}
	if otherRate != nil {
		f.assume("left out: %s (at another rate)", someOf(otherRate))
	}
	return picks
}

// labelEDF takes labels from the signal that the options name, or else from a
// file beside the recording, or else from its annotations and triggers.
func (f *File) labelEDF(ctx context.Context, opts Options) (err error) {
	name := opts.column()
	if signal := f.findSignal(name); opts.Labels == "" && (signal >= 0 || name == "none") {
		var events []dataset.Event
		if signal >= 0 {
			events, err = f.edf.events(ctx, signal, opts.Target == "" && f.Signals[signal].Kind == dataset.Trigger)
		}
		f.replaceLabels(events, math.Inf(-1), math.Inf(1))
		return err
	}
	if err := f.relabel(ctx, opts); err != nil || f.relabelled {
		return err
	}
	if name != "" {
		return fmt.Errorf("%s has %w: none of its signals is called %s", f.Paths[0], ErrNoLabels, name)
	}
	if first := f.edf.files[0]; first.Triggers != nil {
		f.Signal.Events = append(f.Signal.Events, first.Triggers...)
		dataset.SortByOnset(f.Signal.Events)
		f.assume("markers: the signal %s", f.Signals[first.TriggerSignal].Name)
	}
	return nil
}

// events reads a signal of every file as markers, or as levels that last.
func (s *edfSet) events(ctx context.Context, signal int, markers bool) (all []dataset.Event, _ error) {
	for i := range s.files {
		err := s.read(ctx, i, func(part *edf.File) error {
			read := part.Levels
			if markers {
				read = part.Markers
			}
			events, err := read(signal)
			all = append(all, shifted(events, s.start(i))...)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.files[i].Name, err)
		}
	}
	return all, nil
}

// EEG strays from its middle by some tens of microvolts. These bounds, in
// microvolts, are far from that, and yet catch a unit that is out a thousandfold.
const (
	quietestEEG = 0.1
	loudestEEG  = 2000
)

// checkAmplitude warns if the EEG cannot be in the unit stated. It judges the
// first seconds in which there is any signal.
func checkAmplitude(ctx context.Context, signal *device.Signal, opts Options) error {
	const frames, mostBlocks = 512, 64
	if opts.Warn == nil {
		return nil
	}
	source, err := signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	channels := signal.Info.Channels
	block := device.NewBlock(len(channels), frames)
	var spread float64
	for i := 0; i < mostBlocks && spread == 0 && err == nil; i++ {
		if err = source.Read(ctx, block); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		spread = spreadOfEEG(block, channels)
	}
	switch name := signal.Info.Name; {
	case spread == 0, spread >= quietestEEG && spread <= loudestEEG:
	case channels[0].Unit == device.NoUnit:
		opts.Warnf("%s states no unit, and its signals vary by about %.3g, which no EEG does in microvolts", name, spread)
	default:
		opts.Warnf("%s: by its header its signals vary by about %s, which no EEG does, so the unit that it states is probably wrong", name, voltage(spread))
	}
	return nil
}

// spreadOfEEG is the spread of the median channel that may be EEG, or 0 if none varies.
func spreadOfEEG(block *device.Block, channels []device.Channel) float64 {
	const fewestFrames = 32
	var spreads []float64
	values := make([]float64, block.Frames)
	for c, channel := range channels {
		labelled := channel.Kind == dataset.EEG && (channel.Unit == "" || channel.Unit == device.NoUnit)
		unnamedVoltage := channel.Kind == "" && channel.Unit == ""
		for i := range values {
			values[i] = float64(block.Samples[i*len(channels)+c])
		}
		if spread := stats.Spread(values); spread > 0 && (labelled || unnamedVoltage) && block.Frames >= fewestFrames {
			spreads = append(spreads, spread)
		}
	}
	return stats.Median(spreads)
}

func voltage(microvolts float64) string {
	units := []string{"nV", "uV", "mV", "V"}
	i := min(max(int(math.Floor(math.Log10(microvolts)/3))+1, 0), len(units)-1)
	return fmt.Sprintf("%.3g %s", microvolts/math.Pow10(3*i-3), units[i])
}

// someOf lists the first few names.
func someOf(names []string) string { return dataset.Abridge(names, 8) }

// Export writes an EDF or BDF file again in the given format, with all its rates
// and units and, where they fit, its counts. Signals index f.Signals.
func (f *File) Export(ctx context.Context, w io.Writer, signals []int, format edf.Format) (header edf.Header, err error) {
	err = f.edf.read(ctx, 0, func(file *edf.File) error {
		if f.relabelled {
			file.Annotations, file.Triggers = shifted(slices.Clone(f.Signal.Events), -f.edf.start(0)), nil
		}
		header, err = file.Export(ctx, w, signals, format)
		return err
	})
	return header, err
}
