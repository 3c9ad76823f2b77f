package live

import (
	"strconv"
	"sync"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
)

// An Electrode describes the last second of one channel.
type Electrode struct {
	Name string `json:"name"`
	// Contact is "ok", "hum", "glitch", "flat", "railed" or "off", or "unknown"
	// while there is no signal to judge.
	Contact string `json:"contact"`
	// Microvolts is the signal's RMS.
	Microvolts float32 `json:"microvolts"`
}

// Fault says what is wrong, if the channel carries no usable signal.
func (e Electrode) Fault() string {
	switch e.Contact {
	case "off":
		return e.Name + ": electrode off"
	case "flat", "railed":
		return e.Name + ": signal " + e.Contact
	}
	return ""
}

// electrodes judges contact when asked, so a run that nobody watches does not
// pay for it. It needs no model, and covers channels that a model leaves out.
type electrodes struct {
	mu       sync.Mutex
	layout   dataset.Layout
	checker  *quality.Checker
	excerpt  Excerpt
	window   []float32
	unknown  []Electrode
	judged   []Electrode
	judgedAt int64
}

func newElectrodes(layout dataset.Layout, s *scope) *electrodes {
	length := max(1, min(int(layout.Rate), len(s.ring.Indices)))
	e := &electrodes{layout: layout, window: make([]float32, length)}
	for c := range layout.Channels {
		name := "ch" + strconv.Itoa(c+1)
		if layout.Names != nil {
			name = layout.Names[c]
		}
		e.unknown = append(e.unknown, Electrode{Name: name, Contact: "unknown"})
	}
	e.judged = e.unknown
	return e
}

// judge returns a slice that is shared and never changed.
func (e *electrodes) judge(s *scope, frames int64) []Electrode {
	e.mu.Lock()
	defer e.mu.Unlock()
	if length := int64(len(e.window)); frames < length || frames-e.judgedAt <= length/4 {
		return e.judged
	}
	if e.checker == nil {
		e.checker = quality.NewChecker(e.layout.Rate, len(e.window))
	}
	s.read(&e.excerpt, latest, len(e.window))
	e.judged, e.judgedAt = make([]Electrode, e.layout.Channels), frames
	for c := range e.judged {
		var rails dataset.Rails
		if e.layout.Rails != nil {
			rails = e.layout.Rails[c]
		}
		e.excerpt.Channel(e.window, c)
		reading := e.checker.Check(e.window, rails)
		contact := reading.Defect.String()
		if e.excerpt.LeadOff>>c&1 != 0 {
			contact = "off"
		} else if reading.Defect == quality.None && reading.Humming() {
			contact = "hum"
		}
		e.judged[c] = Electrode{e.unknown[c].Name, contact, finite(reading.RMS)}
	}
	return e.judged
}
