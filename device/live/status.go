package live

import (
	"math"

	"github.com/spindle-eeg/spindle/core/monitor"
)

// Status is a snapshot of a session.
type Status struct {
	Source string  `json:"source"`
	Rate   float64 `json:"rate"`
	// Patient is the wearer's code.
	Patient string `json:"patient,omitempty"`
	// Seconds is the source's time at the end of the latest frame.
	Seconds float64 `json:"seconds"`
	// Frames counts those received, and Lost those that the source missed, up to this moment.
	Frames int64 `json:"frames"`
	Lost   int64 `json:"lost"`
	// Health covers the sensor, the disk, the model and outputs that have never worked. Cause is empty if it is OK.
	Health monitor.Health `json:"health"`
	Cause  string         `json:"cause,omitempty"`
	// Outage says why no samples are arriving, and OutageSeconds for how long.
	Outage        string      `json:"outage,omitempty"`
	OutageSeconds float64     `json:"outage_seconds,omitempty"`
	Electrodes    []Electrode `json:"electrodes"`
	// Model is nil if none is in use. If one was asked for, NoModel then says why.
	Model     *ModelStatus    `json:"model,omitempty"`
	NoModel   string          `json:"no_model,omitempty"`
	Recording RecordingStatus `json:"recording"`
	Marker    *Marker         `json:"marker,omitempty"`
	Outputs   []OutputStatus  `json:"outputs,omitempty"`
}

// Verdict gives the health and its cause in one line.
func (s Status) Verdict() string {
	if s.Cause == "" {
		return s.Health.String()
	}
	return s.Health.String() + ": " + s.Cause
}

// Status may be called at any time, from any goroutine.
func (s *Session) Status() Status { return s.status(true) }

// Brief is Status without the work of measuring band powers, for those who ask often.
func (s *Session) Brief() Status { return s.status(false) }

func (s *Session) status(bands bool) Status {
	p := s.timeline.now()
	status := Status{
		Source: s.info.Name, Rate: s.info.Rate, Seconds: s.seconds(p.end), Frames: p.frames, Lost: p.lost,
		Outage: p.outage, OutageSeconds: p.silence.Seconds(), Electrodes: s.electrodes.unknown, Marker: s.marker.Load(),
	}
	status.Recording, status.Patient = s.recordingStatus()
	if p.outage == "" {
		status.Electrodes = s.electrodes.judge(bands)
	}
	for _, output := range s.options.Outputs {
		status.Outputs = append(status.Outputs, output.Status())
	}
	if m := s.classifier.snapshot(p, true); m.Model == nil {
		status.NoModel = m.Problem
	} else {
		status.Model = &m
	}
	status.Health, status.Cause = status.judge()
	return status
}

// judge names what is most urgent.
func (s *Status) judge() (monitor.Health, string) {
	switch {
	case s.Outage != "":
		return monitor.Fault, "sensor: " + s.Outage
	case s.Recording.On && s.Recording.Problem != "":
		return monitor.Fault, "recording: " + s.Recording.Problem
	case s.NoModel != "":
		return monitor.Fault, "model: " + s.NoModel
	}
	health, cause := s.judgeSignal()
	for _, output := range s.Outputs {
		if output.NeverWorked && health != monitor.Fault {
			return monitor.Fault, output.Name + ": " + output.Problem
		}
	}
	return health, cause
}

// judgeSignal goes by the model, but a locked one sees nothing between markers.
func (s *Status) judgeSignal() (monitor.Health, string) {
	if s.Model == nil || s.Model.Locked {
		for _, electrode := range s.Electrodes {
			if fault := electrode.Fault(); fault != "" {
				return monitor.Fault, fault
			}
		}
	}
	if s.Model == nil {
		return monitor.OK, ""
	}
	return s.Model.health, s.Model.cause
}

// finite keeps a reading within what JSON can say.
func finite(v float32) float32 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return max(-math.MaxFloat32, min(v, math.MaxFloat32))
}
