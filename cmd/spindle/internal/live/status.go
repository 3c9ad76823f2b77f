package live

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
)

// patience is how overdue samples or a decision may be before that is a fault.
const patience = 2 * time.Second

// Status is a snapshot of a session.
type Status struct {
	Source string  `json:"source"`
	Rate   float64 `json:"rate"`
	// Seconds is the source's time at the end of the latest frame.
	Seconds float64 `json:"seconds"`
	// Frames counts those received, and Lost those that the source missed.
	Frames int64 `json:"frames"`
	Lost   int64 `json:"lost"`
	// Health covers the sensor, the disk and the model. Cause is empty if it is OK.
	Health monitor.Health `json:"health"`
	Cause  string         `json:"cause,omitempty"`
	// Outage says why no samples are arriving.
	Outage      string            `json:"outage,omitempty"`
	Electrodes  []Electrode       `json:"electrodes"`
	Model       *ModelStatus      `json:"model,omitempty"`
	Recording   RecordingStatus   `json:"recording"`
	Marker      *Marker           `json:"marker,omitempty"`
	Calibration CalibrationStatus `json:"calibration"`
	Outputs     []OutputStatus    `json:"outputs,omitempty"`
}

// Verdict gives the health and its cause in one line.
func (s Status) Verdict() string {
	if s.Cause == "" {
		return s.Health.String()
	}
	return s.Health.String() + ": " + s.Cause
}

// ModelStatus describes the model in use and its latest decision.
type ModelStatus struct {
	Name          string    `json:"name"`
	Classes       []string  `json:"classes"`
	Probabilities []float32 `json:"probabilities"`
	State         string    `json:"state"`
	Layers        []Layer   `json:"layers"`
	Decisions     int64     `json:"decisions"`
	// Skipped counts the frames that the model was too slow to be given.
	Skipped int64 `json:"skipped"`
	// Loads counts the models taken up, this one included.
	Loads int `json:"loads"`
	// Problem says why a newer model file was refused.
	Problem string `json:"problem,omitempty"`

	health monitor.Health
	cause  string
	// end is where the latest window ended, and due when the next is overdue, in seconds.
	end, due float64
}

// A Layer holds the monitor's readings of one layer, and its entropy's usual band.
type Layer struct {
	Entropy  float32 `json:"entropy"`
	Low      float32 `json:"low"`
	High     float32 `json:"high"`
	Pooled   float32 `json:"pooled"`
	KL       float32 `json:"kl"`
	Dead     float32 `json:"dead"`
	Distance float32 `json:"distance"`
}

// board is what the session's goroutines post for others to read. Its lock is
// never held over anything slower than a copy.
type board struct {
	frames, lost int64
	// end follows the latest frame, and resumed is the first since the latest gap.
	end, resumed int64
	arrival      time.Time
	model        ModelStatus
	marker       *Marker
	calibration  CalibrationStatus
	// cancel abandons the calibration.
	cancel context.CancelFunc
	// past sums up the recordings that have ended.
	past RecordingStatus
}

// Status may be called at any time, from any goroutine.
func (s *Session) Status() Status {
	b, outage := s.read(true)
	status := Status{
		Source: s.info.Name, Rate: s.info.Rate, Seconds: s.seconds(b.end), Frames: b.frames, Lost: b.lost,
		Outage: outage, Electrodes: s.electrodes.unknown,
		Recording: s.recordingStatus(b.past), Marker: b.marker, Calibration: b.calibration,
	}
	if outage == "" {
		status.Electrodes = s.electrodes.judge(s.scope, b.frames)
	}
	for _, output := range s.options.Outputs {
		status.Outputs = append(status.Outputs, output.Status())
	}
	if b.model.Loads > 0 {
		status.Model = &b.model
	}
	status.Health, status.Cause = status.judge()
	return status
}

// State is the class after smoothing, or model.Unknown if no fresh decision stands behind it.
func (s *Session) State() string {
	b, _ := s.read(false)
	return b.model.State
}

// read copies the board, and voids a decision that events have overtaken.
func (s *Session) read(deep bool) (b board, outage string) {
	s.mu.Lock()
	b = s.board
	if deep {
		b.model.Probabilities = slices.Clone(b.model.Probabilities)
		b.model.Layers = append([]Layer{}, b.model.Layers...)
	}
	s.mu.Unlock()

	if s.options.Outage != nil {
		outage = s.options.Outage()
	}
	// A lossless source falls silent, or runs ahead, whenever its reader is slow.
	if !s.options.Lossless {
		if outage == "" && time.Since(b.arrival) > patience {
			outage = fmt.Sprintf("no samples for %v", patience)
		}
		if s.seconds(b.end) > b.model.due+patience.Seconds() {
			b.model.health, b.model.cause = monitor.Fault, "no recent decision: samples were lost, or the model is too slow"
		}
	}
	if outage != "" || b.model.health == monitor.Fault || s.seconds(b.resumed) > b.model.end {
		b.model.State = model.Unknown
	}
	return b, outage
}

// judge names what is most urgent.
func (s *Status) judge() (monitor.Health, string) {
	switch {
	case s.Outage != "":
		return monitor.Fault, "sensor: " + s.Outage
	case s.Recording.Problem != "":
		return monitor.Fault, "recording: " + s.Recording.Problem
	case s.Model != nil:
		return s.Model.health, s.Model.cause
	}
	for _, electrode := range s.Electrodes {
		if fault := electrode.Fault(); fault != "" {
			return monitor.Fault, fault
		}
	}
	return monitor.OK, ""
}

// post changes the board.
func (s *Session) post(change func(*board)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.board)
}

// finite keeps a reading within what JSON can say.
func finite(v float32) float32 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return max(-math.MaxFloat32, min(v, math.MaxFloat32))
}
