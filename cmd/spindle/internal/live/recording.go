package live

import (
	"cmp"
	"errors"
	"sync/atomic"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/recorder"
)

var errEnded = errors.New("the run has ended")

// RecordingStatus describes the recording under way, or else the last one.
type RecordingStatus struct {
	On bool `json:"on"`
	// File is the latest file, and Files their number.
	File    string  `json:"file,omitempty"`
	Files   int     `json:"files"`
	Seconds float64 `json:"seconds"`
	// Lost counts the frames, over all of the session's recordings, that did not
	// reach the disk, and LostNotes the markers and lines of the log.
	Lost      int64 `json:"lost"`
	LostNotes int64 `json:"lost_notes"`
	// Problem says why the disk is not taking the recording.
	Problem string `json:"problem,omitempty"`
	// FreeBytes is -1 if unknown.
	FreeBytes int64 `json:"free_bytes"`
}

type recording struct {
	recorder *recorder.Recorder
	frames   atomic.Int64
}

func (r *recording) write(b *device.Block) {
	r.recorder.Write(b)
	r.frames.Add(int64(b.Frames))
}

func (r *recording) annotate(onset, duration float64, text string) {
	r.recorder.Annotate(dataset.Event{Onset: onset, Duration: duration, Text: text})
}

// StartRecording records from the next frame on, unless that is being done already.
func (s *Session) StartRecording() error {
	s.control.Lock()
	defer s.control.Unlock()
	if c := s.calibration.Load(); c != nil {
		c.ownsRecording = false // so that it goes on after the last trial
	}
	return s.startRecording()
}

func (s *Session) startRecording() error {
	if s.ended {
		return errEnded
	}
	if s.recording.Load() != nil {
		return nil
	}
	r, err := recorder.New(s.options.Folder, s.info, s.options.Recorder)
	if err != nil {
		return err
	}
	s.background.Go(func() {
		for _, repair := range r.Repairs() {
			s.Notef("%s", repair)
		}
	})
	s.recording.Store(&recording{recorder: r})
	return nil
}

// StopRecording completes the recording, if there is one. The error says if any of it was lost.
func (s *Session) StopRecording() error {
	s.control.Lock()
	defer s.control.Unlock()
	if s.calibration.Load() != nil {
		return errors.New("a calibration is being recorded: cancel it first")
	}
	return s.stopRecording()
}

func (s *Session) stopRecording() error {
	s.handing.Lock()
	r := s.recording.Swap(nil)
	s.handing.Unlock()
	if r == nil {
		return nil
	}
	// The log is complete once the model has had the last of the recording's frames.
	if reached := make(chan struct{}); s.frames.Put(run{reached: reached}, nil, true) {
		<-reached
	}
	err := r.recorder.Close()
	s.failure = cmp.Or(s.failure, err)
	s.post(func(b *board) {
		b.past = s.describeRecording(r, b.past)
		b.past.On, b.past.Problem = false, ""
	})
	return err
}

func (s *Session) recordingStatus(past RecordingStatus) RecordingStatus {
	if r := s.recording.Load(); r != nil {
		return s.describeRecording(r, past)
	}
	return past
}

func (s *Session) describeRecording(r *recording, past RecordingStatus) RecordingStatus {
	now := r.recorder.Status()
	return RecordingStatus{
		On: true, File: now.Path, Files: now.Files, Seconds: s.seconds(r.frames.Load()),
		Lost: past.Lost + now.Lost, LostNotes: past.LostNotes + now.LostNotes,
		Problem: describe(now.Err), FreeBytes: now.Free,
	}
}

// watchDisk keeps the free space known while there is no recorder to ask.
func (s *Session) watchDisk() {
	if s.options.Folder == "" {
		return
	}
	look := func() {
		if s.recording.Load() != nil {
			return
		}
		if free, err := recorder.FreeSpace(s.options.Folder); err == nil {
			s.post(func(b *board) { b.past.FreeBytes = free })
		}
	}
	look()
	s.every(10*upkeepPeriod, look)
}
