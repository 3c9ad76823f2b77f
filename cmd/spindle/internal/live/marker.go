package live

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxMarkerBytes = 255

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
	return nil
}

// Mark sets a marker in the recording, after the latest frame. Empty text becomes "marker".
func (s *Session) Mark(text string) error {
	text = cmp.Or(strings.TrimSpace(text), "marker")
	if err := CheckMarker(text); err != nil {
		return fmt.Errorf("marker %w", err)
	}
	s.control.RLock()
	defer s.control.RUnlock()
	r := s.recording.Load()
	if r == nil {
		return fmt.Errorf("marker %q is not kept: nothing is being recorded", text)
	}
	b, _ := s.read(false)
	marker := &Marker{s.seconds(b.end), text}
	r.annotate(marker.Seconds, 0, text)
	s.post(func(b *board) { b.marker = marker })
	s.Notef("marker at %.2f s: %s", marker.Seconds, text)
	return nil
}

// MarkOrNote is Mark for callers with nobody to return an error to.
func (s *Session) MarkOrNote(text string) {
	if err := s.Mark(text); err != nil {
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
