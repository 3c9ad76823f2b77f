package quality

import (
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

const (
	// Two channels are swapped if exchanging them removes this share of their
	// squared difference from training. A new head or cap differs too, but no
	// exchange explains that. Half of the share is enough for a suspicion.
	swapShare = 0.5
	// The exchange must also remove this much for each other channel, or the two are too alike to tell.
	swapFloor = 0.02
	// A level changes with the contact, so it weighs less than a correlation.
	levelWeight = 0.5
	// Correlations are shrunk so, which keeps Fisher's transform of twin channels finite.
	correlationShrink = 0.98
	// A verdict rests on at least this many looks, and this many steps in all.
	verdictLooks = 4
	verdictSteps = 512
	// Leads seldom change places, so while there is no suspicion only one look in so many is taken.
	calmInterval = 5
)

// A signature says where each channel lies among the others, whatever their common gain.
type signature struct {
	// links holds Fisher's transform of each correlation, with zeros on the diagonal.
	links []float32
	// levels holds the logarithms of the channels' sizes, about their mean.
	levels []float32
}

func newSignature(channels int) signature {
	return signature{make([]float32, channels*channels), make([]float32, channels)}
}

// A SwapDetector finds two leads that have changed places, from how each channel
// correlates with the others and how large it is beside them. It follows one signal.
type SwapDetector struct {
	meter                   stepMeter
	trained, latest, recent signature
	// trainedLinks is packed, to give overlaps: the product of the recent links with those.
	trainedLinks      *kernel.Packed
	overlaps, scratch []float32
	// scales is a row of the channels' inverse sizes, and diagonal that of overlaps.
	scales   kernel.Matrix
	diagonal []float32

	// A look is taken every stride windows, so that looks share no samples.
	stride, enoughLooks int
	// looks counts those in recent, and wait the windows to pass over.
	looks, wait int
	// starting is set until the signal's first looks have all been taken.
	starting bool
	pair     [2]int
}

// NewSwapDetector returns a detector for a spec's filtered windows. The covariance must be valid.
func NewSwapDetector(spec pipeline.Spec, covariance Covariance) *SwapDetector {
	n, span, stride := spec.Channels, spec.Window, 1
	if !spec.Locked() {
		span = max(spec.Hop, spec.Window/2)
		stride = span / spec.Hop
	}
	d := &SwapDetector{
		meter: newStepMeter(spec, span), trained: newSignature(n), latest: newSignature(n), recent: newSignature(n),
		overlaps: make([]float32, n*n), scratch: make([]float32, n*n),
		scales: kernel.NewMatrix(1, n), diagonal: make([]float32, n),
		stride: stride, enoughLooks: max(verdictLooks, verdictSteps/min(span, spec.Window)),
	}
	d.sign(d.trained, covariance)
	d.trainedLinks = kernel.Pack(d.trained.links, nil, n, n)
	d.Reset()
	return d
}

// Reset readies the detector for another signal.
func (d *SwapDetector) Reset() { d.looks, d.wait, d.starting, d.pair = 0, 0, true, [2]int{} }

// Check takes the next window, and returns two channels that seem swapped. They
// are equal if none do.
func (d *SwapDetector) Check(window []float32) [2]int {
	if d.wait > 0 {
		d.wait--
		return d.pair
	}
	memory := 2 * d.enoughLooks
	d.looks = min(d.looks+1, memory)
	d.sign(d.latest, d.meter.measure(window))
	moveTowards(d.recent.links, d.latest.links, 1/float32(d.looks))
	moveTowards(d.recent.levels, d.latest.levels, 1/float32(d.looks))

	pair, share := d.bestExchange()
	d.pair, d.wait = [2]int{}, d.stride-1
	if share > swapShare && d.looks >= d.enoughLooks {
		d.pair = pair
	}
	d.starting = d.starting && d.looks < memory
	if !d.starting && share <= swapShare/2 {
		d.looks, d.wait = 0, calmInterval*d.stride-1
	}
	return d.pair
}

func moveTowards(mean, x []float32, weight float32) {
	if weight == 1 {
		copy(mean, x)
		return
	}
	kernel.Rescale(mean, mean, 0, 1-weight)
	kernel.Axpy(mean, weight, x)
}

// sign takes a covariance to its signature.
func (d *SwapDetector) sign(dst signature, covariance []float32) {
	n, scales := len(dst.levels), d.scales.Row(0)
	for c := range n {
		dst.levels[c] = covariance[c*n+c]
	}
	kernel.Log(dst.levels, dst.levels)
	kernel.Rescale(scales, dst.levels, 0, -0.5)
	kernel.Exp(scales, scales)
	kernel.Rescale(dst.levels, dst.levels, kernel.Mean(dst.levels), levelWeight/2)

	// Fisher's transform of r is half of log(1 + r) - log(1 - r).
	above, below := dst.links, d.scratch
	kernel.Mul(kernel.View(below, n), d.scales.T(), d.scales, kernel.Matrix{})
	kernel.Multiply(below, below, covariance)
	kernel.Rescale(above, below, -1/correlationShrink, 1)
	kernel.Rescale(below, below, 1/correlationShrink, -1)
	kernel.Log(above, above)
	kernel.Log(below, below)
	kernel.Axpy(above, -1, below)
	kernel.Rescale(above, above, 0, 0.5)
	for c := range n {
		dst.links[c*n+c] = 0
	}
}

// bestExchange returns the two channels whose exchange brings the recent signature
// nearest to training's, and the share of their misfit that it removes, or 0.
func (d *SwapDetector) bestExchange() (pair [2]int, share float32) {
	n, recent, trained, overlaps := len(d.diagonal), d.recent, d.trained, d.overlaps
	d.trainedLinks.Dense(overlaps, recent.links, kernel.Identity)
	for c := range n {
		d.diagonal[c] = overlaps[c*n+c]
	}
	best := swapFloor * float32(n-1)
	for a, own := range d.diagonal {
		row, links, trainedLinks := overlaps[a*n:][:a], recent.links[a*n:][:a], trained.links[a*n:][:a]
		levels, trainedLevels := recent.levels[:a], trained.levels[:a]
		level, trainedLevel := recent.levels[a], trained.levels[a]
		for b, other := range d.diagonal[:a] {
			// The link between the two is the same either way, so it is taken out.
			linkGain := row[b] + overlaps[b*n+a] - own - other + 2*links[b]*trainedLinks[b]
			if gain := 4*linkGain - 2*(level-levels[b])*(trainedLevel-trainedLevels[b]); gain > best {
				best, pair = gain, [2]int{b, a}
			}
		}
	}
	if pair[0] == pair[1] {
		return pair, 0
	}
	// A swap puts both channels out alike. One that is out alone must not pass for half of a swap.
	return pair, best / (2 * max(d.misfit(pair[0], pair[1]), d.misfit(pair[1], pair[0])))
}

// misfit is the squared difference from training of a channel's level, and of its
// links to all but one other. A link stands twice in a signature.
func (d *SwapDetector) misfit(channel, other int) float32 {
	n, level := len(d.diagonal), d.recent.levels[channel]-d.trained.levels[channel]
	differences := d.scratch[:n]
	kernel.Difference(differences, d.recent.links[channel*n:][:n], d.trained.links[channel*n:][:n])
	differences[other] = 0
	return 2*kernel.Dot(differences, differences) + level*level
}
