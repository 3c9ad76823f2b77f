package sim

import (
	"math"
	"strconv"
	"strings"
)

// An action is what a cue makes the wearer do, apart from open or close the eyes.
type action uint8

const (
	nothing action = iota
	seeNontarget
	seeTarget
	watchFlicker
	imagineLeft
	imagineRight
	blinkOnce
	clenchJaw
)

// actionOf reads a label in lower case. Only watchFlicker has a frequency.
func actionOf(label string) (_ action, hz float64) {
	has := func(word string) bool { return strings.Contains(label, word) }
	hz, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(label, "hz")), 64)
	switch {
	case err == nil && hz >= lowestFlicker && hz <= highestFlicker:
		return watchFlicker, hz
	case has("target") && has("non"):
		return seeNontarget, 0
	case has("target"):
		return seeTarget, 0
	case has("hand") && has("left"):
		return imagineLeft, 0
	case has("hand") && has("right"):
		return imagineRight, 0
	case has("blink"):
		return blinkOnce, 0
	case has("clench"):
		return clenchJaw, 0
	}
	return nothing, 0
}

// Amplitudes, in microvolts. Those of the brain are well under the background's.
const (
	visualPeak  = 4
	p300Peak    = 9
	flickerPeak = 2.2
	muPeak      = 7
	clenchRMS   = 60
)

const (
	lowestFlicker, highestFlicker = 5, 60
	// muDrop is the share of its amplitude that the mu rhythm loses opposite an imagined hand.
	muDrop = 0.45
	// lapseRate is the share of trials in which the wearer's mind is elsewhere.
	lapseRate = 0.08
	// transientSeconds is the longest that a response to a brief cue lasts.
	transientSeconds = 1.2
)

// A response is to one cue. No two are alike in strength or delay.
type response struct {
	action          action
	from            int64
	hz              float64
	strength, delay float64
}

// responses makes the signals of a wearer's sources. It has noise of its own, so
// that the background is the same with and without cues.
type responses struct {
	rate   float64
	noise  Noise
	recent [4]response // the newest first

	active, hasMu bool
	mu            [2]rhythm
	muLevel       [2]float32
	sources       [numSources]float32
}

func newResponses(rate float64, seed uint64) responses {
	r := responses{rate: rate, noise: Noise(^seed), muLevel: [2]float32{1, 1}}
	muHz := 10.5 + 1.5*float64(r.noise.Uniform())
	r.mu = [2]rhythm{newRhythm(muHz, rate), newRhythm(muHz, rate)}
	return r
}

func (r *responses) begin(c cue) {
	next := response{action: c.action, from: c.from, hz: c.hz}
	next.strength, next.delay = max(0.3, 1+0.3*float64(r.noise.Normal())), 0.04*float64(r.noise.Normal())
	if c.action != blinkOnce && c.action != clenchJaw && r.noise.Uniform() < lapseRate {
		next.strength = 0
	}
	copy(r.recent[1:], r.recent[:])
	r.recent[0] = next
	r.active = r.active || c.action != nothing
	r.hasMu = r.hasMu || c.action == imagineLeft || c.action == imagineRight
}

// bump is a Gaussian of height 1.
func bump(t, centre, width float64) float64 {
	return math.Exp(-(t - centre) * (t - centre) / (2 * width * width))
}

func (r *responses) advance(index int64) {
	r.sources = [numSources]float32{}
	for i := range r.recent {
		if t := float64(index-r.recent[i].from) / r.rate; t < transientSeconds {
			r.addTransient(&r.recent[i], t)
		}
	}
	now := &r.recent[0]
	if t := float64(index-now.from)/r.rate - 0.13; now.action == watchFlicker && t > 0 {
		phase := 2 * math.Pi * now.hz * t
		r.sources[visual] += float32(flickerPeak * now.strength * min(t/0.3, 1) * (math.Sin(phase) + 0.4*math.Sin(2*phase+1)))
	}
	if r.hasMu {
		r.addMu(now)
	}
}

// addTransient adds a response at t seconds from its cue.
func (r *responses) addTransient(to *response, t float64) {
	switch to.action {
	case seeTarget:
		r.sources[parietal] += float32(p300Peak * to.strength * (bump(t, 0.36+to.delay, 0.07) - 0.3*bump(t, 0.22+to.delay, 0.03)))
		fallthrough
	case seeNontarget:
		r.sources[visual] += float32(visualPeak * (bump(t, 0.1, 0.018) - bump(t, 0.17, 0.025)))
	case blinkOnce:
		r.sources[eyelids] += float32(1.3 * blinkPeak * to.strength * bump(t, 0.45+to.delay, 0.06))
	case clenchJaw:
		level := float32(clenchRMS * to.strength * min(1, 2*bump(t, 0.6+to.delay, 0.17)))
		r.sources[leftJaw] += level * r.noise.Normal()
		r.sources[rightJaw] += level * r.noise.Normal()
	}
}

// addMu weakens the rhythm opposite the imagined hand, and a little on its own side.
func (r *responses) addMu(now *response) {
	const settleSeconds = 0.4
	for side, opposite := range [2]action{imagineRight, imagineLeft} {
		level := 1.0
		switch now.action {
		case opposite:
			level -= muDrop * now.strength
		case imagineLeft, imagineRight:
			level -= muDrop / 4 * now.strength
		}
		r.muLevel[side] += (float32(level) - r.muLevel[side]) / float32(settleSeconds*r.rate)
		mu := r.mu[side].next(&r.noise)
		// The rhythm's arch shape gives it a harmonic in the beta band.
		r.sources[leftMotor+side] = muPeak * r.muLevel[side] * (mu + 0.4*mu*mu - 0.2)
	}
}
