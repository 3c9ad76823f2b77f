package recorder

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

// Options adjusts a Recorder. The zero value is ready to use.
type Options struct {
	// FileDuration and FileSize bound a file. The defaults are an hour and 1 GiB.
	// A file holds at least one record, of about a second.
	FileDuration time.Duration
	FileSize     int64
	// Patient is a code for the wearer, or all four EDF+ subfields. It is the
	// only personal detail that is stored.
	Patient string
	// MeasuredRate, if set, returns the source's true rate, or 0 while that is
	// unknown. It is called from another goroutine, and stored as an annotation.
	MeasuredRate func() float64
	// Wait makes a full queue hold the caller up, rather than lose its input. It
	// suits sources that can wait: files and simulators.
	Wait bool
}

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
	// Free is the number of bytes left on the disk.
	Free int64
}

var errTooSlow = errors.New("the disk is too slow")

// A Recorder records one run.
type Recorder struct {
	repairs  func() []string
	wait     bool
	channels int
	wakeAt   int // queued counts

	mu       sync.Mutex
	changed  sync.Cond // the queue was taken, or recording ended
	queue    *batch
	dropping bool // the last block did not fit
	closed   bool
	status   Status

	wake chan struct{}
	done chan struct{}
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
	r := &Recorder{
		repairs: startRepair(d), wait: opts.Wait, channels: len(info.Channels),
		wakeAt: len(info.Channels) * max(1, h.Signals[0].PerRecord/10),
		queue:  newBatch(info), wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	r.changed.L = &r.mu
	w := newWriter(d, h, opts, r.update)
	if err := w.probe(); err != nil {
		r.repairs()
		return nil, fmt.Errorf("cannot record to %s: %w", d.Path(""), err)
	}
	go r.drain(w, newBatch(info))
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
	// Chance, not the clock, keeps one run's files apart from another's.
	h.Run, h.Patient = strings.ToLower(rand.Text()[:10]), opts.Patient
	_, err = edf.NewEncoder(h, firstRoom).Header(0)
	return h, err
}

// Repairs waits for the repair that New began, and says, a line for each file,
// what it repaired or could not.
func (r *Recorder) Repairs() []string { return r.repairs() }

// Write records a block's Counts. The first may have any index, which it keeps.
func (r *Recorder) Write(b *device.Block) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := span{index: b.Index, lost: b.Lost, cause: b.Cause, leadOff: b.LeadOff}
	if r.dropping {
		s.cause = errTooSlow.Error()
	}
	for counts := b.Counts; len(counts) > 0; {
		fits := r.admit(func() bool { return r.queue.roomForCounts() > 0 })
		if r.dropping = !fits; r.dropping {
			r.status.Lost += int64(len(counts) / r.channels)
			return
		}
		n := min(len(counts), r.queue.roomForCounts())
		s.frames = n / r.channels
		r.queue.addFrames(s, counts[:n])
		counts, s.index, s.lost = counts[n:], s.index+int64(s.frames), 0
	}
	if len(r.queue.counts) >= r.wakeAt {
		r.signal()
	}
}

// Annotate records a marker or a labelled stretch. Its onset counts from the
// source's frame 0, and its text is cut to 255 bytes.
func (r *Recorder) Annotate(a dataset.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	const longest = 1e9 // seconds; NaN fails the test too
	valid := a.Text != "" && math.Abs(a.Onset) < longest && a.Duration < longest
	if valid && r.admit(func() bool { return len(r.queue.annotations) < maxAnnotations }) {
		r.queue.annotations = append(r.queue.annotations, a)
	} else {
		r.status.LostNotes++
	}
}

// Log adds a line of JSON about the given frame to NAME.jsonl, beside the
// NAME.bdf that holds the frame, or the next if that is closed already. The
// line's end is added if it has none.
func (r *Recorder) Log(frame int64, line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(line) > 0 && len(line) < logQueueSize && r.admit(func() bool { return r.queue.log.roomFor(line) }) {
		r.queue.log.add(frame, line)
	} else {
		r.status.LostNotes++
	}
}

// admit reports whether the queue takes more, waiting for that if it may.
func (r *Recorder) admit(fits func() bool) bool {
	for !r.closed && !fits() {
		if r.signal(); !r.wait {
			return false
		}
		r.changed.Wait()
	}
	return !r.closed
}

func (r *Recorder) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Status returns at once, without touching the disk.
func (r *Recorder) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.status
	if r.dropping {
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
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.signal()
	<-r.done
	r.repairs()
	s := r.Status()
	switch {
	case s.Lost > 0 && s.Err != nil:
		return fmt.Errorf("%d frames were not recorded: %w", s.Lost, s.Err)
	case s.Lost > 0:
		return fmt.Errorf("%d frames were not recorded while the disk was failing or too slow", s.Lost)
	}
	return s.Err
}

// drain swaps the queue for an empty one, and works through it without the lock.
func (r *Recorder) drain(w *writer, taken *batch) {
	defer close(r.done)
	for last := false; !last; {
		<-r.wake
		taken.reset()
		r.mu.Lock()
		r.queue, taken, last = taken, r.queue, r.closed
		r.changed.Broadcast()
		r.mu.Unlock()
		w.write(taken, last)
	}
}
