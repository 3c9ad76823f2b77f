package quality

import (
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// A filter still rings with a fault that has passed while its output is this
// many times the largest of the unfiltered channels.
const ringingRatio = 3

// Findings are what a Screen makes of one window.
type Findings struct {
	// Readings has one for each row of the window's Raw: the pipeline's channels,
	// and then the other electrodes that they depend on.
	Readings []Reading
	// LeadOff has bit r set if the sensor reported row r's electrode off.
	LeadOff        uint64
	LooseReference bool
	// Bad marks the pipeline's channels that are faulty or depend on an electrode
	// that is, and BadCount counts them.
	Bad      []bool
	BadCount int
}

// Faulty reports whether there is hard evidence against a row's own electrode.
func (f *Findings) Faulty(row int) bool {
	return f.LeadOff>>row&1 != 0 || f.Readings[row].Defect >= Flat
}

// Repairable reports whether the bad channels, if any, are few enough for a Repairer.
func (f *Findings) Repairable() bool { return f.BadCount <= MostRepaired(len(f.Bad)) }

// A Screen checks every electrode behind the windows of one stream.
type Screen struct {
	stream    *pipeline.Stream
	names     []string
	checker   *Checker
	reference *ReferenceChecker
	// referenceRow is the channel that is also the reference, or -1.
	referenceRow int
	findings     Findings
}

// NewScreen returns a screen for a stream that was made from spec.
func NewScreen(spec pipeline.Spec, stream *pipeline.Stream) *Screen {
	s := &Screen{
		stream: stream, names: ChannelNames(spec), referenceRow: -1,
		checker:   NewChecker(spec.Rate, spec.Window),
		reference: NewReferenceChecker(spec.Rate, spec.Window, spec.Channels),
	}
	for _, electrode := range stream.Electrodes() {
		s.names = append(s.names, electrode.Name)
	}
	if own, err := dataset.MatchChannels([]string{spec.Reference}, spec.Names); err == nil && spec.Reference != "" {
		s.referenceRow = own[0]
	}
	s.findings = Findings{Readings: make([]Reading, len(s.names)), Bad: make([]bool, spec.Channels)}
	return s
}

// ChannelNames names a spec's channels, by number if it has no names for them.
func ChannelNames(spec pipeline.Spec) []string {
	names := append([]string{}, spec.Names...)
	for c := len(names); c < spec.Channels; c++ {
		names = append(names, "channel "+strconv.Itoa(c+1))
	}
	return names
}

// Names names the rows of the findings.
func (s *Screen) Names() []string { return s.names }

// Reset readies the screen for another signal.
func (s *Screen) Reset() {
	clear(s.findings.Bad)
	s.reference.Reset()
}

// Check judges the next window. The findings are valid until the next call.
func (s *Screen) Check(w *pipeline.Window) *Findings {
	f, length := &s.findings, s.checker.length
	var largest float32
	for row := range f.Readings {
		f.Readings[row] = s.checker.Check(w.Raw[row*length:][:length], s.stream.Rails(row))
		largest = max(largest, f.Readings[row].RMS)
	}
	f.LeadOff, f.LooseReference = w.LeadOff, s.reference.mayBeLoose(largest) && s.reference.Loose(w.Raw)
	all := f.LooseReference || s.referenceRow >= 0 && f.Faulty(s.referenceRow)
	for c, wasBad := range f.Bad {
		f.Bad[c] = all || f.Faulty(c) || wasBad && ringing(w.Filtered[c*length:][:length], largest)
	}
	for e, electrode := range s.stream.Electrodes() {
		if f.Faulty(len(f.Bad) + e) {
			for _, c := range electrode.Feeds {
				f.Bad[c] = true
			}
		}
	}
	f.BadCount = 0
	for _, bad := range f.Bad {
		if bad {
			f.BadCount++
		}
	}
	return f
}

func ringing(filtered []float32, largest float32) bool {
	return len(filtered) >= minSamples && deviation(kernel.SurveyOf(filtered), len(filtered)) > ringingRatio*largest
}
