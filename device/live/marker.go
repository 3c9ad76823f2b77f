package live

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
)

const (
	maxMarkerBytes = 255
	// rereadPause keeps a reader that fails at once from spinning.
	rereadPause = 100 * time.Millisecond
)

// A Marker is a note made at a moment of the source's time.
type Marker struct {
	Seconds float64 `json:"seconds"`
	Text    string  `json:"text"`
}

// CheckMarker reports whether a recording can hold the text as it is.
func CheckMarker(text string) error {
	if len(text) > maxMarkerBytes || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("%.40q must be plain UTF-8 text of at most %d bytes", text, maxMarkerBytes)
	}
	for _, reserved := range []string{dataset.OwnPrefix, edf.GapPrefix} {
		if strings.HasPrefix(strings.TrimSpace(text), reserved) {
			return fmt.Errorf("%.40q may not begin with %q, as a recording's own notes do", text, reserved)
		}
	}
	return nil
}

// plainMarker makes a stream's text one that a recording can hold, since nobody is there to send it again.
func plainMarker(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), unicode.IsControl), " ")
	return strings.ToValidUTF8(text[:min(len(text), maxMarkerBytes)], "")
}

// Mark sets a marker at this moment.
func (s *Session) Mark(text string) error { return s.MarkAt(time.Now(), text) }

// MarkAt sets a marker at the frame that was taken at a time, for the recording
// and for a locked model. Empty text becomes "marker". A lossless source does
// not follow the clock, so there the marker goes after the latest frame.
func (s *Session) MarkAt(at time.Time, text string) error {
	text = cmp.Or(strings.TrimSpace(text), "marker")
	if err := CheckMarker(text); err != nil {
		return fmt.Errorf("marker %w", err)
	}
	s.dispatching.Lock()
	defer s.dispatching.Unlock()
	m := s.classifier.snapshot(s.timeline.now(), false)
	switch {
	case s.running.Err() != nil:
		return fmt.Errorf("marker %q is not kept: the run has ended", text)
	case s.recordings.present.Load() == nil && !m.Locked:
		return fmt.Errorf("marker %q is not kept: nothing is being recorded", text)
	}
	marker := &Marker{s.seconds(s.timeline.frameAt(at)), text}
	s.Annotate(dataset.Event{Onset: marker.Seconds, Text: text})
	s.marker.Store(marker)
	s.Notef("marker at %.2f s: %s", marker.Seconds, text)
	return nil
}

// Annotate passes an event to the recording, if there is one, and to the model.
// Unlike the other ways to set a marker, it may be called from an output's Signal.
func (s *Session) Annotate(event dataset.Event) {
	r := s.recordings.present.Load()
	if r != nil {
		r.recorder.Annotate(event)
	}
	if event.IsLabel() {
		s.classifier.putMarker(event, r)
	}
}

// MarkOrNote is Mark for callers with nobody to return an error to.
func (s *Session) MarkOrNote(text string) { s.note(s.Mark(text)) }

func (s *Session) note(err error) {
	if err != nil {
		s.Notef("%v", err)
	}
}

// MarkLines sets a marker for each line that is not blank. The end of the input
// ends only this.
func (s *Session) MarkLines(input io.Reader) {
	lines := bufio.NewReader(input)
	for {
		line, err := lines.ReadSlice('\n')
		if text := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")); text != "" {
			s.MarkOrNote(text)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if err != nil {
			return
		}
	}
}

// A MarkerReader yields markers with their own times, as a button or a stream does.
type MarkerReader interface {
	// Read waits for the next marker.
	Read(ctx context.Context) (text string, at time.Time, err error)
	io.Closer
}

// Markers sets a marker for each that the reader yields, as one line of at most
// 255 bytes. It is an Output so that the session runs it and shows how it fares.
// Closing it closes the reader.
func Markers(name string, reader MarkerReader) Output { return &markers{Tally{Name: name}, reader} }

type markers struct {
	Tally
	MarkerReader
}

func (*markers) Decide(*Decision) {}

func (m *markers) Serve(ctx context.Context, s *Session) {
	for {
		text, at, err := m.Read(ctx)
		if ctx.Err() != nil {
			return
		}
		if m.SetProblem(err); err == nil {
			s.note(s.MarkAt(at, plainMarker(text)))
			continue
		}
		select {
		case <-time.After(rereadPause):
		case <-ctx.Done():
		}
	}
}
