package monitor

import "slices"

// Margins between the extremes seen in training and what counts as drift.
const (
	slopeMargin = 1.5
	humMargin   = 1.5
	// Below this, hum is lost in the noise of its own estimate.
	humFloor = 0.2
)

func describeCloud(windows []Observation, dims int, vector func(*Observation) []float32) Cloud {
	dims = min(dims, len(vector(&windows[0])))
	rows, classes := make([]float32, len(windows)*dims), make([]int, len(windows))
	for i := range windows {
		fold(rows[i*dims:(i+1)*dims], vector(&windows[i]))
		classes[i] = windows[i].Class
	}
	return fitCloud(rows, dims, classes)
}

func describeLayer(windows []Observation, index, classes int) Layer {
	units := func(o *Observation) []float32 { return o.Layers[index] }
	layer := Layer{Cloud: describeCloud(windows, layerDims, units), Shares: make([]float32, classes*bins)}

	const rangeWindows = 200
	var sample []float32
	for i := 0; i < len(windows); i += 1 + len(windows)/rangeWindows {
		sample = append(sample, units(&windows[i])...)
	}
	layer.Bins = spread(sample, 0.002)
	if layer.Bins.High <= layer.Bins.Low {
		layer.Bins.High = layer.Bins.Low + max(1, layer.Bins.Low, -layer.Bins.Low)
	}

	// One made-up count in each bin keeps the divergence finite.
	counts := slices.Repeat([]int{1}, classes*bins)
	totals := slices.Repeat([]int{bins}, classes)
	var window histogram
	for i := range windows {
		class := windows[i].Class
		window.take(units(&windows[i]), layer.Bins)
		for b, count := range window.counts {
			counts[class*bins+b] += int(count)
			totals[class] += int(count)
		}
	}
	for i, count := range counts {
		layer.Shares[i] = float32(count) / float32(totals[i/bins])
	}
	return layer
}

func describeChannel(windows []Observation, index, classes int) Channel {
	var slopes, hums []float32
	classSlopes := make([][]float32, classes)
	for _, o := range windows {
		reading := o.Readings[index]
		slopes = append(slopes, reading.Slope)
		classSlopes[o.Class] = append(classSlopes[o.Class], reading.Slope)
		if reading.Curve > 0 {
			hums = append(hums, reading.Hum/reading.Curve)
		}
	}
	usual := spread(slopes, 0.005)
	channel := Channel{
		Slope: Band{usual.Low / slopeMargin, usual.High * slopeMargin},
		Hum:   max(humFloor, humMargin*spread(hums, 0.02).High),
	}
	for _, values := range classSlopes {
		channel.ClassSlopes = append(channel.ClassSlopes, spread(values, 0.5).Low)
	}
	return channel
}

// spread sorts values and returns their range less the given share at each end.
func spread(values []float32, tail float64) Band {
	if len(values) == 0 {
		return Band{}
	}
	slices.Sort(values)
	cut := int(tail * float64(len(values)-1))
	return Band{values[cut], values[len(values)-1-cut]}
}
