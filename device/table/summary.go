package table

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// A seizureSummary reads the notes that CHB-MIT keeps for each patient. It labels one
// recording's seizures, and all the time between them.
type seizureSummary struct {
	recording string
	// found is set once the file is known to be such, listed once it has named the
	// recording, and inside while it speaks of that.
	found, listed, inside bool
	// onset is that of the last seizure, and quietFrom its end.
	onset, quietFrom float64
	events           []dataset.Event
}

var summaryLine = regexp.MustCompile(`(?i)^(file name|seizure(?: \d+)? (?:start|end) time) ?: *(.*?)(?: *seconds)? *$`)

// addLine reports whether the file has turned out to be a summary.
func (s *seizureSummary) addLine(line string) (bool, error) {
	match := summaryLine.FindStringSubmatch(line)
	if match == nil {
		return s.found, nil
	}
	name, value := strings.ToLower(match[1]), match[2]
	if name == "file name" {
		s.inside = strings.EqualFold(value, strings.TrimSuffix(filepath.Base(s.recording), ".gz"))
		s.found, s.listed, s.onset = true, s.listed || s.inside, math.NaN()
		return true, nil
	}
	seconds, err := strconv.ParseFloat(value, 64)
	switch {
	case !s.inside:
	case err != nil || !(math.Abs(seconds) < latestEvent):
		return true, fmt.Errorf("%q is not a time in seconds", value)
	case strings.HasSuffix(name, "start time"):
		s.onset = seconds
	case !(s.onset >= s.quietFrom && seconds > s.onset):
		return true, errors.New("a seizure ends before it starts, or overlaps another")
	default:
		if s.onset > s.quietFrom {
			s.events = append(s.events, dataset.Event{Onset: s.quietFrom, Duration: s.onset - s.quietFrom, Text: "background"})
		}
		s.events = append(s.events, dataset.Event{Onset: s.onset, Duration: seconds - s.onset, Text: "seizure"})
		s.quietFrom = seconds
	}
	return s.found, nil
}

func (s *seizureSummary) finish() []dataset.Event {
	if !s.listed {
		return nil
	}
	return append(s.events, dataset.Event{Onset: s.quietFrom, Text: "background"})
}
