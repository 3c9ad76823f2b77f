package live

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/queue"
)

// What a session notes in a recording about its model.
const (
	// StatePrefix begins the annotation that records a change of state.
	StatePrefix = dataset.OwnPrefix + "state "
	// ModelPrefix begins the one that gives the ID and name of the model that decides from there on.
	ModelPrefix = dataset.OwnPrefix + "model "

	// noModel begins the one that says why none decides from there on, though one was asked for.
	noModel      = dataset.OwnPrefix + "no-model "
	unclassified = dataset.OwnPrefix + "unclassified: the model fell behind"
)

// The model may fall this far behind before frames pass it by.
const (
	backlogSeconds = 10
	backlogValues  = 1 << 20
	backlogEntries = 1024
	// markersPerBlock is room for far more than any real source sets.
	markersPerBlock = 64
)

// An entry of the model's queue is consecutive frames, or else a marker, or else a call to catch up.
type entry struct {
	index   int64
	leadOff uint64
	isBreak bool
	// recording is the one that holds the frames or the marker, if any.
	recording *recording
	marker    dataset.Event
	// reached, if set, is closed when the model gets this far.
	reached chan struct{}
}

// An engine is one model at work on the frames from some point on.
type engine struct {
	model   *model.Model
	path    string
	id      string
	stream  *model.Stream
	encoder model.Encoder
	// annotations holds the text for each state, ready made.
	annotations map[string]string
	// recording is set if the engine has seen no frame that this does not hold.
	recording *recording
	// began is the time of its first frame, once it has had one.
	began    float64
	hasBegun bool
	// decided is the end of its latest window.
	decided float64
	// dropped counts the markers without a decision that have been told of.
	dropped pipeline.Dropped
}

// hasSeenAnEpoch reports whether a locked model can take over, though no marker has let it decide.
func (e *engine) hasSeenAnEpoch(now float64) bool {
	if !e.hasBegun {
		e.began, e.hasBegun = now, true
	}
	epoch := e.model.Pipeline.Epoch
	return epoch != nil && now-e.began >= max(epoch.End, 0)-min(epoch.Start, 0)
}

// A classifier takes frames and markers to decisions, on a goroutine of its own.
//
// A new engine needs a window of frames before it can decide, so the current
// one goes on until then, and the decisions have no hole.
type classifier struct {
	session *Session
	input   *queue.Queue[entry, float32]
	offered atomic.Pointer[engine]
	// due is the frame before which no window can end, so that run need not wake for every block.
	due atomic.Int64

	// These belong to putFrames. skippedFrom is the first frame that the model is missing, or -1.
	skippedFrom int64
	lastQueued  *recording

	// These belong to run.
	current, next         *engine
	fromCurrent, fromNext func(*model.Decision) error
	recording             *recording
	markers               []dataset.Event
	end                   int64
	// annotated is the last state that the recording was told of.
	annotated string
	decision  Decision
	line      []byte

	mu     sync.Mutex
	status ModelStatus
	// refusal is why the latest model file cannot be used.
	refusal error
	// wanted is set once there is a model to give frames to.
	wanted atomic.Bool
}

func newClassifier(s *Session) *classifier {
	channels, share := len(s.info.Channels), 1
	if s.options.Lossless {
		share = 4 // a source that waits fills whatever room there is, and loses nothing by less
	}
	backlog := max(s.BlockFrames(), min(int(backlogSeconds*s.info.Rate), backlogValues/channels)/share)
	c := &classifier{
		session: s, input: queue.New[entry, float32](backlogEntries/share, backlog*channels), skippedFrom: -1,
		markers: make([]dataset.Event, 0, markersPerBlock), status: ModelStatus{State: model.Unknown},
	}
	c.fromCurrent = func(d *model.Decision) error { c.publish(d); return nil }
	c.fromNext = func(d *model.Decision) error { c.promote(d.Sample); c.publish(d); return nil }
	return c
}

func (c *classifier) newEngine(m *model.Model, path string) (*engine, error) {
	info := c.session.info
	stream, err := m.NewStream(info.Layout(), c.session.options.Smoothing)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit %s: %w", path, info.Name, err)
	}
	e := &engine{
		model: m, path: path, id: m.ID(), stream: stream,
		encoder:     model.Encoder{Classes: m.Classes, Source: info.Name, Start: info.Start},
		annotations: map[string]string{model.Unknown: StatePrefix + model.Unknown},
	}
	for _, class := range m.Classes {
		e.annotations[class] = StatePrefix + class
	}
	return e, nil
}

// offer hands a model to run, unless it does not fit.
func (c *classifier) offer(m *model.Model, path string) error {
	if m == nil {
		c.offered.Store(&engine{})
		return nil
	}
	e, err := c.newEngine(m, path)
	if err != nil {
		return err
	}
	c.offered.Store(e)
	c.wanted.Store(true)
	c.refuse(nil)
	return nil
}

// putFrames queues a block. If there is no room, it marks what the model has missed once there is.
func (c *classifier) putFrames(b *device.Block, r *recording) {
	s := c.session
	if !c.wanted.Load() {
		return
	}
	put := c.input.Put
	if b.End() < c.due.Load() && c.offered.Load() == nil && r == c.lastQueued {
		put = c.input.Hold
	}
	c.lastQueued = r
	if !put(entry{index: b.Index, leadOff: b.LeadOff, isBreak: b.Break, recording: r}, b.Samples, s.options.Lossless) {
		if c.skippedFrom < 0 {
			c.skippedFrom = b.Index
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.status.Skipped += int64(b.Frames)
		return
	}
	if c.skippedFrom >= 0 && r != nil {
		r.annotate(s.seconds(c.skippedFrom), s.seconds(b.Index-c.skippedFrom), unclassified)
	}
	c.skippedFrom = -1
}

// putMarker queues a marker. If there is no room, its frames have none either.
func (c *classifier) putMarker(marker dataset.Event, r *recording) {
	if c.wanted.Load() {
		c.input.Put(entry{marker: marker, recording: r}, nil, c.session.options.Lossless)
	}
}

// catchUp waits until all that has been queued is classified.
func (c *classifier) catchUp() {
	if reached := make(chan struct{}); c.wanted.Load() && c.input.Put(entry{reached: reached}, nil, true) {
		<-reached
	}
}

// run ignores the streams' errors, since they only pass on emit's and there are none.
func (c *classifier) run() {
	for batch := range c.input.Batches() {
		for i := range batch.Len() {
			c.take(batch.At(i))
		}
		c.countDropped()
		c.due.Store(c.nextDue())
	}
	c.flushMarkers()
	if c.current != nil {
		_ = c.current.stream.Flush(c.fromCurrent)
	}
	c.countDropped()
}

// nextDue errs on the early side. Only a model that slides alone keeps a timetable.
func (c *classifier) nextDue() int64 {
	e := c.current
	if e == nil || c.next != nil || e.model.Pipeline.Epoch != nil {
		return 0
	}
	return int64((e.decided + float64(e.model.Pipeline.Hop)/e.model.Pipeline.Rate) * c.session.info.Rate)
}

func (c *classifier) take(e entry, samples []float32) {
	if e.recording != c.recording {
		c.flushMarkers()
		c.changeRecording(e.recording)
	}
	switch {
	case e.reached != nil:
		close(e.reached)
	case e.marker.Text != "":
		c.markers = append(c.markers, e.marker)
	default:
		c.takeOffer(e.index)
		c.write(dataset.Chunk{Index: e.index, Samples: samples, LeadOff: e.leadOff, Break: e.isBreak})
	}
}

// flushMarkers gives the model the markers that no more frames will carry.
func (c *classifier) flushMarkers() {
	if len(c.markers) > 0 {
		c.write(dataset.Chunk{Index: c.end})
	}
}

func (c *classifier) write(chunk dataset.Chunk) {
	chunk.Events, c.markers = c.markers, c.markers[:0]
	c.end = chunk.Index + int64(len(chunk.Samples)/len(c.session.info.Channels))
	if c.next != nil && c.next.hasSeenAnEpoch(c.session.seconds(chunk.Index)) {
		c.promote(chunk.Index)
	}
	// The new engine goes first, so that the old one adds nothing once it has spoken.
	old := c.current
	if c.next != nil {
		_ = c.next.stream.Write(chunk, c.fromNext)
	}
	if old != nil && old == c.current {
		_ = old.stream.Write(chunk, c.fromCurrent)
	}
}

func (c *classifier) takeOffer(frame int64) {
	switch e := c.offered.Swap(nil); {
	case e == nil:
	case e.model == nil:
		c.current, c.next = nil, nil
		c.announce(ModelStatus{State: model.Unknown})
	default:
		c.prepare(e)
		if c.current == nil || c.end == 0 {
			c.promote(frame)
		}
	}
}

// prepare makes e the engine to come, with the times of the recording that it will log to.
func (c *classifier) prepare(e *engine) {
	c.next, e.recording = e, c.recording
	if c.recording != nil {
		e.encoder.Start = c.recording.start
	}
}

// changeRecording starts the model afresh with a new recording's first frame,
// as a replay will, so that the two agree.
func (c *classifier) changeRecording(r *recording) {
	c.recording = r
	switch newest := cmp.Or(c.next, c.current); {
	case r == nil || newest == nil:
	case c.end == 0: // it is fresh as it is
		c.prepare(newest)
		c.promote(0)
	default:
		fresh, _ := c.newEngine(newest.model, newest.path) // it has fitted once
		c.prepare(fresh)
	}
}

// promote lets the engine to come decide, from a frame on.
func (c *classifier) promote(frame int64) {
	e, old := c.next, c.current
	if e == nil {
		return
	}
	c.current, c.next, c.annotated = e, nil, ""
	at := c.session.seconds(frame)
	if old == nil || old.model != e.model {
		c.announce(e.describe(at))
	}
	if r := e.recording; r != nil && r == c.recording {
		r.annotate(at, 0, ModelPrefix+e.id+" "+filepath.Base(e.path))
	}
}

func (c *classifier) publish(d *model.Decision) {
	s, e := c.session, c.current
	e.decided = d.End
	c.post(d)
	c.decision = Decision{Decision: *d, By: e.model, encoder: &e.encoder}
	if r := c.recording; r != nil && r == e.recording {
		if d.State != c.annotated && e.model.Target == "" {
			c.annotated = d.State
			r.annotate(d.End, 0, e.annotations[d.State])
		}
		c.line = c.decision.AppendJSON(c.line[:0])
		c.line = append(c.line[:len(c.line)-len("}\n")], r.lineEnd...)
		r.recorder.Log(s.framesIn(d.End)-1, c.line)
	}
	for _, output := range s.options.Outputs {
		output.Decide(&c.decision)
	}
}
