package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/recorder"
	"github.com/spindle-eeg/spindle/device/supervise"
)

const (
	upkeepPeriod = time.Second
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

	// Folder is where recordings go, and Record begins one with the first frame.
	Folder   string
	Record   bool
	Recorder recorder.Options
}

// Latency is how long frames can wait to be read before the model's answers
// feel it: a tenth of its hop, from 20 to 100 ms. Each read costs several
// wake-ups, so a program on a battery passes this to its sensor.
func (o *Options) Latency() time.Duration {
	const least, most = 20 * time.Millisecond, 100 * time.Millisecond
	if o.Model == nil {
		return most
	}
	m := o.Model.Model
	if m == nil || m.Pipeline == nil || m.Pipeline.Epoch != nil {
		return least
	}
	return min(max(least, time.Duration(float64(m.Pipeline.Hop)/m.Pipeline.Rate/10*float64(time.Second))), most)
}

// supervised is a source that knows of its outages and its true rate.
type supervised interface{ Status() supervise.Status }

// A Session is one run of a source.
type Session struct {
	source  device.Source
	info    device.Info
	options Options

	timeline   *timeline
	electrodes *electrodes
	recordings *recordings
	classifier *classifier
	signals    []SignalOutput
	notes      chan string
	marker     atomic.Pointer[Marker]

	// dispatching is held while a block or a marker is passed on, so that a
	// recording can be closed in the knowledge that no more is on its way.
	dispatching sync.Mutex
	// running ends when acquisition does.
	running context.Context
	stop    context.CancelFunc
}

// New prepares a session. A model that is missing or does not suit the source
// is an error, unless the session records: then it is a fault until the file is good.
func New(ctx context.Context, source device.Source, o Options) (*Session, error) {
	if info := source.Info(); info.Rate <= 0 {
		return nil, fmt.Errorf("%s states no sample rate: give Options.Rate", info.Name)
	}
	sensor := func() supervise.Status { return supervise.Status{} }
	if source, ok := source.(supervised); ok {
		sensor = source.Status
		o.Recorder.MeasuredRate = func() float64 { return sensor().Rate }
	}
	// Recording rounds samples that are not a converter's counts. A file that is
	// only being watched is spared that, so that it gives the decisions of a replay.
	if o.Record || o.Folder != "" && !o.Lossless {
		source = recorder.Prepare(ctx, source)
	}
	o.Recorder.Patient = cmp.Or(o.Recorder.Patient, source.Info().Wearer)
	o.Recorder.Wait = o.Recorder.Wait || o.Lossless
	s := &Session{source: source, info: source.Info(), options: o, notes: make(chan string, queuedNotes)}
	s.running, s.stop = context.WithCancel(context.Background())
	s.timeline = newTimeline(s.info, o.Lossless, sensor)
	s.electrodes = newElectrodes(s.info)
	s.recordings = &recordings{options: o.Recorder}
	s.recordings.freeBytes.Store(-1)
	s.checkFreeSpace()
	s.classifier = newClassifier(s)
	for _, output := range o.Outputs {
		if signal, ok := output.(SignalOutput); ok {
			s.signals = append(s.signals, signal)
		}
	}
	if o.Model != nil {
		if err := s.useModelFile(o.Model); err != nil && !o.Record {
			return nil, err
		}
		s.classifier.takeOffer(0)
	}
	if o.Record {
		if err := s.StartRecording(); err != nil {
			return nil, err
		}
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

// Done is closed once the session reads no more.
func (s *Session) Done() <-chan struct{} { return s.running.Done() }

// Run works until the source, the duration or ctx ends, none of which is an
// error. Every frame that was read is then classified and recorded. The error
// says if any was not recorded, or if the model or an output never worked.
// Run may be called once.
func (s *Session) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.stop)()
	finishOutputs := s.serveOutputs(ctx)
	var classifying sync.WaitGroup
	classifying.Go(s.classifier.run)
	// Files are watched apart from time, since a disk can hang.
	go s.every(s.watchModelFile(), s.checkFreeSpace)
	go s.every(s.checkDuration, s.checkWallClock)

	err := s.acquire()
	s.stop()
	s.endTimeline()
	s.classifier.input.Close()
	classifying.Wait()
	return errors.Join(err, s.endRecordings(), s.classifier.neverLoaded(), finishOutputs())
}

// every does the chores periodically, until acquisition ends.
func (s *Session) every(chores ...func()) {
	ticker := time.NewTicker(upkeepPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			for _, chore := range chores {
				chore()
			}
		case <-s.Done():
			return
		}
	}
}

func (s *Session) seconds(frames int64) float64 { return float64(frames) / s.info.Rate }

func (s *Session) framesIn(seconds float64) int64 { return int64(math.Round(seconds * s.info.Rate)) }
