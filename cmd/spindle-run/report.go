package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spindle-eeg/spindle/core/option"
	"github.com/spindle-eeg/spindle/device/live"
)

// A reporter is the output that tells of notes, and of each change in health, on standard error.
type reporter struct {
	live.Tally
	w io.Writer
}

func newReporter(w io.Writer) *reporter { return &reporter{live.Tally{Name: "stderr"}, w} }

func (*reporter) Decide(*live.Decision) {}

func (r *reporter) Serve(ctx context.Context, s *live.Session) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for told := "ok"; ctx.Err() == nil || len(s.Notes()) > 0; {
		if status := s.Brief(); status.Verdict() != told && ctx.Err() == nil {
			told = status.Verdict()
			say(r.w, "health: %s", told)
		}
		select {
		case note := <-s.Notes():
			say(r.w, "%s", note)
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func summarize(w io.Writer, s live.Status) {
	say(w, "%.0f s of signal: %d frames, %d lost", s.Seconds, s.Frames, s.Lost)
	if s.Model != nil && s.Model.Skipped > 0 {
		say(w, "the model fell behind, and %d frames were not classified", s.Model.Skipped)
	}
	if s.Recording.Files > 0 {
		say(w, "recorded %.0f s, the last of it in %s", s.Recording.Seconds, s.Recording.File)
	}
	if lost := s.Recording.LostNotes; lost > 0 {
		say(w, "%d markers or lines of the log did not reach the disk", lost)
	}
	for _, output := range s.Outputs {
		if output.Dropped > 0 {
			say(w, "%s: %d not delivered", output.Name, output.Dropped)
		}
	}
}

// say prints one line, which names options by their keys and cannot steer a terminal.
func say(w io.Writer, format string, args ...any) {
	text := option.Rename(fmt.Sprintf(format, args...), func(key string) string { return key })
	fmt.Fprintln(w, strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}
