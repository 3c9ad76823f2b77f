package bids

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/recorder"
	"github.com/spindle-eeg/spindle/device/table"
)

type sidecar struct {
	TaskName string
	// A recording does not say these three.
	EEGReference, PowerLineFrequency, SoftwareFilters string

	SamplingFrequency, RecordingDuration float64
	RecordingType                        string

	EEGChannelCount, EOGChannelCount, ECGChannelCount, EMGChannelCount, MiscChannelCount int
}

func (d *dataSet) add(ctx context.Context, file *files.File, opts Options) (Run, error) {
	source, err := originOf(ctx, file)
	if err != nil {
		return Run{}, err
	}
	signal, err := trim(ctx, file.Signal)
	if err != nil {
		return Run{}, err
	}
	earlier, known := d.runs[source.id]
	stem := earlier.stem
	if !known {
		stem = d.newStem(file.Wearer, signal.Info.Start)
	}
	run := Run{Files: file.Paths, Path: stem + "_eeg.bdf", Written: !known || opts.Force}
	if run.Written {
		if file.Wearer == "" {
			opts.Warnf("%s has no wearer's code, so it goes under sub-%s with any others", file.Paths[0], files.UnknownSubject)
		} else if subject, _, _ := strings.Cut(filepath.Base(stem), "_"); subject != "sub-"+strings.TrimPrefix(file.Wearer, "sub-") {
			opts.Warnf("%s: the wearer %q is %s in the data set", file.Paths[0], file.Wearer, subject)
		}
		signal.Events = slices.Insert(signal.Events, 0, source.annotation())
		if file.Ending.Cut() {
			signal.Events = slices.Insert(signal.Events, 1, dataset.Event{Text: dataset.OwnPrefix + "cut"})
		}
		if err = d.prepare(stem); err == nil {
			err = writeRun(ctx, stem, signal, opts)
		}
		if err != nil {
			return Run{}, err
		}
		d.runs[source.id] = storedRun{stem, source}
	} else if source.bytes > earlier.bytes {
		opts.Warnf("%s has grown since it became %s; Options.Force writes it and its events again", file.Paths[0], run.Path)
	}
	return run, d.list(stem, signal.Info.Start)
}

// trim starts a signal where its recording did, which may be hours into the run.
// It drops whole seconds, so that the usual windows fall on the same samples.
func trim(ctx context.Context, whole *device.Signal) (*device.Signal, error) {
	source, err := whole.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	first := device.NewBlock(len(whole.Info.Channels), 1)
	if err := source.Read(ctx, first); errors.Is(err, io.EOF) {
		return nil, errors.New("it holds no samples")
	} else if err != nil {
		return nil, err
	}
	frames := first.Index - first.Index%int64(max(1, math.Round(whole.Info.Rate)))
	seconds := float64(frames) / whole.Info.Rate
	trimmed := &device.Signal{Info: whole.Info, Events: slices.Clone(whole.Events)}
	trimmed.Info.Start = recorder.ReadClock(whole).At(seconds)
	for i := range trimmed.Events {
		trimmed.Events[i].Onset -= seconds
	}
	trimmed.Open = func() (device.Source, error) {
		source, err := whole.Open()
		return trimmedSource{source, trimmed.Info, frames}, err
	}
	return trimmed, nil
}

type trimmedSource struct {
	device.Source
	info   device.Info
	frames int64
}

func (s trimmedSource) Info() device.Info { return s.info }

func (s trimmedSource) Read(ctx context.Context, b *device.Block) error {
	err := s.Source.Read(ctx, b)
	b.Index -= s.frames
	b.Lost = min(b.Lost, b.Index)
	return err
}

// writeRun describes the BDF file as it was written, and only then gives it its name.
func writeRun(ctx context.Context, stem string, signal *device.Signal, opts Options) error {
	return atomicfile.WriteFile(stem+"_eeg.bdf", func(w *os.File) error {
		header, err := edf.Write(ctx, w, signal.Open, signal.Events, edf.BDF)
		if err != nil {
			return err
		}
		for _, s := range header.Signals {
			if s.Clipped {
				opts.Warnf("%s_eeg.bdf: the wild values of %q are stored as %g or %g", stem, s.Name, s.Scale.Min, s.Scale.Max)
			}
		}
		if header.Discontinuous {
			opts.Warnf("%s_eeg.bdf is mostly gaps, so it is discontinuous, which MNE does not heed", stem)
		}
		written, err := edf.Open(w.Name())
		if err != nil {
			return err
		}
		defer written.Close()
		channels, err := describeChannels(ctx, w, written, signal.Info)
		if err != nil {
			return err
		}
		return errors.Join(
			writeJSON(stem+"_eeg.json", newSidecar(written, signal.Info)),
			writeText(stem+"_channels.tsv", channels),
			writeEvents(stem+"_events.tsv", written.Annotations))
	})
}

func kindOf(c device.Channel) dataset.Kind { return cmp.Or(c.Kind, dataset.EEG) }

func newSidecar(file *edf.File, info device.Info) sidecar {
	counts := map[dataset.Kind]int{}
	for _, c := range info.Channels {
		counts[kindOf(c)]++
	}
	s := sidecar{
		TaskName: task, EEGReference: missing, PowerLineFrequency: missing, SoftwareFilters: missing,
		SamplingFrequency: info.Rate, RecordingDuration: file.Duration(), RecordingType: "continuous",
		EEGChannelCount: counts[dataset.EEG], EOGChannelCount: counts[dataset.EOG], ECGChannelCount: counts[dataset.ECG],
		EMGChannelCount: counts[dataset.EMG], MiscChannelCount: counts[dataset.Other],
	}
	if file.Discontinuous {
		s.RecordingType = "discontinuous"
	}
	return s
}

// describeChannels calls a channel bad if its electrode was off for most of the run.
func describeChannels(ctx context.Context, raw io.ReaderAt, file *edf.File, info device.Info) (string, error) {
	off, err := sharesOff(ctx, file)
	if err != nil {
		return "", err
	}
	// Other readers know a channel by the header's label, which may be short of its name.
	const labelsOffset, labelWidth = 256, 16
	labels := make([]byte, labelWidth*len(info.Channels))
	if _, err := raw.ReadAt(labels, labelsOffset); err != nil {
		return "", err
	}
	text := "name\ttype\tunits\tstatus\tstatus_description\n"
	for c, channel := range info.Channels {
		status, why := "good", missing
		if off[c] > 0 {
			why = fmt.Sprintf("electrode off for %.3g %% of the run", 100*off[c])
		}
		if off[c] > 0.5 {
			status = "bad"
		}
		label := strings.TrimSpace(string(labels[c*labelWidth:][:labelWidth]))
		text += strings.Join([]string{label, string(kindOf(channel)), cmp.Or(file.Signals[c].Unit, missing), status, why}, "\t") + "\n"
	}
	return text, nil
}

// sharesOff gives the part of the frames for which each signal's electrode was off.
func sharesOff(ctx context.Context, file *edf.File) ([]float64, error) {
	source, err := file.Source(file.Groups()[0])
	if err != nil {
		return nil, err
	}
	shares, frames := make([]float64, len(file.Signals)), 0.0
	err = device.Play(ctx, source, func(b *device.Block) error {
		frames += float64(b.Frames)
		for c := range shares {
			shares[c] += float64(b.LeadOff >> c & 1 * uint64(b.Frames))
		}
		return nil
	})
	for c := range shares {
		shares[c] /= frames
	}
	return shares, err
}

// writeEvents lists the gaps too, since mne-bids takes this table in place of the annotations.
func writeEvents(path string, annotations []dataset.Event) error {
	events := slices.DeleteFunc(annotations, func(e dataset.Event) bool { return !e.IsLabel() && !e.IsBad() })
	if len(events) > 0 {
		return atomicfile.Write(path, func(w io.Writer) error { return table.WriteEvents(w, events) })
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
