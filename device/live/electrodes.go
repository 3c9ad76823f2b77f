package live

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/recent"
)

// A Band has a Name, and runs from Low up to High in hertz.
type Band = recent.Band

// Bands lists the rhythms whose power is measured, from delta to gamma.
func Bands() []Band { return slices.Clone(recent.Bands[:]) }

// An Electrode describes the last second of one channel.
type Electrode struct {
	Name string `json:"name"`
	// Contact is "ok", "hum", "glitch", "flat", "railed" or "off", "reference" if it is
	// that electrode which is loose, or "unknown" while there is no signal to judge.
	Contact string `json:"contact"`
	// Microvolts is the signal's RMS. It is in Unit instead, if the channel is no voltage.
	Microvolts float32 `json:"microvolts"`
	Unit       string  `json:"unit,omitempty"`
	// Bands holds the power in each of [Bands] by its name, in the channel's unit
	// squared. It is nil while there is no signal.
	Bands map[string]float32 `json:"bands,omitempty"`
}

// Fault says what is wrong, if the channel carries no usable signal.
func (e Electrode) Fault() string {
	switch e.Contact {
	case "off":
		return e.Name + ": electrode off"
	case "flat", "railed":
		return e.Name + ": signal " + e.Contact
	case "reference":
		return "reference: electrode loose"
	}
	return ""
}

// electrodes judges contact when asked, so a run that nobody watches does not
// pay for it. It needs no model, and covers channels that a model leaves out.
type electrodes struct {
	info    device.Info
	layout  dataset.Layout
	unknown []Electrode
	// referenced lists the channels that are measured against the reference electrode.
	referenced []int

	// writing is held only over a copy, since acquisition takes it.
	writing sync.Mutex
	latest  *recent.Second

	judging sync.Mutex
	second  *recent.Second
	window  []float32
	// scalp holds the windows of the channels that share the reference, end to end.
	scalp     []float32
	checker   *quality.Checker
	reference *quality.ReferenceChecker
	meter     *recent.Meter
	judged    []Electrode
	hasBands  bool
}

func newElectrodes(info device.Info) *electrodes {
	e := &electrodes{info: info, layout: info.Layout(), latest: recent.NewSecond(info.Rate, len(info.Channels))}
	for c, channel := range info.Channels {
		name := "ch" + strconv.Itoa(c+1)
		if e.layout.Names != nil {
			name = e.layout.Names[c]
		}
		e.unknown = append(e.unknown, Electrode{Name: name, Contact: "unknown", Unit: channel.Unit})
		if channel.Unit == "" && cmp.Or(channel.Kind, dataset.EEG) == dataset.EEG {
			e.referenced = append(e.referenced, c)
		}
	}
	e.judged = e.unknown
	return e
}

func (e *electrodes) write(b *device.Block) {
	e.writing.Lock()
	defer e.writing.Unlock()
	e.latest.Write(b.Samples, b.LeadOff)
}

// judge returns a slice that is shared and never changed.
func (e *electrodes) judge(bands bool) []Electrode {
	e.judging.Lock()
	defer e.judging.Unlock()
	if e.second == nil {
		e.second = recent.NewSecond(e.info.Rate, len(e.info.Channels))
		e.window = make([]float32, e.second.Len())
		e.checker, e.meter = quality.NewChecker(e.info.Rate, len(e.window)), recent.NewMeter(e.info.Rate, len(e.window))
		e.scalp = make([]float32, len(e.referenced)*len(e.window))
		e.reference = quality.NewReferenceChecker(e.info.Rate, len(e.window), len(e.referenced))
	}
	if !e.refresh() && (e.second.Written == 0 || e.hasBands || !bands) {
		return e.judged
	}
	e.judged, e.hasBands = slices.Clone(e.unknown), bands
	for c := range e.judged {
		e.second.Channel(e.window, c)
		e.check(&e.judged[c], c)
		if bands {
			e.judged[c].Bands = map[string]float32{}
			for b, power := range e.meter.Powers(e.window) {
				e.judged[c].Bands[recent.Bands[b].Name] = power
			}
		}
	}
	e.checkReference()
	return e.judged
}

// checkReference looks for a loose reference, which trips no lead-off flag and spoils every channel.
func (e *electrodes) checkReference() {
	for i, c := range e.referenced {
		e.second.Channel(e.scalp[i*len(e.window):][:len(e.window)], c)
	}
	if !e.reference.Loose(e.scalp) {
		return
	}
	for _, c := range e.referenced {
		e.judged[c].Contact = "reference"
	}
}

// refresh copies the latest second, if a quarter of it is new.
func (e *electrodes) refresh() bool {
	e.writing.Lock()
	defer e.writing.Unlock()
	if length := int64(len(e.window)); e.latest.Written < length || e.latest.Written-e.second.Written <= length/4 {
		return false
	}
	e.second.CopyFrom(e.latest)
	return true
}

func (e *electrodes) check(electrode *Electrode, c int) {
	var rails dataset.Rails
	if e.layout.Rails != nil {
		rails = e.layout.Rails[c]
	}
	reading := e.checker.Check(e.window, rails)
	electrode.Contact, electrode.Microvolts = reading.Defect.String(), finite(reading.RMS)
	switch kind := e.info.Channels[c].Kind; {
	case kind == dataset.Trigger || kind == dataset.Other:
		electrode.Contact = quality.None.String() // a trigger or a thermometer may well hold still
	case e.second.LeadOff>>c&1 != 0:
		electrode.Contact = "off"
	case reading.Defect == quality.None && reading.Humming():
		electrode.Contact = "hum"
	}
}
