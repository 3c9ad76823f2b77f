package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// A shape is a network with the data and settings that it is trained on.
type shape struct {
	name          string
	load          func(*bench) (problem, error)
	hidden        []int
	batch, epochs int
}

var (
	small = shape{"178-82-3", (*bench).seizure, []int{82}, 32, 15}
	large = shape{
		"784-256-128-128-128-32-10",
		func(b *bench) (problem, error) { return b.images(b.fashion) }, []int{256, 128, 128, 128, 32}, 64, 3,
	}
)

// fit trains the shape with Adam, and returns the median seconds an epoch.
func (b *bench) fit(s shape, t *dataset.Table, classes, threads int) (*mlp.Network, float64, error) {
	var times []float64
	last := time.Now()
	network, _, err := mlp.Train(b.ctx, mlp.Data{X: t.X, Width: t.Width, Y: t.Y, Outputs: classes}, mlp.Options{
		Hidden: s.hidden, Batch: s.batch, Epochs: s.epochs, Threads: threads,
		OnEpoch: func(mlp.Epoch) { times, last = append(times, time.Since(last).Seconds()), time.Now() },
	})
	if err != nil {
		return nil, 0, err
	}
	return network, median(times), nil
}

func (b *bench) trainMLP(s shape) error {
	p, err := s.load(b)
	if err != nil {
		return err
	}
	if err := b.shareProblem(p); err != nil {
		return err
	}
	network, seconds, err := b.fit(s, p.train, p.classes, 1)
	if err != nil {
		return err
	}
	peers, err := b.python(mainPeers, "networks.train", settings{"hidden": s.hidden, "batch": s.batch, "epochs": s.epochs})
	if err != nil {
		return err
	}
	// Each program starts from its own random weights.
	work := fmt.Sprintf("Train %s, batch %d: an epoch", s.name, s.batch)
	return b.report.compare(contest{work, "accuracy", 4},
		result{Seconds: seconds, Score: accuracy(network.NewRunner(), p.test, p.classes)}, peers["epoch"])
}

// shareNetwork trains a network for a little, and gives the peers its weights
// and data.
func (b *bench) shareNetwork(s shape) (*mlp.Network, problem, error) {
	p, err := s.load(b)
	if err != nil {
		return nil, p, err
	}
	s.epochs = max(s.epochs/3, 1)
	network, _, err := b.fit(s, p.train, p.classes, 1)
	if err != nil {
		return nil, p, err
	}
	return network, p, errors.Join(b.shareLayers(network), b.shareProblem(p))
}

func (b *bench) shareLayers(network *mlp.Network) (err error) {
	for i, layer := range network.Layers() {
		err = errors.Join(err, b.share(fmt.Sprint("weights", i), layer.Weights, layer.In), b.share(fmt.Sprint("bias", i), layer.Bias, layer.Out))
	}
	return err
}

// timeAndScore runs a classifier on a problem's test rows.
func timeAndScore(r runner, p problem, batch int) result {
	return result{Seconds: timeRows(r, p.test.X, p.test.Width, p.classes, batch), Score: accuracy(r, p.test, p.classes)}
}

func (b *bench) runMLP(s shape) error {
	network, p, err := b.shareNetwork(s)
	if err != nil {
		return err
	}
	peers, err := b.python(mainPeers, "networks.run", settings{"layers": len(s.hidden) + 1})
	if err != nil {
		return err
	}
	r := network.NewRunner()
	return errors.Join(
		b.report.compare(contest{"MLP " + s.name + ", one window", "accuracy", 0.05}, timeAndScore(r, p, 1), peers["one"]),
		b.report.compare(contest{"The same, in batches", "accuracy", 0.05}, timeAndScore(r, p, batchRows), peers["batch"]))
}

// calibrationRows is how many training rows a quantizer sees.
const calibrationRows = 1024

func (b *bench) runInt8(s shape) error {
	network, p, err := b.shareNetwork(s)
	if err != nil {
		return err
	}
	quantized, err := network.Quantize(p.train.X[:calibrationRows*p.train.Width])
	if err != nil {
		return err
	}
	peers, err := b.python(mainPeers, "networks.run_int8", settings{"layers": len(s.hidden) + 1, "calibration_rows": calibrationRows})
	if err != nil {
		return err
	}
	return b.report.compare(contest{"int8 " + s.name + ", one window", "accuracy", 2}, timeAndScore(quantized.NewRunner(), p, 1), peers["one"])
}
