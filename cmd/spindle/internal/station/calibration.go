package station

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/scorecard"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

// The stages of a calibration. Before and after, the stage is empty.
const (
	Cueing   = "cueing"
	Training = "training"
)

// The results of a calibration. A doubtful one made a model, which is no better
// than chance or is not on the disk.
const (
	Good     = "good"
	Doubtful = "doubtful"
	Failed   = "failed"
)

// CalibrationStatus says what the wearer should be doing.
type CalibrationStatus struct {
	Stage string `json:"stage"`
	// Cue is the class that is asked for, and Beeps its number, from 1, or one
	// more than any class has once the cueing has ended. Legend says what to do at each.
	Cue    string `json:"cue,omitempty"`
	Beeps  int    `json:"beeps"`
	Legend string `json:"legend,omitempty"`
	// Trial counts from 1, and is 0 before the first cue.
	Trial    int     `json:"trial"`
	Trials   int     `json:"trials"`
	Progress float64 `json:"progress"`
	// Result and Outcome say how the last calibration went, and OutcomeAge how many seconds ago.
	Result     string  `json:"result,omitempty"`
	Outcome    string  `json:"outcome,omitempty"`
	OutcomeAge float64 `json:"outcome_age,omitempty"`
	// The defaults are for a client to offer.
	DefaultTrials  int     `json:"default_trials"`
	DefaultSeconds float64 `json:"default_seconds"`
}

// A calibration is one wearer's way from the first cue to a model.
type calibration struct {
	station  *Station
	protocol Protocol
	ctx      context.Context
	cancel   context.CancelFunc
	// ownsRecording is set if the recording is for the calibration alone. The station's lock guards it.
	ownsRecording bool
	// endsSession is set if the session is to end with the cueing.
	endsSession bool
	// cued is closed when the cueing ends, and done when all is over.
	cued, done chan struct{}

	// mu guards what acquisition fills in. It is never held over the disk.
	mu     sync.Mutex
	trials trials
	status CalibrationStatus
	ended  time.Time
}

// Calibration describes the calibration under way, or else the last one.
func (s *Station) Calibration() (status CalibrationStatus) {
	if c := s.calibration.Load(); c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if status = c.status; status.Result != "" {
			status.OutcomeAge = time.Since(c.ended).Seconds()
		}
	}
	status.DefaultTrials, status.DefaultSeconds = s.options.Protocol.Trials, s.options.Protocol.Trial.Seconds()
	return status
}

// beginCalibration starts to cue, and to record if the session is not doing so.
// The caller must wait for the trials, and close done.
func (s *Station) beginCalibration(p Protocol, endsSession bool) (*calibration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.obstacle(p); err != nil {
		return nil, err
	}
	p.Classes = p.classes()
	c := &calibration{
		station: s, protocol: p, ownsRecording: !s.Session.Brief().Recording.On, endsSession: endsSession,
		cued: make(chan struct{}), done: make(chan struct{}),
		trials: trials{order: p.order(), samples: make([]float32, 0, int(s.calibrationValues(p)))},
	}
	if err := s.Session.StartRecording(); err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.status = CalibrationStatus{Stage: Cueing, Trials: len(c.trials.order), Legend: p.instructions()}
	s.calibration.Store(c)
	s.Notef("%s", p.summary())
	return c, nil
}

// StopCalibration abandons the calibration under way, if there is one.
func (s *Station) StopCalibration() {
	if c := s.calibration.Load(); c != nil {
		c.cancel()
	}
}

// waitForTrials returns them as a labelled recording.
func (c *calibration) waitForTrials() (*dataset.Set, error) {
	s := c.station
	select {
	case <-c.cued:
	case <-c.ctx.Done():
	case <-s.Done():
	}
	set, err := c.takeTrials()
	s.cue("")
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.Done(): // it is for Run to stop the recording, after the last decision
	default:
		if c.ownsRecording {
			if err := s.Session.StopRecording(); err != nil {
				s.Notef("recording: %v", err)
			}
		}
	}
	return set, err
}

// RunCalibration is Run for a session that does nothing but cue the wearer. It
// returns the trials even if the disk has failed meanwhile, which the status then shows.
func (s *Station) RunCalibration(ctx context.Context, p Protocol) (*dataset.Set, error) {
	c, err := s.beginCalibration(p, true)
	if err != nil {
		return nil, err
	}
	ran := make(chan error)
	go func() { ran <- s.Run(ctx) }()
	set, err := c.waitForTrials()
	close(c.done)
	if runErr := <-ran; err != nil {
		return nil, errors.Join(err, runErr)
	}
	return set, nil
}

// Calibrate cues the wearer, trains a model, stores it and takes it up, all in
// the background. One that is no better than chance does not replace another.
func (s *Station) Calibrate(p Protocol) error {
	c, err := s.beginCalibration(p, false)
	if err != nil {
		return err
	}
	go func() {
		defer close(c.done)
		result, outcome, err := c.complete()
		if errors.Is(err, context.Canceled) {
			err = errors.New("the training was cancelled")
		}
		if err != nil {
			result, outcome = Failed, err.Error()
		}
		outcome = console.Flags(outcome)
		c.mu.Lock()
		c.status, c.ended = CalibrationStatus{Beeps: len(p.Classes) + 1, Result: result, Outcome: outcome}, time.Now()
		c.mu.Unlock()
		s.Notef("calibration: %s", outcome)
	}()
	return nil
}

func (c *calibration) complete() (result, outcome string, err error) {
	s := c.station
	set, err := c.waitForTrials()
	if err != nil {
		return "", "", err
	}
	m, report, err := c.train(set)
	if err != nil {
		return "", "", err
	}
	kept := s.keep(m)
	result, remarks := Good, []string{ValidationSummary(report.Validation)}
	if kept.Unsaved == "" {
		remarks = append(remarks, "saved as "+kept.path)
	} else {
		result, remarks = Doubtful, append(remarks, "only in memory until the disk takes it: "+kept.Unsaved)
	}
	if kept.AtChance {
		result, remarks[0] = Doubtful, "no better than chance: "+remarks[0]
	}
	if present := s.Session.Brief().Model; kept.AtChance && present != nil {
		remarks = append(remarks, present.Name+" stays in use")
	} else {
		err = s.UseModel(kept.ID)
	}
	return result, strings.Join(append(remarks, report.Warnings...), "; "), err
}

func (c *calibration) train(set *dataset.Set) (*model.Model, train.Report, error) {
	// The goal is a share of a heap that is mostly untouched queues, so the usual one is too generous.
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	defer debug.FreeOSMemory()
	options := c.station.options.Training
	options.Pipeline = c.protocol.Fill(options.Pipeline, c.station.Info().Rate)
	options.Threads = cmp.Or(options.Threads, 1) // which leaves the others to the sensor
	return train.Fit(c.ctx, set, options)
}

// ValidationSummary gives a calibration's score in one line.
func ValidationSummary(v *train.Validation) string {
	if v == nil {
		return "not validated"
	}
	return fmt.Sprintf("%s right on %s held out in turn (chance: %s)",
		scorecard.Percent(v.Accuracy), v.Split.Count(v.Units), scorecard.Percent(v.Chance))
}
