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

// levelDiffers reports whether a change between two classes brings a change of
// level with it, as the start of a seizure does.
func (c *Channel) levelDiffers(a, b int) bool {
	const ratio = 1.5
	return c.ClassSlopes[a] > ratio*c.ClassSlopes[b] || c.ClassSlopes[b] > ratio*c.ClassSlopes[a]
}

type channelWatch struct {
	causes  [len(symptomText)]string
	tallies [len(symptomText)]tally
	level   levelWatch
}

func (w *channelWatch) observe(r quality.Reading, baseline *Channel) (first symptom, found bool) {
	up, down := w.level.observe(r)
	seen := [...]bool{
		hum:      r.Hum > baseline.Hum*r.Curve,
		glitches: r.Defect == quality.Glitch,
		rose:     up,
		fell:     down,
		large:    r.Slope > baseline.Slope.High,
		small:    r.Slope < baseline.Slope.Low,
	}
	for s := small; s >= hum; s-- {
		if w.tallies[s].add(seen[s]) {
			first, found = s, true
		}
	}
	return first, found
}

const (
	// Closing the eyes raises the slope but hardly the curve; gain moves both.
	stepRatio = 2.5
	// The reference level is the mean of about this many windows.
	levelMemory = 16
	// A step that lasts this many windows becomes the new reference.
	stepLifetime = 120
)

// A levelWatch compares a channel with its own recent past. People differ so
// much that a fourfold gain can stay inside the training data's range.
type levelWatch struct {
	slope, curve float32
	windows      int
	stepped      int
}

func (w *levelWatch) observe(r quality.Reading) (up, down bool) {
	if w.windows >= quorum {
		up = r.Slope > stepRatio*w.slope && r.Curve > stepRatio*w.curve
		down = stepRatio*r.Slope < w.slope && stepRatio*r.Curve < w.curve
	}
	if up || down {
		if w.stepped++; w.stepped == stepLifetime {
			*w = levelWatch{}
		}
		return up, down
	}
	w.stepped, w.windows = 0, min(w.windows+1, levelMemory)
	w.slope += (r.Slope - w.slope) / float32(w.windows)
	w.curve += (r.Curve - w.curve) / float32(w.windows)
	return false, false
}
