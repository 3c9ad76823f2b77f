package live

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
)

// StatePrefix begins the annotation that records a change of state.
const StatePrefix = dataset.OwnPrefix + "state "

// An engine is one model at work on the frames from some point on.
type engine struct {
	model   *model.Model
	path    string
	stream  *model.Stream
	encoder *decisions.Encoder
	// annotations holds the text for each state, ready made.
	annotations map[string]string
	// interval is the time that a first decision takes, and a bound on any other.
	interval float64
	// recording is set if the engine has seen no frame that this does not hold.
	recording *recording
}

func (s *Session) newEngine(m *model.Model, path string) (*engine, error) {
	stream, err := m.NewStream(s.info.Layout(), s.options.Smoothing)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit %s: %w", path, s.info.Name, err)
	}
	rate := m.Pipeline.Rate
	if rate == 0 {
		rate = s.info.Rate
	}
	e := &engine{
		model: m, path: path, stream: stream,
		encoder:     decisions.NewEncoder(m.Classes, s.info.Name, s.info.Start),
		annotations: map[string]string{model.Unknown: StatePrefix + model.Unknown},
		interval:    float64(max(m.Pipeline.Window, m.Pipeline.Hop)) / rate,
	}
	for _, class := range m.Classes {
		e.annotations[class] = StatePrefix + class
	}
	return e, nil
}

// offer hands a model to the classifying goroutine, unless it does not fit.
func (s *Session) offer(m *model.Model, path string) error {
	e, err := s.newEngine(m, path)
	if err == nil {
		s.offered.Store(e)
	}
	return err
}

// A classifier is the state of the goroutine that classifies.
//
// A new engine needs a window of frames before it can decide, so the current
// one goes on until then, and the decisions have no hole.
type classifier struct {
	session               *Session
	current, next         *engine
	fromCurrent, fromNext func(*model.Decision) error

	recording *recording
	// annotated is the last state that the recording was told of.
	annotated string
	decision  Decision
	line      []byte
}

func (s *Session) classify() {
	c := &classifier{session: s, current: s.first}
	s.first = nil // so that it is freed when it is replaced
	c.fromCurrent = func(d *model.Decision) error { c.publish(d); return nil }
	c.fromNext = func(d *model.Decision) error { c.promote(d.Sample); c.publish(d); return nil }
	for batch := range s.frames.Batches() {
		for i := range batch.Len() {
			c.take(batch.At(i))
		}
	}
	// The streams only pass on emit's errors, and there are none.
	if c.current != nil {
		_ = c.current.stream.Flush(c.fromCurrent)
	}
}

func (c *classifier) take(head run, samples []float32) {
	if head.recording != c.recording {
		c.changeRecording(head.recording)
	}
	if head.reached != nil {
		close(head.reached)
		return
	}
	if e := c.session.offered.Swap(nil); e != nil {
		c.next, e.recording = e, c.recording
		if c.current == nil {
			c.promote(head.index)
		}
	}
	// The new engine goes first, so that the old one adds nothing once it has spoken.
	chunk, old := dataset.Chunk{Index: head.index, Samples: samples, LeadOff: head.leadOff}, c.current
	if c.next != nil {
		_ = c.next.stream.Write(chunk, c.fromNext)
	}
	if old != nil && old == c.current {
		_ = old.stream.Write(chunk, c.fromCurrent)
	}
}

// changeRecording starts the model afresh with a new recording's first frame,
// as a replay will, so that the two agree.
func (c *classifier) changeRecording(r *recording) {
	c.recording, c.annotated = r, ""
	if newest := cmp.Or(c.next, c.current); r != nil && newest != nil {
		c.next, _ = c.session.newEngine(newest.model, newest.path) // it has fitted once
		c.next.recording = r
	}
}

func (c *classifier) promote(frame int64) {
	e, old := c.next, c.current
	if e == nil {
		return
	}
	c.current, c.next = e, nil
	if old == nil || old.model != e.model {
		c.session.announce(e, frame)
	}
}

// announce posts the model that classifies from a frame on.
func (s *Session) announce(e *engine, frame int64) {
	layers := make([]Layer, len(e.model.LayerWidths()))
	if e.model.Baseline != nil {
		for i, usual := range e.model.Baseline.Layers {
			layers[i].Low, layers[i].High = usual.Entropy.Low, usual.Entropy.High
		}
	}
	probabilities := make([]float32, len(e.model.Classes))
	s.post(func(b *board) {
		m := &b.model
		m.Name, m.Classes, m.Probabilities, m.Layers = filepath.Base(e.path), e.model.Classes, probabilities, layers
		m.Loads, m.due = m.Loads+1, s.seconds(frame)+e.interval
	})
}

func (c *classifier) publish(d *model.Decision) {
	s, e := c.session, c.current
	s.post(func(b *board) { b.model.update(d, e.interval) })
	c.decision = Decision{*d, e.encoder}
	if r := c.recording; r != nil && r == e.recording {
		if d.State != c.annotated {
			c.annotated = d.State
			r.annotate(d.End, 0, e.annotations[d.State])
		}
		c.line = c.decision.AppendJSON(c.line[:0])
		r.recorder.Log(int64(d.End*s.info.Rate+0.5)-1, c.line)
	}
	for _, output := range s.options.Outputs {
		output.Decide(&c.decision)
	}
}

func (m *ModelStatus) update(d *model.Decision, interval float64) {
	m.Decisions++
	m.State, m.health, m.cause, m.end, m.due = d.State, d.Health, d.Cause, d.End, d.End+interval
	copy(m.Probabilities, d.Probabilities)
	for i, entropy := range d.Entropy {
		m.Layers[i].Entropy = finite(entropy)
	}
	for i, reading := range d.Layers {
		l := &m.Layers[i]
		l.Pooled, l.KL, l.Dead, l.Distance = finite(reading.Pooled), finite(reading.KL), finite(reading.Dead), finite(reading.Distance)
	}
}
