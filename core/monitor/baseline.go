package monitor

import (
	"errors"
	"fmt"
	"math"
)

// A Baseline is what a model's inputs, layers and channels look like on the
// data that it was trained on. It is read-only, so monitors may share it.
type Baseline struct {
	Inputs Cloud `json:"inputs"`
	// Distance is the usual range of [Report.Distance].
	Distance Band      `json:"distance"`
	Layers   []Layer   `json:"layers"`
	Channels []Channel `json:"channels,omitempty"`
}

// A Band is the range that a statistic keeps to on data held out of the baseline.
type Band struct {
	Low  float32 `json:"low"`
	High float32 `json:"high"`
}

// A Layer is the baseline of one hidden layer.
type Layer struct {
	// Bins is the range that the fixed bins divide.
	Bins Band `json:"bins"`
	// Shares holds, class by class, the share of activations in each bin.
	Shares []float32 `json:"-"`
	Cloud  Cloud     `json:"cloud"`
	// The usual range of each statistic of a [Reading], and of the window's own entropy.
	Entropy  Band `json:"entropy"`
	Pooled   Band `json:"pooled"`
	KL       Band `json:"kl"`
	Dead     Band `json:"dead"`
	Distance Band `json:"distance"`
}

// A Shape gives the sizes of what a baseline describes.
type Shape struct {
	Inputs, Classes, Channels int
	// Layers holds the number of units in each hidden layer.
	Layers []int
}

// Arrays names the baseline's long slices, which JSON leaves out, so that they
// can be stored and restored as tensors.
func (b *Baseline) Arrays() map[string]*[]float32 {
	arrays := map[string]*[]float32{}
	addCloud := func(prefix string, c *Cloud) {
		arrays[prefix+"whitener"], arrays[prefix+"centres"], arrays[prefix+"spreads"] = &c.Whitener, &c.Centres, &c.Spreads
	}
	addCloud("inputs.", &b.Inputs)
	for i := range b.Layers {
		prefix := fmt.Sprintf("layers.%d.", i)
		arrays[prefix+"shares"] = &b.Layers[i].Shares
		addCloud(prefix, &b.Layers[i].Cloud)
	}
	return arrays
}

// Validate checks that a baseline from outside fits a model of the given shape.
func (b *Baseline) Validate(shape Shape) error {
	if len(b.Layers) != len(shape.Layers) || len(b.Channels) != shape.Channels {
		return fmt.Errorf("it describes %d layers and %d channels, and the model has %d and %d",
			len(b.Layers), len(b.Channels), len(shape.Layers), shape.Channels)
	}
	if !b.Inputs.valid() {
		return errors.New("its description of the inputs is malformed")
	}
	for i, layer := range b.Layers {
		width := float64(layer.Bins.High) - float64(layer.Bins.Low)
		if !layer.Cloud.valid() || len(layer.Shares) != shape.Classes*bins || !(width > 0) || width > math.MaxFloat32 {
			return fmt.Errorf("its description of layer %d is malformed", i+1)
		}
	}
	for c, channel := range b.Channels {
		if len(channel.ClassSlopes) != shape.Classes {
			return fmt.Errorf("its description of channel %d is malformed", c+1)
		}
	}
	return nil
}
