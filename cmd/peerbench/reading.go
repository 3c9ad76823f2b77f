package main

import (
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

// The resting runs of the motor imagery set: 64 channels at 160 Hz, for a minute.
const (
	eyesOpen, eyesClosed = "eegmmidb/*/*R01.edf", "eegmmidb/*/*R02.edf"
	// Both programs train on each run up to trainedUntil seconds, and are scored
	// from there to scoredUntil.
	trainedUntil, scoredUntil = 40, 60
)

func (b *bench) edfDecisions() error {
	set := &dataset.Set{Classes: []string{"open", "closed"}}
	var paths []string
	var classes []int
	for class, pattern := range []string{eyesOpen, eyesClosed} {
		recordings, err := b.recordings(pattern, files.Options{}, class, trainedUntil)
		if err != nil {
			return err
		}
		for _, r := range recordings {
			set.Recordings, paths, classes = append(set.Recordings, r), append(paths, r.Name), append(classes, class)
		}
	}
	for _, c := range []struct {
		kind features.Kind
		work string
	}{
		{features.EEG, "A minute of 64-channel EDF to decisions, `eeg`"},
		{features.Bands, "The same, `bands` beside ten features a channel"},
	} {
		m, err := b.fitLinear(set, pipeline.Spec{Window: 320, Hop: 160, Band: []float64{1, 45}, Mains: []float64{60}}, c.kind)
		if err != nil {
			return err
		}
		var ours result
		if ours.Seconds, err = timeRuns(5, func() (err error) {
			ours.Score, err = b.decide(m, set)
			return err
		}); err != nil {
			return err
		}
		ours.Seconds /= float64(len(paths))
		peers, err := b.python(mainPeers, "recordings.decide", settings{
			"paths": paths, "classes": classes, "trained_until": trainedUntil, "scored_until": scoredUntil, "few": c.kind == features.Bands,
		})
		if err != nil {
			return err
		}
		if err := b.report.compare(contest{c.work, "accuracy", 4}, ours, peers["file"]); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) fitLinear(set *dataset.Set, spec pipeline.Spec, kind features.Kind) (*model.Model, error) {
	m, _, err := train.Fit(b.ctx, set, train.Options{
		Pipeline: spec, Recipe: train.Recipe{Model: train.LinearSVM, Features: kind, C: 1}, Folds: train.NoValidation,
	})
	return m, err
}

// decide takes every file to decisions, and returns the accuracy of the late ones.
func (b *bench) decide(m *model.Model, set *dataset.Set) (float64, error) {
	stream, err := m.NewStream(set.Recordings[0].Layout, model.Smoothing{})
	if err != nil {
		return 0, err
	}
	var right, scored float64
	for _, r := range set.Recordings {
		count := func(d *model.Decision) error { //nolint:unparam // Write takes a function that can fail.
			if d.Start >= trainedUntil && d.End <= scoredUntil {
				if scored++; d.Label == set.Classes[r.Spans[0].Class] {
					right++
				}
			}
			return nil
		}
		stream.Reset()
		if err := r.Play(b.ctx, func(chunk dataset.Chunk) error { return stream.Write(chunk, count) }); err != nil {
			return 0, err
		}
	}
	return 100 * right / scored, nil
}

func (b *bench) edfRead() error {
	paths, err := b.glob("eegmmidb/*/*.edf")
	if err != nil {
		return err
	}
	readAll := func(yield func(*device.Block) error) error {
		for _, path := range paths {
			if err := play(b.ctx, path, files.Options{}, yield); err != nil {
				return err
			}
		}
		return nil
	}
	var ours result
	var sizes meanSize
	if err := readAll(func(block *device.Block) error { sizes.add(block.Samples); return nil }); err != nil {
		return err
	}
	if ours.Seconds, err = timeRuns(7, func() error { return readAll(func(*device.Block) error { return nil }) }); err != nil {
		return err
	}
	ours.Seconds, ours.Score = ours.Seconds/float64(len(paths)), sizes.mean()
	peers, err := b.python(mainPeers, "recordings.read_edf", settings{"paths": paths})
	if err != nil {
		return err
	}
	return b.report.compare(contest{"Read a 64-channel EDF", "mean size", ours.Score / 1e5}, ours, peers["file"])
}

func (b *bench) csvRead() error {
	paths, err := b.glob("uci-seizure/*.csv")
	if err != nil {
		return err
	}
	var file *files.File
	var sizes meanSize
	seconds, err := timeRuns(7, func() (err error) {
		file, err = files.Load(b.ctx, paths[:1], files.Options{})
		return err
	})
	if err != nil {
		return err
	}
	sizes.add(file.Matrix.X)
	peers, err := b.python(mainPeers, "recordings.read_csv", settings{"path": paths[0]})
	if err != nil {
		return err
	}
	return b.report.compare(contest{"Read the seizure CSV, 11,500 × 178", "mean size", sizes.mean() / 1e5}, result{Seconds: seconds, Score: sizes.mean()}, peers["file"])
}

// A meanSize is the mean absolute value of samples, by which readers are compared.
type meanSize struct{ sum, count float64 }

func (m *meanSize) add(samples []float32) {
	for _, v := range samples {
		m.sum += math.Abs(float64(v))
	}
	m.count += float64(len(samples))
}

func (m *meanSize) mean() float64 { return m.sum / m.count }
