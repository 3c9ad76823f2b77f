package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/device/files"
)

const decisions table = "Samples to decision|Features|4 channels|8|17|64"

var (
	channelCounts = []int{4, 8, 17, 64}
	restingSpec   = pipeline.Spec{Rate: 160, Window: 320, Hop: 160, Band: []float64{0.3, 70}, Mains: []float64{60}}
	flicker       = []float64{8.5, 10, 12, 15}
)

// comparedWindows is how many windows' features the peer must reproduce. It must
// reproduce the labels of all.
const comparedWindows = 16

func (b *bench) decisions() error {
	cells := map[features.Kind][]string{}
	for _, channels := range channelCounts {
		set, signal, err := b.resting(channels)
		if err != nil {
			return err
		}
		ours, limits := map[features.Kind]decisionTimes{}, map[features.Kind]float32{}
		for _, kind := range features.Kinds() {
			spec := restingSpec
			if kind == features.CCA || kind == features.SSVEP || kind == features.Phase {
				spec.Flicker = flicker
			}
			m, err := b.fitLinear(set, spec, kind)
			if err != nil {
				return err
			}
			limits[kind] = m.Transform.Limit
			if ours[kind], err = b.timeDecisions(m, signal); err != nil {
				return err
			}
		}
		if err := b.share("signal", signal, channels); err != nil {
			return err
		}
		peers, err := b.python(mainPeers, "decisions.run_each", settings{
			"limits": limits, "rate": restingSpec.Rate, "window": restingSpec.Window, "hop": restingSpec.Hop,
			"band": restingSpec.Band, "mains": restingSpec.Mains[0], "flicker": flicker,
		})
		if err != nil {
			return err
		}
		for kind, t := range ours {
			peer := peers[string(kind)][0]
			if peer.Score < 99 {
				return fmt.Errorf("%s features of %d channels: the peer gives %g %% of Spindle's labels", kind, channels, peer.Score)
			}
			cells[kind] = append(cells[kind], fmt.Sprintf("%s, **%s** (%s)", duration(t.whole), factor(peer.Seconds/t.whole), factor(peer.Seconds/t.unchecked)))
		}
	}
	for _, kind := range features.Kinds() {
		b.report.add(decisions, append([]string{"`" + string(kind) + "`"}, cells[kind]...)...)
	}
	return nil
}

// resting returns one wearer's minutes with eyes open and closed, on so many channels
// spread over the head. The signal is those two in turn, for long enough that a peer's
// cost for each call does not count.
func (b *bench) resting(channels int) (set *dataset.Set, signal []float32, err error) {
	set = &dataset.Set{Classes: []string{"open", "closed"}}
	for class, pattern := range []string{eyesOpen, eyesClosed} {
		recordings, err := b.recordings(pattern, files.Options{}, class, math.Inf(1))
		if err != nil {
			return nil, nil, err
		}
		r, all := recordings[0], recordings[0].Layout.Channels
		var picked dataset.Chunk
		if err := r.Play(b.ctx, func(chunk dataset.Chunk) error {
			for frame := range slices.Chunk(chunk.Samples, all) {
				for c := range channels {
					picked.Samples = append(picked.Samples, frame[c*all/channels])
				}
			}
			return nil
		}); err != nil {
			return nil, nil, err
		}
		// The files end with a stretch of zeros.
		picked.Samples = picked.Samples[:scoredUntil*int(r.Layout.Rate)*channels]
		r.Layout = dataset.Layout{Rate: r.Layout.Rate, Channels: channels}
		r.Play = func(_ context.Context, yield func(dataset.Chunk) error) error { return yield(picked) }
		set.Recordings, signal = append(set.Recordings, r), append(signal, picked.Samples...)
	}
	return set, slices.Repeat(signal, max(1, 32/channels)), nil
}

// decisionTimes are the seconds that a window takes: for all of a decision, and for the
// part that the peer does too, which leaves out the signal checks and the drift monitor.
type decisionTimes struct{ whole, unchecked float64 }

// timeDecisions also gives the peer the model and its answers.
func (b *bench) timeDecisions(m *model.Model, samples []float32) (t decisionTimes, err error) {
	layout, signal := dataset.Layout{Rate: m.Pipeline.Rate, Channels: m.Pipeline.Channels}, dataset.Chunk{Samples: samples}
	stream, streamErr := m.NewStream(layout, model.Smoothing{})
	windows, windowsErr := pipeline.NewStream(*m.Pipeline, layout)
	extractor, extractorErr := m.Pipeline.NewExtractor()
	if err := errors.Join(streamErr, windowsErr, extractorErr); err != nil {
		return t, err
	}
	var inputs, labels []float32
	if err := stream.Write(signal, func(d *model.Decision) error {
		if labels = append(labels, float32(d.Class)); len(labels) <= comparedWindows {
			inputs = append(inputs, stream.Features()...)
		}
		return nil
	}); err != nil {
		return t, err
	}
	whole, wholeErr := timeRuns(3, func() error {
		stream.Reset()
		return stream.Write(signal, func(*model.Decision) error { return nil })
	})
	runner, row, probabilities := m.NewRunner(), make([]float32, m.Width()), make([]float32, len(m.Classes))
	unchecked, uncheckedErr := timeRuns(3, func() error {
		windows.Reset()
		return windows.Write(signal, func(w *pipeline.Window) error {
			extractor.Slide(row, w.Filtered, w.Advance)
			runner.Probabilities(probabilities, row)
			return nil
		})
	})
	count := float64(len(labels))
	return decisionTimes{whole / count, unchecked / count}, errors.Join(wholeErr, uncheckedErr, b.shareLinear(m, inputs, labels))
}

// shareLinear saves a linear model under the name of its features, with some rows of
// those, which it transforms, and its labels.
func (b *bench) shareLinear(m *model.Model, rows, labels []float32) error {
	m.Transform.NewMapper().Map(rows, rows)
	name, machine := string(m.Pipeline.Features)+"_", m.Classifier.(*svm.Linear).Params()
	learnt := append(slices.Clone(m.Learnt()), 0) // A matrix cannot be empty.
	return errors.Join(
		b.share(name+"inputs", rows, m.Width()), b.share(name+"labels", labels, len(labels)),
		b.share(name+"learnt", learnt, len(learnt)), b.share(name+"scaler", slices.Concat(m.Transform.Mean, m.Transform.Scale), m.Width()),
		b.share(name+"weights", machine.Weights, m.Width()), b.share(name+"bias", machine.Bias, len(machine.Bias)))
}
