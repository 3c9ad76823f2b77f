package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

// summary is "format, rate, channels, first name, frames, gaps, annotations".
func summary(t *testing.T, file *File) string {
	frames, info := play(t, file), file.Signal.Info
	return fmt.Sprintf("%s, %g, %d, %s, %d, %s, %d", file.Format, info.Rate, len(info.Channels), info.Channels[0].Name,
		len(frames.Indexes), gapsOf(frames), len(file.Signal.Events))
}

func TestExports(t *testing.T) {
	eeg := func(i, channels int) string { return strings.Repeat(fmt.Sprint(", ", 5000+wave(i)), channels) }
	pulse := func(i, code int) int { return code * (1 - min(1, (i+1)%100)) }
	for _, test := range []struct {
		content string
		opts    Options
		want    string
	}{
		{lines("%OpenBCI Raw EEG Data\n%Sample Rate = 125.0 Hz\n", 300, func(i int) string { return fmt.Sprint(2*i%256, eeg(i, 16), ", 0, 0, 1") }),
			Options{}, "OpenBCI GUI, 125, 16, EXG Channel 0, 300, , 0"},
		{lines("%OpenBCI Raw EEG Data\n%Number of channels = 4\n%Sample Rate = 200.0 Hz\n", 500, func(i int) string { return fmt.Sprint(i%201, eeg(i, 4), ", 0, 0, 1, 12:00:01.000") }),
			Options{Prefer: []string{"ch2", "ch1"}}, "OpenBCI GUI, 200, 2, ch2, 500, , 0"},
		{lines("%OpenBCI Raw EXG Data\n%Sample Rate = 250 Hz\nSample Index, EXG Channel 0, EXG Channel 1, Other, Marker Channel\n", 300,
			func(i int) string { return fmt.Sprint(i%256, eeg(i, 2), ", 192, ", pulse(i, 4)) }),
			Options{}, "OpenBCI GUI, 250, 2, EXG Channel 0, 300, , 3"},
		{lines("title:x, sampling:128, labels:COUNTER INTERPOLATED AF3 O1 GYROX MARKER, chan:6\n", 300,
			func(i int) string { return fmt.Sprint(i%128, ",", pulse(i+50, 1), eeg(i, 3), ",", pulse(i, 2)) }),
			Options{}, "Emotiv, 128, 2, AF3, 297, 49+1 149+1 249+1, 3"},
		{lines("TimeStamp,Alpha_TP9,RAW_TP9,RAW_AF7,Battery,Elements\n", 600, func(i int) string {
			time := fmt.Sprintf("2024-01-18 14:23:%06.3f", float64(i)/256)
			return time + ",0.5" + eeg(i, 2) + ",99" + map[int]string{9: "\n" + time + ",,,,,/muse/elements/blink", 99: "\n" + time + ",,,,,/Marker/1"}[i]
		}), Options{}, "Mind Monitor, 256, 2, RAW_TP9, 600, , 1"},
		{lines("", 600, func(i int) string {
			return fmt.Sprintf("%d%s,%.6f,%d", i%256, eeg(i, 8), 1.7e9+float64(i)/250, pulse(i, 3))
		}),
			Options{Channels: []string{"2-5"}}, "BrainFlow, 250, 4, , 600, , 6"},
		{strings.Repeat("[192, 0, 8"+strings.Repeat(", 255, 255, 254", 8)+"][0"+strings.Repeat(", 0", 26)+"]", 2) + "[192, 0",
			Options{}, "PiEEG frames, 250, 8, , 2, 1+1, 0"},
	} {
		if got := summary(t, mustOpen(t, save(t, test.content), test.opts)); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestRealExports(t *testing.T) {
	for _, test := range []struct {
		name, channels, want string
		first                float32
	}{
		{"openbci/gui-v4-blinks-jawClench-alpha.txt", "", "OpenBCI GUI, 250, 8, EXG Channel 0, 2994, , 0", 61379.36},
		{"openbci/gui-v5-blinks-jawClench-alpha.txt", "", "OpenBCI GUI, 250, 8, EXG Channel 0, 2995, , 0", 61379.36},
		{"openbci/gui-v6-blinks-jawClench-alpha.txt", "", "OpenBCI GUI, 250, 8, EXG Channel 0, 2995, , 0", 61379.36},
		{"openbci/OpenBCI-RAW-2020-12-11_13-34-40.txt", "", "OpenBCI GUI, 250, 8, EXG Channel 0, 2994, 122+69, 0", 496828.828125},
		{"brainflow/cyton_data.csv", "2-9", "BrainFlow, 250, 8, , 2999, 1325+1 2649+1, 0", -6736.837891},
		{"brainflow/data_default.csv", "2-17", "BrainFlow, 0, 16, , 1000, , 0", 11.82476},
		{"muse/subjecta-relaxed-1.csv", "", "muse-lsl, 256, 4, TP9, 2999, , 0", 30.762},
		{"muse/muselsl-ssvep_2017-09-14-21.20.04.csv", "", "muse-lsl, 256, 4, TP9, 2999, , 3", 10.742},
		{"pieeg/output.xlsx", "", "PiEEG, 250, 8, data_1ch_test, 5000, , 0", -8130.04},
		{"pieeg/eeg_data_3.txt", "", "PiEEG frames, 250, 8, , 3000, , 0", 0x01f73f * 4.5e6 / (1<<23 - 1)},
		{"emotiv/demo marker_31.08.20_14.57.15.md.pm.bp.csv", "", "Emotiv, 128, 14, AF3, 2025, , 10", 0},
		{"eye-state/EEG Eye State.arff", "", "ARFF, 0, 14, AF3, 14980, , 24", 4329.23},
	} {
		file := mustOpen(t, testenv.Data(t, test.name), Options{Channels: strings.Fields(test.channels)})
		if got := summary(t, file); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.name, got, test.want)
		}
		if got := play(t, file).Samples[0]; test.first != 0 && got != test.first {
			t.Errorf("%s starts with %v, want %v", test.name, got, test.first)
		}
	}
	for _, name := range []string{"mindMonitor_2021-04-25--23-03-58.csv", "mindMonitor_2024-01-18--14-23-10.csv"} {
		path := testenv.Data(t, "muse", name)
		if err := readAll(t, path); err == nil || !strings.Contains(err.Error(), "one row a second, which is not a waveform") {
			t.Errorf("%s gives %v", name, err)
		}
		if m := mustOpen(t, path, Options{Rows: Features}).Matrix; m.Columns[0] != "Delta_TP9" {
			t.Errorf("%s has the features %q", name, m.Columns)
		}
	}
}

func TestPiEEGFramesAreOnTheDatasheetsScale(t *testing.T) {
	file := mustOpen(t, save(t, "[192, 0, 8, 64, 0, 0"+strings.Repeat(", 255, 255, 254", 7)+"]"), Options{})
	// Half of 4.5 V, and two counts below zero.
	if got := fmt.Sprintf("%.0f", play(t, file).Samples[:2]); got != "[2250000 -1]" {
		t.Errorf("got %s", got)
	}
}
