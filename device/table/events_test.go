package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestEventsAsPeopleSaveThem(t *testing.T) {
	const want = "[{0.5 0 go} {1200.25 2 stop}]"
	for _, content := range []string{
		"onset\tduration\ttrial_type\n0.5\tn/a\tgo\n1200.25\t2\tstop\n",
		"onset\tduration\ttrial_type\n0.5\tNaN\tgo\n1\t1\tNA\n1200.25\t2\tstop\n",
		"Onset;Duration;Trial Type\ns;s;-\n0,5;;go\n1.200,25;2;stop\n",
		"onset (ms),duration_ms,condition\n500,0,go\n1200250,2000,stop\n",
	} {
		if events, err := ReadEvents(save(t, content), Options{}); err != nil || fmt.Sprint(events) != want {
			t.Errorf("%q gives %v, %v", content, events, err)
		}
	}
	var note string
	events, _ := ReadEvents(save(t, "onset\tvalue\nn/a\t1\n4\t2\n"), Options{Warn: func(text string) { note = text }})
	if len(events) != 1 || !strings.Contains(note, "without an onset") {
		t.Errorf("got %v, and the note %q", events, note)
	}
	_, err := ReadEvents(save(t, "onset\tduration\tvalue\n1\t2\t3\n4\t-1\t3\n"), Options{})
	if err == nil || !strings.Contains(err.Error(), `line 3: the duration "-1" is not a time`) {
		t.Errorf("got %v", err)
	}
}
