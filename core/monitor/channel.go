package monitor

import "github.com/spindle-eeg/spindle/core/quality"

// A symptom is something wrong with one channel. The more telling come first.
type symptom int

const (
	leadOff symptom = iota
	railed
	flat
	hum
	glitches
	rose
	fell
	large
	small
)

var symptomText = [...]string{
	leadOff:  "electrode off",
	railed:   "signal is clipped; check the electrode and the gain",
	flat:     "signal is flat; check the electrode and its lead",
	hum:      "mains hum; check the electrode's contact and move away from mains wiring",
	glitches: "repeated spikes; check the wiring",
	rose:     "signal or noise rose suddenly; check the electrode, the gain and muscle tension",
	fell:     "signal fell suddenly; check the electrode and the gain",
	large:    "signal is much larger than in training; check the electrode, the gain and the units",
	small:    "signal is much smaller than in training; check the electrode, the gain and the units",
}

const (
	gapCause        = "gap: samples were lost just before this window"
	unfamiliarCause = "signal is unlike the training data; check the electrodes' places, or adapt the model"
)

// causesFor words each symptom in advance, so that reporting one allocates nothing.
func causesFor(channel string) (causes [len(symptomText)]string) {
	for s, text := range symptomText {
		causes[s] = channel + ": " + text
	}
	return causes
}

// A Channel is the baseline of one channel's unfiltered signal.
type Channel struct {
	// Slope bounds [quality.Reading.Slope].
	Slope Band `json:"slope"`
	// Hum is the most mains hum that is usual, relative to [quality.Reading.Curve].
	Hum float32 `json:"hum"`
	// ClassSlopes holds each class's median slope.
	ClassSlopes []float32 `json:"class_slopes"`
}

type channelWatch struct {
	causes  [len(symptomText)]string
	tallies [len(symptomText)]tally
	level   levelWatch
}

func (w *channelWatch) observe(r quality.Reading, class int, baseline *Channel) (first symptom, found bool) {
	seen := [len(symptomText)]bool{
		hum:      r.Hum > baseline.Hum*r.Curve,
		glitches: r.Defect == quality.Glitch,
		large:    r.Slope > baseline.Slope.High,
		small:    r.Slope < baseline.Slope.Low,
	}
	stepped, step := w.level.observe(r, class, baseline.ClassSlopes)
	if seen == [len(seen)]bool{} && w.tallies == [len(seen)]tally{} {
		return step, stepped
	}
	for s := small; s >= hum; s-- {
		if w.tallies[s].add(seen[s]) || (stepped && s == step) {
			first, found = s, true
		}
	}
	return first, found
}
