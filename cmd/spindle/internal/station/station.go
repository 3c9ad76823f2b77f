// Package station owns a folder of recordings and models, and the session that
// records into it. It cues the wearer through a calibration, and remembers the
// wearer's code and the model in use across a restart.
//
// The dashboard and the calibrate command are its clients. Its methods may be
// called from any goroutine.
package station

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
)

// retryPeriod is how often a disk that refused a model or a choice is tried again.
const retryPeriod = 5 * time.Second

// ErrNotStored is the error for a recording or a model that the station does not have.
var ErrNotStored = errors.New("is not stored here")

// Options set up a station.
type Options struct {
	// Protocol holds the trials of a calibration whose client states none.
	Protocol Protocol
	// Training is how a calibration in the background is trained.
	Training train.Options
	// Resume goes back to the wearer's code and the model that clients last chose.
	Resume bool
	// Replay says that the source is a file, which cannot follow cues.
	Replay bool
	// Cue is told each class that the wearer is asked for, between two reads,
	// and "" afterwards.
	Cue func(class string)
}

// A Station is a session with its folder. It is empty until Open, so that it can
// be handed to the session's outputs first.
type Station struct {
	*live.Session
	options Options
	folder  string
	// givenModel and givenWearer are the path and the code that the session was opened with.
	givenModel, givenWearer string

	scope      *scope
	recordings catalog[Recording]
	models     catalog[Model]
	// calibration is the one under way, or else the last.
	calibration atomic.Pointer[calibration]

	// mu is held over each change that a client asks for, and so over the disk.
	// Acquisition never takes it.
	mu      sync.Mutex
	wearer  string
	unsaved []Model
	choices choices
}

// Open prepares the session, as [live.New] does.
func (s *Station) Open(ctx context.Context, source device.Source, session live.Options, o Options) (err error) {
	s.options, s.folder, s.givenWearer = o, session.Folder, session.Recorder.Code()
	s.recordings = catalog[Recording]{suffix: recordingSuffix, describe: describeRecording}
	s.models = catalog[Model]{suffix: modelSuffix, describe: s.describeModelFile}
	if session.Model != nil {
		s.givenModel = session.Model.Path
	}
	var unreadable error
	if o.Resume {
		unreadable = s.choices.read(s.folder, source.Info())
	}
	if s.wearer = s.choices.Wearer.or(s.givenWearer); s.wearer != s.givenWearer {
		session.Recorder.Patient = s.wearer
	}
	session.Outputs = append(session.Outputs, &tap{live.Tally{Name: "station"}, s})
	if s.Session, err = live.New(ctx, source, session); err != nil {
		return err
	}
	s.scope = newScope(len(s.Info().Channels), s.Info().Rate)
	if unreadable != nil {
		s.Notef("cannot resume from %s: %v", s.choices.path, unreadable)
	}
	s.resume()
	return nil
}

// Status adds to the session's what the station is doing.
type Status struct {
	live.Status
	Calibration CalibrationStatus `json:"calibration"`
}

// Status is a snapshot of the station.
func (s *Station) Status() Status { return Status{s.Session.Status(), s.Calibration()} }

// Brief is Status without the band powers.
func (s *Station) Brief() Status { return Status{s.Session.Brief(), s.Calibration()} }

// Protocol holds the trials of a calibration whose client states none.
func (s *Station) Protocol() Protocol { return s.options.Protocol }

// StartRecording refuses to begin what would hold nothing.
func (s *Station) StartRecording() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if status := s.Session.Brief(); status.Outage != "" && !status.Recording.On {
		return errSensorDown(status)
	}
	if c := s.calibration.Load(); c != nil {
		c.ownsRecording = false // so that it goes on after the last trial
	}
	return s.Session.StartRecording()
}

// StopRecording completes the recording, unless a calibration needs it.
func (s *Station) StopRecording() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Calibration().Stage == Cueing {
		return errors.New("a calibration is being recorded: cancel it first")
	}
	return s.Session.StopRecording()
}

// A tap is the station's place among the session's outputs.
type tap struct {
	live.Tally
	station *Station
}

func (*tap) Decide(*live.Decision) {}

func (t *tap) Signal(b *device.Block) {
	t.station.scope.write(b)
	if c := t.station.calibration.Load(); c != nil {
		c.follow(b)
	}
}

func (t *tap) Serve(ctx context.Context, _ *live.Session) {
	s := t.station
	for retry := time.Tick(retryPeriod); ctx.Err() == nil; {
		select {
		case <-retry:
			s.retryDisk()
		case <-ctx.Done():
		}
	}
	if c := s.calibration.Load(); c != nil {
		c.cancel()
		<-c.done
	}
	for _, m := range s.retryDisk() {
		t.SetProblem(errors.New("the model " + m.Name + " is lost: " + m.Unsaved))
	}
}

// retryDisk returns the models that are still only in memory.
func (s *Station) retryDisk() []Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saveHeld()
	if s.choices.unstored {
		s.storeChoices()
	}
	return s.unsaved
}
