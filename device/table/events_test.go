package table

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

var recording = device.Info{Name: "chb01_03.edf", Rate: 100, Start: time.Date(2024, 3, 1, 10, 0, 0, 0, time.UTC)}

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

func TestOtherProgramsEvents(t *testing.T) {
	for _, test := range []struct {
		name, content string
		opts          Options
		want          string
	}{
		{"TUH", "# version = csv_v1.0.0\n# duration = 10.00 secs\n#\nchannel,start_time,stop_time,label,confidence\nFP1-F7,2.0,6.0,seiz,1.0\nF7-T3,2.0,6.0,seiz,1.0\n", Options{}, "[{2 4 seiz}]"},
		{"older TUH", "version = tse_v1.0.0\n\n0.0000 2.0000 bckg 1.0000\n2.0000 6.0000 seiz 1.0000\n", Options{}, "[{0 2 bckg} {2 4 seiz}]"},
		{"Emotiv", "latency,duration,type,marker_value,key,timestamp,marker_id\n4.5,15,Eyes_Opened,1,-1,1600000004.5,1\n", Options{}, "[{4.5 15 Eyes_Opened}]"},
		{"MNE's text", "# MNE-Annotations\n# orig_time : 2024-03-01 10:00:00\n# onset, duration, description\n1.0,0.0,go\n9,2.5,left hand\n", Options{}, "[{1 0 go} {9 2.5 left hand}]"},
		{"MNE's CSV", "onset,duration,description\n2024-03-01 10:00:01.500,1.0,go\n", Options{}, "[{1.5 1 go}]"},
		{"MNE's CSV without a date", "onset,duration,description\n1970-01-01 00:00:01.500,1.0,go\n", Options{}, "[{1.5 1 go}]"},
		{"Unix times", "timestamp,marker\n1709287202.25,7\n", Options{}, "[{2.25 0 7}]"},
		{"a title, and names first", "Start,12:30\nlabel,start,end\n#1,1,3\n", Options{}, "[{1 2 #1}]"},
		{"stages", "W\n?\nN1\nSleep stage R\n", Options{}, "[{0 30 W} {60 30 N1} {90 30 Sleep stage R}]"},
		{"numbered stages", "# scorer 2\nStage\n0\n2\n", Options{}, "[{0 30 0} {30 30 2}]"},
		{"stages by epoch", "Epoch,Stage\n0,W\n1,N1\n", Options{}, "[{0 30 W} {30 30 N1}]"},
		{"names with numbers", "onset\tduration\ttrial_type\n1\t0\tS 1\n2\t0\tS 2\x00\n", Options{}, "[{1 0 S 1} {2 0 S 2}]"},
		{"another column", "onset\tduration\ttrial_type\tvalue\n1\t3\tstimulus\t11\n", Options{LabelColumn: "value"}, "[{1 3 11}]"},
		{"a target", "onset;duration;bis\n0;5;97,5\n5;5;n/a\n", Options{Target: "bis"}, "[{0 5 97.5}]"},
		{"stages with holes", "Epoch,Stage\n2,W\n4,N1\n", Options{}, "[{30 30 W} {90 30 N1}]"},
		{"stages with a title", "[HypnogramAASM]\nSleep stage 1\nSleep stage 2\n", Options{}, "[{0 30 Sleep stage 1} {30 30 Sleep stage 2}]"},
		{"Audacity", "1.5\t3.25\tleft hand\n\\\t8.0\t12.0\n10.0\t10.0\t7\n", Options{}, "[{1.5 1.75 left hand} {10 0 7}]"},
		{"bare durations", "0,30,W\n30,30,N1\n", Options{}, "[{0 30 W} {30 30 N1}]"},
		{"bare markers", "1.5,go\n9,stop\n", Options{}, "[{1.5 0 go} {9 0 stop}]"},
		{"samples", "start_sample,End (samples),label\n50,250,go\n", Options{}, "[{0.5 2 go}]"},
		{"seconds before samples", "sample,onset,value\n50,2,7\n", Options{}, "[{2 0 7}]"},
		{"Polyman", "Date, Time, Recording onset, Duration, Annotation\n01.03.24, 10.00.30, 30, 30, W\n", Options{}, "[{30 30 W}]"},
		{"RemLogic", "Sleep Stage\tTime [hh:mm:ss]\tDuration[s]\nW\t09:59:30\t30\nN1\t00:00:30\t30\n", Options{}, "[{-30 30 W} {50430 30 N1}]"},
		{"DOMINO", "Rate: 30 s\n\n10:00:00,000; Wake\n10:00:30,000; N1\n", Options{}, "[{0 0 Wake} {30 0 N1}]"},
		{"elapsed times", "start,end,label\n00:00:10,10:00:40,go\n", Options{}, "[{10 36030 go}]"},
		{"CHB-MIT", "Data Sampling Rate: 256 Hz\n\nFile Name: chb01_02.edf\nSeizure Start Time: 1 seconds\nSeizure End Time: 2 seconds\n\n" +
			"File Name: chb01_03.edf\nFile Start Time: 13:43:04\nSeizure 1 Start Time: 20 seconds\nSeizure 1 End Time:  30 seconds\n", Options{},
			"[{0 20 background} {20 10 seizure} {30 0 background}]"},
	} {
		if events, err := readEvents(t, test.content, test.opts); err != nil || fmt.Sprint(events) != test.want {
			t.Errorf("%s gives %v, %v", test.name, events, err)
		}
	}
	counting := lines("", 40, func(i int) string { return fmt.Sprint(i) })
	for content, want := range map[string]string{
		"1,W\n2,N1\n":                     "no column called onset",
		"1.5\n7.25\n":                     "nor a sleep stage on each line",
		"256 0 1\n512 0 2\n":              "no column called onset",
		"1.5 left hand\n4 right hand\n":   "no column called onset",
		"number,latency,type\n1,512,go\n": "no column called onset",
		"start,end,label\n5,4,go\n":       `line 2: the end "4" is not a time`,
		"onset,label\n10:30:05,go\n":      "may be a time of day, or count from the start",
		"onset,label\nsoon,go\n1,go\n":    "is not a time in seconds",
		counting:                          "nor a sleep stage on each line",
	} {
		if _, err := readEvents(t, content, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %q", content, err, want)
		}
	}
}

func TestLabelsOfRows(t *testing.T) {
	for _, test := range []struct {
		content string
		opts    Options
		want    string
	}{
		{"# by hand\na\n+1\n", Options{}, "[a 1]"},
		{"label\n#1\n#2\n", Options{}, "[#1 #2]"},
		{"class,rater\nx,ann\ny,ann\n", Options{LabelColumn: "class"}, "[x y]"},
		{"0.5\n2\n", Options{Target: "depth"}, "[0.5 2]"},
		{"a\nb\na\n", Options{}, "3 labels for 2 rows"},
		{"a\n", Options{}, "1 labels for 2 rows"},
	} {
		m := newMatrix([]float32{1, 2}, "", "")
		err := m.ReadLabels(t.Context(), save(t, test.content), test.opts)
		if got := fmt.Sprint(err, labelsOf(m)); !strings.Contains(got, test.want) || (err == nil) != (test.want[0] == '[') {
			t.Errorf("%q gives %s", test.content, got)
		}
	}
}
