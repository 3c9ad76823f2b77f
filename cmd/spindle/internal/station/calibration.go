package station

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// The stages of a calibration. Before and after, the stage is empty.
const (
	Cueing   = "cueing"
	Training = "training"
)

// A calibration's samples are kept in memory, so training does not depend on the disk.
const maxCalibrationValues = 1 << 25

// CalibrationStatus says what the wearer should be doing.
type CalibrationStatus struct {
	Stage string `json:"stage"`
	// Cue is the class that is asked for, and Beeps its number, from 1.
	Cue   string `json:"cue,omitempty"`
	Beeps int    `json:"beeps"`
	// Trial counts from 1, and is 0 before the first cue.
	Trial    int     `json:"trial"`
	Trials   int     `json:"trials"`
	Progress float64 `json:"progress"`
	// Outcome says how the last calibration went.
	Outcome string `json:"outcome,omitempty"`
}

// A calibration cues the wearer by the source's own clock, and collects the trials.
type calibration struct {
	session  *Station
	protocol Protocol
	order    []int
	ctx      context.Context
	cancel   context.CancelFunc
	// ownsRecording is set if the recording is for the calibration alone. The session's control guards it.
	ownsRecording bool
	// endsSession is set if the session is to end with the last trial.
	endsSession bool
	cued        chan struct{}

	// The rest belongs to the goroutine that acquires, until cued is closed.
	first, nextCue int64
	trial          int
	spans          []dataset.Span
	chunks         []dataset.Chunk
	samples        []float32
}

// startCalibration begins to cue, and to record if the session is not doing so.
// The caller must call trials.
func (s *Station) startCalibration(p Protocol) (*calibration, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	p.Classes = p.classes()
	// Each cue can come up to a block late.
	frames := s.framesIn(p.Duration()) + int64((len(p.Classes)*p.Trials+2)*s.BlockFrames())
	values := frames * int64(len(s.Info().Channels))
	if values > maxCalibrationValues {
		return nil, errors.New("the calibration would take over 128 MB at this rate: lower --trials or --trial-length")
	}

	s.control.Lock()
	defer s.control.Unlock()
	if b := s.read(); b.calibration.Stage != "" {
		return nil, errors.New("a calibration is under way")
	}
	c := &calibration{
		session: s, protocol: p, order: p.order(), ownsRecording: !s.Brief().Recording.On,
		cued: make(chan struct{}), samples: make([]float32, 0, values),
	}
	if err := s.Session.StartRecording(); err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancel(s.life)
	s.post(func(b *board) {
		b.calibration, b.cancel = CalibrationStatus{Stage: Cueing, Trials: len(c.order)}, c.cancel
	})
	s.calibration.Store(c)
	s.background.Add(1)
	return c, nil
}

// StopCalibration abandons the calibration under way, if there is one.
func (s *Station) StopCalibration() {
	if b := s.read(); b.cancel != nil {
		b.cancel()
	}
}

// follow takes the next block, and gives the next cue when its time has come.
func (c *calibration) follow(b *device.Block) {
	s := c.session
	if c.chunks == nil {
		c.first, c.nextCue = b.Index, b.Index+s.framesIn(leadIn)
	}
	c.keep(b)
	progress := float64(b.End()-c.first) / float64(s.framesIn(c.protocol.Duration()))
	s.post(func(board *board) { board.calibration.Progress = min(1, progress) })
	if b.End() < c.nextCue {
		return
	}
	if c.trial > 0 {
		span := c.spans[c.trial-1]
		s.Annotate(dataset.Event{Onset: span.Start, Duration: span.End - span.Start, Text: c.protocol.Classes[span.Class]})
	}
	if c.trial == len(c.order) {
		s.calibration.Store(nil)
		s.post(func(board *board) {
			board.calibration.Stage, board.calibration.Cue, board.calibration.Beeps = Training, "", len(c.protocol.Classes)+1
		})
		if c.endsSession {
			s.Stop()
		}
		close(c.cued)
		return
	}
	// Timing each trial from its cue keeps the labels true after an outage.
	class := c.order[c.trial]
	c.trial, c.nextCue = c.trial+1, b.End()+s.framesIn(c.protocol.Trial)
	c.spans = append(c.spans, dataset.Span{Start: s.seconds(b.End() + s.framesIn(reaction)), End: s.seconds(c.nextCue), Class: class})
	name := c.protocol.Classes[class]
	s.cue(name)
	s.post(func(board *board) {
		board.calibration.Cue, board.calibration.Beeps, board.calibration.Trial = name, class+1, c.trial
	})
}

func (s *Station) cue(class string) {
	if s.Cue != nil {
		s.Cue(class)
	}
}

func (c *calibration) keep(b *device.Block) {
	from := len(c.samples)
	c.samples = append(c.samples, b.Samples...)
	if n := len(c.chunks); n > 0 {
		last := &c.chunks[n-1]
		if last.Index+int64(len(last.Samples)/len(c.session.Info().Channels)) == b.Index && last.LeadOff == b.LeadOff {
			last.Samples = c.samples[from-len(last.Samples):]
			return
		}
	}
	c.chunks = append(c.chunks, dataset.Chunk{Index: b.Index, Samples: c.samples[from:], LeadOff: b.LeadOff})
}

// trials waits for the last trial to end, and returns them all as a labelled recording.
func (c *calibration) trials() (*dataset.Set, error) {
	s := c.session
	defer s.background.Done()
	select {
	case <-c.cued:
	case <-c.ctx.Done():
	}
	s.control.Lock()
	defer s.control.Unlock()
	s.following.Lock()
	unfinished := s.calibration.Swap(nil) != nil
	s.following.Unlock()
	s.cue("")
	// Once the session is ending, it is for Run to stop the recording, after the last decision.
	if c.ownsRecording && s.life.Err() == nil && !c.endsSession {
		if err := s.Session.StopRecording(); err != nil {
			s.Notef("recording: %v", err)
		}
	}
	if unfinished {
		return nil, fmt.Errorf("the calibration was cut short after %d of %d trials", max(0, c.trial-1), len(c.order))
	}
	signal := dataset.Recording{Name: s.Info().Name, Group: s.Info().Name, Layout: s.Info().Layout(), Spans: c.spans, Play: c.play}
	return &dataset.Set{Classes: c.protocol.Classes, Recordings: []dataset.Recording{signal}}, nil
}

func (c *calibration) play(ctx context.Context, yield func(dataset.Chunk) error) error {
	for _, chunk := range c.chunks {
		if err := cmp.Or(ctx.Err(), yield(chunk)); err != nil {
			return err
		}
	}
	return nil
}

// RunCalibration is Run for a session that does nothing but cue the wearer. It
// returns the trials even if the disk has failed, which the status then shows.
func (s *Station) RunCalibration(ctx context.Context, p Protocol) (*dataset.Set, error) {
	c, err := s.startCalibration(p)
	if err != nil {
		return nil, err
	}
	defer c.cancel()
	s.Notef("%d trials in %v, with %s", len(c.order), p.Duration(), c.protocol.legend())
	c.endsSession = true
	ran := make(chan error)
	go func() { ran <- s.Run(ctx) }()
	trials, err := c.trials()
	if runErr := <-ran; err != nil {
		return nil, cmp.Or(runErr, err)
	}
	return trials, nil
}

// Calibrate cues the wearer, trains a model and takes it up, all in the
// background. The model is saved beside the recording, and replaces no file.
func (s *Station) Calibrate(p Protocol) error {
	if s.Train == nil {
		return errors.New("this source cannot follow cues: calibrate a sensor")
	}
	c, err := s.startCalibration(p)
	if err != nil {
		return err
	}
	s.background.Go(func() {
		defer c.cancel()
		outcome, err := c.trainAndOffer()
		if errors.Is(err, context.Canceled) {
			outcome = "the training was cancelled"
		} else if err != nil {
			outcome = err.Error()
		}
		s.post(func(b *board) { b.calibration, b.cancel = CalibrationStatus{Outcome: outcome}, nil })
		s.Notef("calibration: %s", outcome)
	})
	return nil
}

func (c *calibration) trainAndOffer() (outcome string, err error) {
	s := c.session
	trials, err := c.trials()
	if err != nil {
		return "", err
	}
	file := s.Status().Recording.File
	path := fmt.Sprintf("%s-%d.safetensors", strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), c.first)
	path = filepath.Join(s.folder, path)
	m, summary, err := s.Train(c.ctx, trials, path)
	if err != nil {
		return "", err
	}
	return summary + "; saved as " + path, s.SetModel(m, path)
}
