package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/queue"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/recorder"
)

const (
	// The model may fall this far behind before frames pass it by.
	backlogSeconds = 10
	backlogValues  = 1 << 20
	backlogBlocks  = 4096

	upkeepPeriod = 500 * time.Millisecond
	queuedNotes  = 256
)

// Options set up a session. All may be left out.
type Options struct {
	// Model classifies, and its file is watched for a new one.
	Model     *ModelFile
	Smoothing model.Smoothing
	Outputs   []Output

	// Lossless says that the source can wait, so that nothing need ever be dropped.
	Lossless bool
	// Duration ends the session after that much of the source's time.
	Duration time.Duration
	// Outage returns why the sensor is down, or "" if it is not.
	Outage func() string

	// Folder is where recordings go.
	Folder   string
	Recorder recorder.Options

	// Cue is told each class that the wearer is asked for, between two reads,
	// and "" afterwards.
	Cue func(class string)
	// Train fits a model to a calibration, and saves it at path. The summary is for the wearer.
	// Without it, Calibrate is refused.
	Train func(ctx context.Context, trials *dataset.Set, path string) (m *model.Model, summary string, err error)
}

// A Session is one run of a source.
type Session struct {
	source  device.Source
	info    device.Info
	options Options
	began   time.Time

	scope      *scope
	electrodes *electrodes
	signals    []SignalOutput
	frames     *queue.Queue[run, float32]
	notes      chan string
	// skippedFrom is the first frame that the model is missing, or -1. It belongs to acquire.
	skippedFrom int64

	// first is the model to start with, and offered one that is ready to be taken up.
	first       *engine
	offered     atomic.Pointer[engine]
	recording   atomic.Pointer[recording]
	calibration atomic.Pointer[calibration]
	// handing is held while a block is handed out, so that a recording can be
	// closed in the knowledge that no more is on its way.
	handing sync.Mutex
	// control is held while a recording or a calibration starts or stops.
	control sync.RWMutex
	ended   bool
	// failure is the first recording's that did not end well.
	failure error
	// life ends when acquisition does. Background work runs under it.
	life       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex
	board board
}

// New prepares a session, and checks that the model suits the source.
func New(source device.Source, o Options) (*Session, error) {
	info := source.Info()
	if info.Rate <= 0 {
		return nil, fmt.Errorf("%s states no sample rate: give --rate", info.Name)
	}
	channels := len(info.Channels)
	o.Recorder.Wait = o.Recorder.Wait || o.Lossless
	s := &Session{
		source: source, info: info, options: o, began: time.Now(), skippedFrom: -1,
		scope: newScope(channels, info.Rate),
		notes: make(chan string, queuedNotes),
	}
	backlog := max(s.blockFrames(), min(int(backlogSeconds*info.Rate), backlogValues/channels))
	s.frames = queue.New[run, float32](backlogBlocks, backlog*channels)
	s.electrodes = newElectrodes(info.Layout(), s.scope)
	s.life, s.stop = context.WithCancel(context.Background())
	s.board.arrival, s.board.past.FreeBytes, s.board.model.State = s.began, -1, model.Unknown
	for _, output := range o.Outputs {
		if signal, ok := output.(SignalOutput); ok {
			s.signals = append(s.signals, signal)
		}
	}
	if o.Model != nil {
		var err error
		if s.first, err = s.newEngine(o.Model.Model, o.Model.Path); err != nil {
			return nil, err
		}
		s.announce(s.first, 0)
	}
	return s, nil
}

// Info describes the source.
func (s *Session) Info() device.Info { return s.info }

// Notef queues a line for the user, or drops it if nobody is reading them.
func (s *Session) Notef(format string, args ...any) {
	select {
	case s.notes <- fmt.Sprintf(format, args...):
	default:
	}
}

// Notes yields the lines that Notef has queued.
func (s *Session) Notes() <-chan string { return s.notes }

// Stop ends the session as the end of its source would.
func (s *Session) Stop() { s.stop() }

// Run works until the source, the duration or ctx ends, none of which is an
// error. Every frame that was read is then classified and recorded. It may be
// called once.
func (s *Session) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.stop)()
	// After an interrupt, an output that is stuck is first dismissed and then abandoned.
	dismissed, dismiss := Overtime(ctx)
	defer dismiss()

	var serving, classifying sync.WaitGroup
	for _, output := range s.options.Outputs {
		serving.Go(func() { output.Serve(dismissed, s) })
	}
	classifying.Go(s.classify)
	go s.watchModel()
	go s.watchDisk()
	go s.watchDuration()
	go s.watchWallClock()

	err := s.acquire()
	s.stop()
	s.closeOutage()
	s.frames.Close()
	classifying.Wait()
	err = errors.Join(err, s.finish())

	dismiss()
	served := make(chan struct{})
	go func() { serving.Wait(); close(served) }()
	select {
	case <-served:
	case <-ctx.Done():
		select {
		case <-served:
		case <-time.After(farewell + time.Second):
		}
	}
	return err
}

// finish ends what the controls have begun, and refuses them from then on.
func (s *Session) finish() error {
	s.control.Lock()
	s.ended = true
	s.control.Unlock()
	s.background.Wait()
	_ = s.StopRecording() // it is kept in failure
	s.control.RLock()
	defer s.control.RUnlock()
	return s.failure
}

// every calls work periodically until acquisition ends.
func (s *Session) every(period time.Duration, work func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			work()
		case <-s.life.Done():
			return
		}
	}
}
