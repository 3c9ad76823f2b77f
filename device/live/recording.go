package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/recorder"
)

// RecordingStatus describes the recording under way, or else the last one.
type RecordingStatus struct {
	On bool `json:"on"`
	// File is the latest file, and Files their number.
	File  string `json:"file,omitempty"`
	Files int    `json:"files"`
	// Seconds is how much signal is safely on the disk.
	Seconds float64 `json:"seconds"`
	// Lost counts the frames, over all of the session's recordings, that did not
	// reach the disk, and LostNotes the markers and lines of the log.
	Lost      int64 `json:"lost"`
	LostNotes int64 `json:"lost_notes"`
	// Problem says why the disk is not taking the recording, or was not when it ended.
	Problem string `json:"problem,omitempty"`
	// FreeBytes is -1 if unknown.
	FreeBytes int64 `json:"free_bytes"`
}

// recordings holds a session's present recording, and sums up those before it.
type recordings struct {
	present   atomic.Pointer[recording]
	freeBytes atomic.Int64

	// switching is held while one starts or stops, which can take as long as the disk does.
	switching sync.Mutex
	ended     bool
	// failure is that of the first recording that did not end well.
	failure error

	mu      sync.Mutex
	options recorder.Options
	past    RecordingStatus
}

type recording struct {
	recorder *recorder.Recorder
	// start is the time of frame 0 in its files.
	start time.Time
	// dated is when its times were last known to be right. It belongs to checkWallClock.
	dated time.Time
	// lineEnd closes each line of its log, in place of the line's own brace.
	lineEnd []byte
}

func (r *recording) annotate(onset, duration float64, text string) {
	r.recorder.Annotate(dataset.Event{Onset: onset, Duration: duration, Text: text})
}

// SetPatient sets the wearer's code for the recordings to come. It is refused during one.
func (s *Session) SetPatient(code string) error {
	if err := CheckMarker(code); err != nil {
		return fmt.Errorf("the wearer's code %w", err)
	}
	all := s.recordings
	all.switching.Lock()
	defer all.switching.Unlock()
	if all.present.Load() != nil {
		return errors.New("a recording is of one wearer: stop it first")
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.options.Patient = strings.TrimSpace(code)
	return nil
}

// StartRecording records from the next frame on, unless that is being done already.
func (s *Session) StartRecording() error {
	all := s.recordings
	all.switching.Lock()
	defer all.switching.Unlock()
	switch {
	case all.ended:
		return errors.New("the run has ended")
	case s.options.Folder == "":
		return errors.New("there is nowhere to record: give Options.Folder")
	case all.present.Load() != nil:
		return nil
	}
	info := s.info
	info.Start, info.Wearer = s.startForNow(), all.options.Code()
	options := all.options
	options.Notify = func(note string) { s.Notef("%s", note) }
	writer, err := recorder.New(s.options.Folder, info, options)
	if err != nil {
		return err
	}
	r := &recording{recorder: writer, start: info.Start, dated: time.Now(), lineEnd: []byte("}\n")}
	if code := all.options.Code(); code != "" {
		quoted, _ := json.Marshal(code) // any string can be marshalled
		r.lineEnd = fmt.Appendf(nil, ",\"patient\":%s}\n", quoted)
		s.Notef("recording wearer %s in %s", code, s.options.Folder)
	}
	if err := s.classifier.neverLoaded(); err != nil {
		path := s.options.Model.Path // whose folders may name a person
		r.annotate(s.seconds(s.timeline.now().end), 0, noModel+strings.ReplaceAll(errors.Unwrap(err).Error(), path, filepath.Base(path)))
	}
	all.present.Store(r)
	return nil
}

// StopRecording completes the recording, if there is one. The error says if any of it was lost.
func (s *Session) StopRecording() error {
	all := s.recordings
	all.switching.Lock()
	defer all.switching.Unlock()
	r := all.present.Load()
	if r == nil {
		return nil
	}
	// The status is summed up now as well as afterwards, so that no count goes back meanwhile.
	s.dispatching.Lock()
	all.mu.Lock()
	earlier := all.past
	all.past = s.describeRecording(r, earlier)
	all.present.Store(nil)
	all.mu.Unlock()
	s.dispatching.Unlock()
	// The log is complete once the model has had the last of the recording's frames.
	s.classifier.catchUp()
	err := r.recorder.Close()
	all.failure = cmp.Or(all.failure, err)
	all.mu.Lock()
	defer all.mu.Unlock()
	all.past = s.describeRecording(r, earlier)
	return err
}

// endRecordings completes the last recording, and refuses any more.
func (s *Session) endRecordings() error {
	all := s.recordings
	all.switching.Lock()
	all.ended = true
	all.switching.Unlock()
	_ = s.StopRecording() // it is kept in failure, which nothing changes after this
	return all.failure
}

func (s *Session) recordingStatus() (status RecordingStatus, patient string) {
	all := s.recordings
	all.mu.Lock()
	defer all.mu.Unlock()
	status = all.past
	if r := all.present.Load(); r != nil {
		status = s.describeRecording(r, all.past)
		status.On = true
	}
	status.FreeBytes = all.freeBytes.Load()
	return status, all.options.Code()
}

func (s *Session) describeRecording(r *recording, past RecordingStatus) RecordingStatus {
	now := r.recorder.Status()
	return RecordingStatus{
		File: now.Path, Files: now.Files, Seconds: s.seconds(now.Stored), Problem: describe(now.Err),
		Lost: past.Lost + now.Lost, LostNotes: past.LostNotes + now.LostNotes,
	}
}

func (s *Session) checkFreeSpace() {
	if s.options.Folder == "" {
		return
	}
	if free, err := recorder.FreeSpace(s.options.Folder); err == nil {
		s.recordings.freeBytes.Store(free)
	}
}
