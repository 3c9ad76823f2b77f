package recorder

import (
	"cmp"
	"encoding/base32"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/queue"
	"golang.org/x/sys/unix"
)

// Options adjusts a Recorder. The zero value is ready to use.
type Options struct {
	// FileDuration and FileSize bound a file. The defaults are an hour and 1 GiB.
	// A file holds at least one record, of about a second.
	FileDuration time.Duration
	FileSize     int64
	// SyncEvery is how much signal is committed to the disk at a time. A power cut
	// loses that and up to a second more. The default, and the least, is one record.
	SyncEvery time.Duration
	// Patient is a code for the wearer, or all four EDF+ subfields. It is the
	// only personal detail that is stored.
	Patient string
	// MeasuredRate, if set, returns the source's true rate, or 0 while that is
	// unknown. It is called from another goroutine, and stored as an annotation.
	MeasuredRate func() float64
	// Wait makes a full queue hold the caller up, rather than lose its input. It
	// suits sources that can wait: files and simulators.
	Wait bool
	// Notify, if set, is told from another goroutine of each file that is repaired, moved or deleted.
	Notify func(note string)
}

// Code returns the wearer's code alone, as a file's header will have it.
func (o Options) Code() string { return edf.WearerOf(o.Patient) }

// Status is a snapshot of a Recorder.
type Status struct {
	// Err is why input is being lost, and is nil again once it no longer is.
	Err error
	// Path is the file being written, or the last one. Files counts them.
	Path  string
	Files int
	// Stored and Lost count the frames that are safely on disk, and those that
	// were written to the Recorder but never will be.
	Stored, Lost int64
	// LostNotes counts the annotations and log lines that were dropped.
	LostNotes int64
}

var errTooSlow = errors.New("the disk is too slow")

// A Recorder records one run.
type Recorder struct {
	repairing sync.WaitGroup
	wait      bool
	channels  int
	// due is the frame that the writer is waiting for, to complete a record.
	due   atomic.Int64
	queue *queue.Pair[batch]
	// dropping is set if the last block did not fit.
	dropping atomic.Bool
	done     chan struct{}

	mu     sync.Mutex
	status Status
}

// New creates dir if need be, starts a run, and meanwhile repairs what a crash left there.
// Each channel needs a Scale that BDF holds; see [Prepare].
func New(dir string, info device.Info, opts Options) (*Recorder, error) {
	d, err := openFolder(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot record to %s: %w", dir, err)
	}
	return start(d, info, opts)
}

func start(d disk, info device.Info, opts Options) (*Recorder, error) {
	h, err := header(info, opts)
	if err != nil {
		return nil, fmt.Errorf("cannot record %s: %w", info.Name, err)
	}
	if opts.Notify == nil {
		opts.Notify = func(string) {}
	}
	r := &Recorder{
		wait: opts.Wait, channels: len(info.Channels),
		queue: queue.NewPair(func() *batch { return newBatch(info, opts.Wait) }, (*batch).reset), done: make(chan struct{}),
	}
	w := newWriter(d, h, opts, r.update)
	if err := w.probe(); err != nil {
		return nil, fmt.Errorf("cannot record to %s: %w", d.Path(""), err)
	}
	// A year's files take seconds to look through. They are listed first, so that none is this run's.
	names, err := d.List()
	r.repairing.Go(func() {
		for _, line := range repairFiles(d, names, err) {
			opts.Notify(line)
		}
	})
	go r.drain(w)
	return r, nil
}

func header(info device.Info, opts Options) (edf.Header, error) {
	if len(info.Channels) == 0 || opts.FileDuration < 0 || opts.FileSize < 0 {
		return edf.Header{}, errors.New("it has no channels, or the limit on a file's length or size is negative")
	}
	h, err := edf.NewHeader(info, edf.BDF)
	if err != nil {
		return h, err
	}
	// Chance, not the clock, keeps one run's files apart from another's. The
	// kernel is asked directly, since crypto/rand adds much code to a small program.
	var chance [10]byte
	if _, err := unix.Getrandom(chance[:], 0); err != nil {
		return h, err
	}
	h.Run = strings.ToLower(base32.StdEncoding.EncodeToString(chance[:])[:10])
	h.Patient = cmp.Or(opts.Patient, info.Wearer)
	_, err = edf.NewEncoder(h, firstRoom).Header(0)
	return h, err
}

// Write records a block's Counts. The first may have any index, which it keeps.
func (r *Recorder) Write(b *device.Block) {
	s := span{index: b.Index, lost: b.Lost, cause: b.Cause, leadOff: b.LeadOff}
	if r.dropping.Load() {
		s.cause = errTooSlow.Error()
	}
	counts := b.Counts
	fits := r.queue.Add(r.wait, func(queued *batch) queue.Outcome {
		if n := min(len(counts), queued.roomForCounts()); n > 0 {
			s.frames = n / r.channels
			queued.addFrames(s, counts[:n])
			counts, s.index, s.lost = counts[n:], s.index+int64(s.frames), 0
		}
		switch {
		case len(counts) > 0:
			return queue.Full
		case s.index >= r.due.Load():
			return queue.Due
		}
		return queued.outcome()
	})
	r.dropping.Store(!fits)
	if !fits {
		r.update(func(s *Status) { s.Lost += int64(len(counts) / r.channels) })
	}
}

// Annotate records a marker or a labelled stretch. Its onset counts from the
// source's frame 0, and its text is cut to 255 bytes.
func (r *Recorder) Annotate(a dataset.Event) {
	const longest = 1e9 // seconds; NaN fails the test too
	r.note(a.Text != "" && math.Abs(a.Onset) < longest && a.Duration < longest, func(queued *batch) queue.Outcome {
		if len(queued.annotations) == cap(queued.annotations) {
			return queue.Full
		}
		queued.annotations = append(queued.annotations, a)
		return queued.outcome()
	})
}

// Log adds a line of JSON about the given frame to NAME.jsonl, beside the
// NAME.bdf that holds the frame, or the next if that is closed already. The
// line's end is added if it has none.
func (r *Recorder) Log(frame int64, line []byte) {
	r.note(len(line) > 0 && len(line) < logQueueSize, func(queued *batch) queue.Outcome {
		if !queued.log.roomFor(line) {
			return queue.Full
		}
		queued.log.add(frame, line)
		return queued.outcome()
	})
}

func (r *Recorder) note(valid bool, add func(*batch) queue.Outcome) {
	if !valid || !r.queue.Add(r.wait, add) {
		r.update(func(s *Status) { s.LostNotes++ })
	}
}

// Status returns at once, without touching the disk.
func (r *Recorder) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.status
	if r.dropping.Load() {
		s.Err = cmp.Or(s.Err, errTooSlow)
	}
	return s
}

func (r *Recorder) update(change func(*Status)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.status)
}

// Close waits for the disk to take what is queued, and completes the last file.
// It returns an error if the disk is failing or any frame was lost.
func (r *Recorder) Close() error {
	r.queue.Close()
	<-r.done
	r.repairing.Wait()
	s := r.Status()
	switch {
	case s.Lost > 0 && s.Err != nil:
		return fmt.Errorf("%d frames were not recorded: %w", s.Lost, s.Err)
	case s.Lost > 0:
		return fmt.Errorf("%d frames were not recorded: the disk was failing or too slow, or a file was deleted", s.Lost)
	}
	return s.Err
}

func (r *Recorder) drain(w *writer) {
	defer close(r.done)
	for last := false; !last; {
		var taken *batch
		taken, last = r.queue.Take()
		w.write(taken, last)
		r.due.Store(w.due())
	}
}
