package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

const (
	// longestFill is the longest gap, in seconds, that is filled within a file.
	longestFill = 60
	// firstRoom is the bytes that a record has for annotations. Gaps and lead-off
	// must be in the record that they concern, so if they ever need more, a new
	// file begins with twice what they need.
	firstRoom = 600
	// maxBacklog is how many records' worth of annotations may wait for room.
	maxBacklog = 16
	// maxStaged bounds a commit, in bytes, since filler can be far larger than the queue.
	maxStaged = 2 << 20
	// maxLogWrite bounds the log lines that wait for their frames.
	maxLogWrite = 2 * logQueueSize
	// deletionSeconds is how long a deleted file is a fault, so that those who look now and then see it.
	deletionSeconds = 10
)

// A writer turns batches into files. It belongs to one goroutine.
type writer struct {
	disk    disk
	header  edf.Header
	name    string // that the run's files share
	seconds float64
	size    int64
	// syncRecords is how many records are committed at a time.
	syncRecords int
	update      func(func(*Status))
	notify      func(string)

	packer *edf.Packer // nil until the first frame
	notes  notes
	rates  rateNoter
	log    lines
	room   int
	ending bool

	part     *part  // nil at first and after a failure
	spare    []byte // the last part's buffer
	parts    int    // that were named
	staged   int64  // real frames
	end      int64  // of the last record
	fault    error  // that ended the last part
	logFault error
	unsealed []*part // that could not be closed
	// deletion says that a file was deleted under the writer. It is a fault until the frame deletionEnds.
	deletion     error
	deletionEnds int64
}

func newWriter(d disk, h edf.Header, opts Options, update func(func(*Status))) *writer {
	return &writer{
		disk: d, header: h, update: update, room: firstRoom, rates: rateNoter{measure: opts.MeasuredRate},
		notify: opts.Notify, syncRecords: max(1, int(opts.SyncEvery.Seconds()/h.RecordDuration)),
		seconds: cmp.Or(opts.FileDuration, time.Hour).Seconds(),
		size:    cmp.Or(opts.FileSize, 1<<30),
	}
}

// probe finds out at once if files cannot be made.
func (w *writer) probe() error {
	name := draftPrefix + w.header.Run + draftSuffix
	f, err := w.disk.Create(name)
	if err != nil {
		return reason(err)
	}
	defer f.Close()
	return w.disk.Remove(name)
}

func (w *writer) rate() float64  { return w.header.Signals[0].Rate }
func (w *writer) perRecord() int { return w.header.Signals[0].PerRecord }

func (w *writer) write(b *batch, last bool) {
	w.takeNotes(b)
	w.checkInPlace()
	counts := b.counts
	for _, s := range b.spans {
		n := s.frames * len(w.header.Signals)
		if w.packer == nil {
			w.begin(s.index - s.lost)
		}
		block := device.Block{Index: s.index, Counts: counts[:n], Cause: s.cause, LeadOff: s.leadOff}
		if err := w.packer.Write(&block); err != nil {
			w.update(func(status *Status) { status.Err, status.Lost = err, status.Lost+int64(s.frames) })
		}
		counts = counts[n:]
	}
	if last && w.packer != nil {
		w.finish()
	}
	if w.commitIsDue() {
		w.commit()
	}
}

// begin names the run's files by the time of its first frame.
func (w *writer) begin(first int64) {
	h := w.header
	h.First = first
	w.packer, w.end = edf.NewPacker(h, longestFill, w.stage), first
	w.name = cmp.Or(w.timeOf(first), time.Now()).Format("20060102-150405-") + h.Run
}

// timeOf is zero if the source's start is unknown.
func (w *writer) timeOf(frame int64) time.Time {
	if w.header.Start.IsZero() {
		return time.Time{}
	}
	return w.header.Start.Add(time.Duration(float64(frame) / w.rate() * float64(time.Second)))
}

// due is the frame with which there will be more to do.
func (w *writer) due() int64 { return w.end + int64(w.perRecord()) }

// commitIsDue does not let a new file wait, nor the notes and lines that wait for a commit pile up.
func (w *writer) commitIsDue() bool {
	p := w.part
	return p != nil && (p.file == nil || p.records()-p.committed >= int64(w.syncRecords) ||
		w.notes.staged >= maxAnnotations/2 || len(w.log.text) >= logQueueSize/2)
}

// checkInPlace ends a part that has been moved or deleted, or its folder has, so that the next record begins another.
func (w *writer) checkInPlace() {
	if w.deletion != nil && w.end >= w.deletionEnds {
		w.deletion = nil
	}
	p := w.part
	if p == nil {
		return
	}
	where, name := p.locate()
	if where == inPlace {
		return
	}
	w.closePart()
	path := w.disk.Path(name)
	switch {
	case where == moved:
		w.notify(path + " was moved: recording goes on in a new file")
	case strings.HasSuffix(name, logSuffix):
		w.notify(path + " was deleted: recording goes on in a new file")
	default:
		w.deletion = fmt.Errorf("%s was deleted while it was being written", path)
		w.deletionEnds = w.end + int64(deletionSeconds*w.rate())
		w.notify(fmt.Sprintf("%.0f s were lost with %s: recording goes on in a new file", float64(p.frames)/w.rate(), path))
		w.report(-p.frames, p.frames, 0)
	}
}

func (w *writer) takeNotes(b *batch) {
	dropped := w.notes.add(b.annotations...)
	if len(w.log.text)+len(b.log.text) > maxLogWrite {
		dropped += int64(len(b.log.marks))
	} else {
		w.log.text, w.log.marks = append(w.log.text, b.log.text...), append(w.log.marks, b.log.marks...)
	}
	if dropped > 0 {
		w.report(0, 0, dropped)
	}
}

// stage adds a record to the current part, or to a new one.
func (w *writer) stage(r *edf.Record) error {
	end := float64(r.Index+int64(w.perRecord())) / w.rate()
	if w.ending {
		end = math.Inf(1)
	}
	if w.part == nil || !w.takes(r, w.notes.due(end)) {
		w.closePart()
		w.beginPart(r, end)
	}
	w.notes.add(w.rates.note(float64(r.Index) / w.rate())...)
	due := w.notes.due(end)
	if staged := w.part.staged; cap(staged)-len(staged) < w.part.encoder.RecordSize() {
		w.part.staged = slices.Grow(staged, cap(staged)+w.part.encoder.RecordSize()) // append's small steps leave far more garbage
	}
	var left []dataset.Event
	w.part.staged, left = w.part.encoder.Append(w.part.staged, r, due)
	w.notes.staged += len(due) - len(left)
	w.staged, w.end = w.staged+int64(r.Frames), r.Index+int64(w.perRecord())
	if len(w.part.staged) >= maxStaged {
		w.commit()
	}
	return nil
}

// takes reports whether the current part should have the record.
func (w *writer) takes(r *edf.Record, due []dataset.Event) bool {
	e, room, records := w.part.encoder, w.part.room, w.part.records()+1
	switch {
	case r.Index != w.end, e.Need(r) > room, edf.Room(due...) > maxBacklog*room:
		return false
	case w.ending && r.Frames == 0:
		return true // padding is no reason for a new file
	case room > w.room && len(due) == 0:
		return false // it was made wide for a backlog that has cleared
	}
	return float64(records)*w.header.RecordDuration <= w.seconds && e.Size(records) <= w.size
}

func (w *writer) beginPart(r *edf.Record, end float64) {
	h, onset := w.header, float64(r.Index)/w.rate()
	h.First, h.Start = r.Index, w.timeOf(r.Index)
	if w.fault != nil {
		r.MarkGapBefore("the disk failed: " + reason(w.fault).Error())
	}
	w.notes.restateMarker(onset)
	if w.fault == nil {
		w.rates.due = 0
	}
	w.room = max(w.room, 2*edf.NewEncoder(h, 0).Need(r))
	room := max(w.room, 2*edf.Room(w.notes.due(end)...)/maxBacklog)
	w.part = &part{disk: w.disk, stem: fmt.Sprintf("%s-%04d", w.name, w.parts+1), encoder: edf.NewEncoder(h, room), room: room, ending: edf.NotFinal, staged: w.spare[:0]}
}

// commit stores what is staged. If that fails it is lost, and the next record
// tries a new file: after a failed sync, the old one cannot be trusted to grow.
func (w *writer) commit() {
	p, frames := w.part, w.staged
	if p == nil || len(p.staged) == 0 {
		return
	}
	named := p.file != nil
	w.staged, w.fault = 0, p.commit()
	if !named && p.file != nil {
		w.parts++
		w.update(func(s *Status) { s.Path, s.Files = w.disk.Path(p.stem+recordingSuffix), w.parts })
	}
	if w.fault != nil {
		n := w.log.before(w.end)
		w.log.drop(n)
		w.notes.staged = 0
		unsynced, _ := p.log.syncIfDue(w.disk, math.Inf(1)) // the recording's fault is the one to tell
		w.release()
		w.report(0, frames, int64(n)+unsynced)
		return
	}
	w.notes.committed()
	p.frames += frames
	w.report(frames, 0, w.writeLog(float64(w.end)/w.rate()))
	if !named {
		_ = w.sealLeftovers() // finish reports what still fails
	}
}

// writeLog stores the lines about the records so far, and returns how many were
// lost. It syncs them if that is due at the given second of the run.
func (w *writer) writeLog(now float64) (lost int64) {
	p := w.part
	if n := w.log.before(w.end); n > 0 {
		if w.logFault = p.log.append(w.disk, p.stem+logSuffix, w.log.first(n), int64(n)); w.logFault != nil {
			lost = int64(n)
		}
		w.log.drop(n)
	}
	unsynced, err := p.log.syncIfDue(w.disk, now)
	w.logFault = cmp.Or(err, w.logFault)
	return lost + unsynced
}

func (w *writer) closePart() {
	w.commit()
	if w.part != nil {
		w.report(0, 0, w.writeLog(math.Inf(1)))
		w.release()
	}
}

func (w *writer) release() {
	if w.part.close() != nil {
		w.unsealed = append(w.unsealed, &part{stem: w.part.stem, log: log{size: w.part.log.size}})
	}
	w.part, w.spare = nil, w.part.staged
}

// sealLeftovers tries again to close the parts that a failing disk left open.
func (w *writer) sealLeftovers() error {
	for ; len(w.unsealed) > 0; w.unsealed = w.unsealed[1:] {
		if _, err := repairRecording(w.disk, w.unsealed[0].stem, w.unsealed[0].log.size); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// finish stores the last frames, with as much padding as the annotations need.
func (w *writer) finish() {
	w.ending, w.rates.due = true, 0
	_ = w.packer.Flush() // stage never fails
	for w.commit(); len(w.notes.pending) > 0 && w.part != nil; w.commit() {
		_ = w.packer.Pad()
	}
	if w.part != nil {
		w.part.ending = edf.Final
	}
	w.end = math.MaxInt64
	w.closePart()
	if err := w.sealLeftovers(); w.fault == nil {
		w.fault = err
	}
	w.report(0, 0, int64(len(w.notes.pending)+len(w.log.marks)))
}

func (w *writer) report(stored, lost, lostNotes int64) {
	err := cmp.Or(w.fault, w.logFault)
	if err != nil {
		err = fmt.Errorf("cannot record to %s: %w", w.disk.Path(""), reason(err))
	}
	w.update(func(s *Status) {
		s.Err, s.Stored, s.Lost, s.LostNotes = cmp.Or(err, w.deletion), s.Stored+stored, s.Lost+lost, s.LostNotes+lostNotes
	})
}

// reason strips an error of the call and the path that met it.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
