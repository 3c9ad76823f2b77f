package monitor

import "strings"

// A symptom is something wrong with one channel. The more telling come first.
type symptom int

const (
	leadOff symptom = iota
	floating
	railed
	flat
	settling
	swapped
	hum
	glitches
	rose
	fell
	large
	small
	healthy
)

var symptomText = [healthy]string{
	leadOff:  "electrode off",
	floating: "signal is clipped or floating; check that the electrode touches the skin",
	railed:   "signal is clipped; check the electrode and the gain",
	flat:     "signal is flat; check the electrode and its lead",
	settling: "the filter is settling after a fault",
	hum:      "mains hum; check the electrode's contact and move away from mains wiring",
	glitches: "repeated spikes; check the wiring",
	rose:     "signal or noise rose suddenly; check the electrode, the gain and muscle tension",
	fell:     "signal fell suddenly; check the electrode and the gain",
	swapped:  "these seem to be swapped; check which lead goes where",
	large:    "signal is much larger than in training; check the electrode, the gain and the units",
	small:    "signal is much smaller than in training; check the electrode, the gain and the units",
}

const (
	referenceCause  = "reference: every channel has the same drifting signal; check the reference electrode"
	gapCause        = "gap: samples were lost just before this window"
	unfamiliarCause = "signal is unlike the training data; check the electrodes' places, or adapt the model"
)

// The room for causes. Past it they are forgotten, and more room is made.
const (
	causeBytes = 16 << 10
	maxCauses  = 128
)

// A describer puts symptoms into words. Callers keep its strings, so each new one
// is cut from a buffer that is only ever added to, and costs no allocation.
type describer struct {
	names   []string
	scratch []byte
	buffer  strings.Builder
	known   map[string]string
}

func newDescriber(names []string) *describer {
	d := &describer{names: names}
	if len(names) > 0 {
		d.scratch, d.known = make([]byte, 0, 1024), make(map[string]string, maxCauses)
		d.buffer.Grow(causeBytes)
	}
	return d
}

// describe takes each channel's symptom, and names the channels that have each,
// as in "O1, O2: electrode off". With onlyWorst it stops after one symptom.
func (d *describer) describe(symptoms []symptom, onlyWorst bool) string {
	var present uint
	for _, s := range symptoms {
		present |= 1 << s
	}
	if present&^(1<<healthy) == 0 {
		return ""
	}
	text := d.scratch[:0]
	for s := range healthy {
		if present>>s&1 == 0 || onlyWorst && len(text) > 0 {
			continue
		}
		separator := "; "
		for c, has := range symptoms {
			if has == s {
				if len(text) > 0 {
					text = append(text, separator...)
				}
				text, separator = append(text, d.names[c]...), ", "
			}
		}
		text = append(append(text, ": "...), symptomText[s]...)
	}
	d.scratch = text
	return d.intern(text)
}

func (d *describer) intern(text []byte) string {
	if cause, known := d.known[string(text)]; known {
		return cause
	}
	if len(d.known) == maxCauses || d.buffer.Len()+len(text) > d.buffer.Cap() {
		clear(d.known)
		d.buffer.Reset()
		d.buffer.Grow(causeBytes)
	}
	from := d.buffer.Len()
	d.buffer.Write(text)
	cause := d.buffer.String()[from:]
	d.known[cause] = cause
	return cause
}
