package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
)

func Example() {
	m, err := model.Read(eyesFile())
	if err != nil {
		log.Fatal(err)
	}
	stream, err := m.NewStream(dataset.Layout{Rate: 128, Channels: 1, Names: []string{"EEG O2-Ref"}}, model.Smoothing{})
	if err != nil {
		log.Fatal(err)
	}
	// Two seconds with closed eyes, and then the signal goes flat.
	samples := append(rhythm(30, 2), make([]float32, 128)...)
	err = stream.Write(dataset.Chunk{Samples: samples}, func(d *model.Decision) error {
		_, err := fmt.Printf("%.0f s: %s, %s %q\n", d.Start, d.State, d.Health, d.Cause)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 s: closed, ok ""
	// 1 s: closed, ok ""
	// 2 s: unknown, fault "O2: signal is flat; check the electrode and its lead"
}

// rhythm is noise with a 10 Hz wave of the given size, at 128 samples a second.
func rhythm(microvolts float64, seconds int) []float32 {
	random, samples := rand.New(rand.NewPCG(1, uint64(seconds))), make([]float32, 128*seconds)
	for i := range samples {
		samples[i] = float32(10*random.NormFloat64() + microvolts*math.Sin(2*math.Pi*10*float64(i)/128))
	}
	return samples
}

// eyesFile stands in for a file that "spindle calibrate" wrote.
func eyesFile() *bytes.Buffer {
	set := &dataset.Set{Classes: []string{"open", "closed"}}
	for class, alpha := range []float64{0, 30} {
		set.Recordings = append(set.Recordings, dataset.Recording{
			Layout: dataset.Layout{Rate: 128, Channels: 1, Names: []string{"O2"}},
			Spans:  []dataset.Span{{End: 60, Class: class}},
			Play: func(_ context.Context, yield func(dataset.Chunk) error) error {
				return yield(dataset.Chunk{Samples: rhythm(alpha, 60)})
			},
		})
	}
	m, _, err := train.Fit(context.Background(), set, train.Options{
		Pipeline: pipeline.Spec{Window: 128, Hop: 128},
		Recipe:   train.Recipe{Model: train.LinearSVM, Features: "eeg"},
		Folds:    train.NoValidation,
	})
	var file bytes.Buffer
	if err == nil {
		_, err = m.WriteTo(&file)
	}
	if err != nil {
		log.Fatal(err)
	}
	return &file
}
