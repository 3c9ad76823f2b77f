// Package station owns a folder of recordings and models, and the present
// session. The dashboard, the terminal and calibration are its clients.
package station

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
)

// A Station adds calibration and a scope to a session. It can be handed to its
// clients before Open, which they wait for by being the session's outputs.
type Station struct {
	*live.Session
	// Cue is told each class that the wearer is asked for, between two reads,
	// and "" afterwards.
	Cue func(class string)
	// Train fits a model to a calibration, and saves it at path. The summary is for the wearer.
	// Without it, Calibrate is refused.
	Train func(ctx context.Context, trials *dataset.Set, path string) (m *model.Model, summary string, err error)

	folder      string
	scope       *scope
	calibration atomic.Pointer[calibration]
	// following is held while a calibration takes a block.
	following sync.Mutex
	// control is held while a recording or a calibration starts or stops.
	control    sync.Mutex
	life       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex
	board board
}

type board struct {
	calibration CalibrationStatus
	cancel      context.CancelFunc
}

// Status is a session's, with the calibration's.
type Status struct {
	live.Status
	Calibration CalibrationStatus `json:"calibration"`
}

// Open makes the session.
func (s *Station) Open(ctx context.Context, source device.Source, o live.Options) (err error) {
	s.folder, s.scope = o.Folder, newScope(len(source.Info().Channels), source.Info().Rate)
	s.life, s.stop = context.WithCancel(context.Background())
	o.Outputs = append(o.Outputs, &tap{live.Tally{Name: "station"}, s})
	s.Session, err = live.New(ctx, source, o)
	return err
}

// Status may be called at any time, from any goroutine.
func (s *Station) Status() Status { return Status{s.Session.Status(), s.read().calibration} }

type tap struct {
	live.Tally
	station *Station
}

func (*tap) Decide(*live.Decision) {}

func (t *tap) Signal(b *device.Block) {
	s := t.station
	s.scope.write(b)
	s.following.Lock()
	defer s.following.Unlock()
	if c := s.calibration.Load(); c != nil {
		c.follow(b)
	}
}

func (t *tap) Serve(_ context.Context, session *live.Session) {
	<-session.Done()
	t.station.stop()
	t.station.background.Wait()
}

// StartRecording also makes a calibration's recording go on after the last trial.
func (s *Station) StartRecording() error {
	s.control.Lock()
	defer s.control.Unlock()
	if c := s.calibration.Load(); c != nil {
		c.ownsRecording = false
	}
	return s.Session.StartRecording()
}

// StopRecording is refused during a calibration.
func (s *Station) StopRecording() error {
	s.control.Lock()
	defer s.control.Unlock()
	if s.calibration.Load() != nil {
		return errors.New("a calibration is being recorded: cancel it first")
	}
	return s.Session.StopRecording()
}

func (s *Station) post(change func(*board)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.board)
}

func (s *Station) read() board {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.board
}

func (s *Station) seconds(frames int64) float64 { return float64(frames) / s.Info().Rate }

func (s *Station) framesIn(d time.Duration) int64 {
	return int64(math.Round(d.Seconds() * s.Info().Rate))
}
