package terminal

import (
	"fmt"
	"path/filepath"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/device/live"
)

// Summarize notes what a session that has ended did, and everything that it lost.
func Summarize(out *console.Console, s live.Status) {
	summary := fmt.Sprintf("%s of signal: %d frames, %d lost", console.Clock(s.Seconds), s.Frames, s.Lost)
	if s.Model != nil {
		summary += fmt.Sprintf(", %d decisions", s.Model.Decisions)
	}
	out.Notef("%s", summary)
	if s.Outage != "" {
		out.Notef("the sensor was down at the end: %s", s.Outage)
	}
	if s.Model != nil && s.Model.Skipped > 0 {
		out.Notef("the model fell behind, and %d frames were not classified", s.Model.Skipped)
	}
	if r := s.Recording; r.Files == 1 {
		out.Notef("recorded %s", r.File)
	} else if r.Files > 1 {
		out.Notef("recorded %d files in %s", r.Files, filepath.Dir(r.File))
	}
	if lost := s.Recording.LostNotes; lost > 0 {
		out.Notef("%d markers or lines of the log did not reach the disk", lost)
	}
	for _, output := range s.Outputs {
		if output.Dropped > 0 {
			out.Notef("%s: %d not delivered", output.Name, output.Dropped)
		}
		if output.Problem != "" && !output.NeverWorked { // which is the run's error
			out.Notef("%s, at the end: %s", output.Name, output.Problem)
		}
	}
}
