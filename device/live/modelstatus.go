package live

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
)

// ModelStatus describes the model in use and its latest decision.
type ModelStatus struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Path and Model are the file and what it holds.
	Path  string       `json:"-"`
	Model *model.Model `json:"-"`
	// Locked is set if the model decides once for each marker.
	Locked  bool     `json:"locked,omitempty"`
	Classes []string `json:"classes"`
	// Target names what a regression model estimates. It has no classes.
	Target string `json:"target,omitempty"`

	// Decided is false until this model's first decision, and the rest of this group means nothing.
	Decided       bool      `json:"decided"`
	Label         string    `json:"label,omitempty"`
	Marker        string    `json:"marker,omitempty"`
	Probabilities []float32 `json:"probabilities"`
	Layers        []Layer   `json:"layers"`
	// ExpectedAccuracy is as in a model.Decision.
	ExpectedAccuracy float32 `json:"expected_accuracy,omitempty"`

	// Stands is set if the latest decision is fresh and sound. If not, State is model.Unknown and Value nil.
	Stands bool     `json:"stands"`
	State  string   `json:"state"`
	Value  *float32 `json:"value,omitempty"`

	// Decisions counts those of all models.
	Decisions int64 `json:"decisions"`
	// Skipped counts the frames that the model was too slow to be given.
	Skipped int64 `json:"skipped"`
	// Undecided counts the markers for which a locked model had no whole epoch.
	Undecided int `json:"undecided,omitempty"`
	// Loads counts the models taken up, this one included.
	Loads int `json:"loads"`
	// Problem says why a newer model file was refused.
	Problem string `json:"problem,omitempty"`

	value    float32
	unusable bool
	health   monitor.Health
	cause    string
	// interval is the time that a first decision takes, and a bound on any other.
	// end is where the latest window ended, and due when the next should have. All are in seconds.
	interval, end, due float64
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

// describe returns the status of a model that classifies from a time on.
func (e *engine) describe(at float64) ModelStatus {
	m, spec := e.model, e.model.Pipeline
	next := ModelStatus{
		Name: filepath.Base(e.path), ID: e.id, Path: e.path, Model: m, Locked: spec.Epoch != nil, Classes: m.Classes, Target: m.Target,
		Probabilities: make([]float32, len(m.Classes)), Layers: make([]Layer, len(m.LayerWidths())), State: model.Unknown,
		interval: float64(max(spec.Window, spec.Hop)) / spec.Rate,
	}
	next.due = at + next.interval
	if m.Baseline != nil {
		for i, usual := range m.Baseline.Layers {
			next.Layers[i].Low, next.Layers[i].High = usual.Entropy.Low, usual.Entropy.High
		}
	}
	return next
}

func (c *classifier) announce(next ModelStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next.Decisions, next.Skipped = c.status.Decisions, c.status.Skipped
	next.Undecided, next.Loads = c.status.Undecided, c.status.Loads
	if next.Model != nil {
		next.Loads++
	}
	c.status = next
}

func (c *classifier) post(d *model.Decision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := &c.status
	m.Decisions++
	m.Decided, m.Label, m.Marker = true, d.Label, d.Marker
	m.State, m.value = cmp.Or(d.State, model.Unknown), finite(d.Value)
	m.ExpectedAccuracy = finite(d.ExpectedAccuracy)
	m.health, m.cause, m.unusable = d.Health, d.Cause, d.Unusable
	m.end, m.due = d.End, d.End+m.interval
	copy(m.Probabilities, d.Probabilities)
	for i, entropy := range d.Entropy {
		m.Layers[i].Entropy = finite(entropy)
	}
	for i, reading := range d.Layers {
		l := &m.Layers[i]
		l.Pooled, l.KL, l.Dead, l.Distance = finite(reading.Pooled), finite(reading.KL), finite(reading.Dead), finite(reading.Distance)
	}
}

// countDropped tells of the markers that have given no decision, and why.
func (c *classifier) countDropped() {
	e := c.current
	if e == nil || e.stream.Dropped() == e.dropped {
		return
	}
	now, before := e.stream.Dropped(), e.dropped
	e.dropped = now
	for reason, markers := range map[string]int{
		"its epoch reaches past the signal": now.Edge - before.Edge,
		"samples of its epoch were lost":    now.Gap - before.Gap,
		"it came too late":                  now.Late - before.Late,
	} {
		for range markers {
			c.session.Notef("no decision for a marker: %s", reason)
		}
		c.mu.Lock()
		c.status.Undecided += markers
		c.mu.Unlock()
	}
}

func (c *classifier) refuse(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusal = err
}

// neverLoaded says why there is no model, if one was asked for.
func (c *classifier) neverLoaded() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wanted.Load() || c.refusal == nil {
		return nil
	}
	return fmt.Errorf("model: %w", c.refusal)
}

// snapshot copies the status, and voids a decision that events have overtaken.
// Only a deep copy has slices and a problem of its own.
func (c *classifier) snapshot(p progress, deep bool) ModelStatus {
	c.mu.Lock()
	m := c.status
	if deep {
		m.Probabilities, m.Layers, m.Problem = slices.Clone(m.Probabilities), slices.Clone(m.Layers), describe(c.refusal)
	}
	c.mu.Unlock()
	s := c.session
	// A lossless source runs ahead whenever its reader is slow.
	if !s.options.Lossless && m.Model != nil && !m.Locked && s.seconds(p.end) > m.due+overdue.Seconds() {
		m.health, m.cause = monitor.Fault, "no recent decision: samples were lost, or the model is too slow"
		m.unusable = true
	}
	m.Stands = m.Decided && p.outage == "" && !m.unusable && s.seconds(p.resumed) <= m.end
	if !m.Stands {
		m.State = model.Unknown
	} else if deep && m.Target != "" {
		m.Value = new(m.value)
	}
	return m
}

// State is the class after smoothing, or model.Unknown if no fresh decision stands behind it.
func (s *Session) State() string {
	m := s.classifier.snapshot(s.timeline.now(), false)
	return m.State
}

// Value is a regression model's estimate, if a fresh and sound one stands.
func (s *Session) Value() (value float32, ok bool) {
	m := s.classifier.snapshot(s.timeline.now(), false)
	return m.value, m.Stands && m.Target != ""
}
