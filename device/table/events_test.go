package table

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

var recording = device.Info{Name: "chb01_03.edf", Start: time.Date(2024, 3, 1, 10, 0, 0, 0, time.UTC)}

func readEvents(t *testing.T, content string, opts Options) ([]dataset.Event, error) {
	events, _, err := ReadEvents(t.Context(), save(t, content), recording, opts)
	return events, err
}

func TestEventsAsPeopleSaveThem(t *testing.T) {
	const want = "[{0.5 0 go} {1200.25 2 stop}]"
	for _, content := range []string{
		"onset\tduration\ttrial_type\n0.5\tn/a\tgo\n1200.25\t2\tstop\n",
		"onset\tduration\ttrial_type\n0.5\tNaN\tgo\n1\t1\tNA\n1200.25\t2\tstop\n",
		"Onset;Duration;Trial Type\ns;s;-\n0,5;;go\n1.200,25;2;stop\n",
		"onset (ms),duration_ms,condition\n500,0,go\n1200250,2000,stop\n",
	} {
		if events, err := readEvents(t, content, Options{}); err != nil || fmt.Sprint(events) != want {
			t.Errorf("%q gives %v, %v", content, events, err)
		}
	}
	var note string
	events, _ := readEvents(t, "onset\tvalue\nn/a\t1\n4\t2\n", Options{Warn: func(text string) { note = text }})
	if len(events) != 1 || !strings.Contains(note, "without an onset") {
		t.Errorf("got %v, and the note %q", events, note)
	}
	_, err := readEvents(t, "onset\tduration\tvalue\n1\t2\t3\n4\t-1\t3\n", Options{})
	if err == nil || !strings.Contains(err.Error(), `line 3: the duration "-1" is not a time`) {
		t.Errorf("got %v", err)
	}
}
