package edf_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestScaling(t *testing.T) {
	for want, g := range map[string]sketchSignal{
		"uV 0:0 1:-2":             {unit: "\xb5V"},
		"uV 0:0 1:-2000":          {unit: "mV"},
		"uV 0:0 1:-2e+06":         {unit: "V"},
		"uV 0:0 1:-0.002":         {unit: "nV"},
		"uV 0:0 1:2":              {unit: "µV", min: "1000", max: "-1000"},
		"uV 0:0 1:4":              {unit: "UV", minCount: "500", maxCount: "-500"},
		"uV 0:0 1:-0.003":         {unit: "uV", min: " -1,5", max: "15e-1"},
		"DegC 0:35 1:34.98":       {unit: "DegC", min: "25", max: "45"},
		" 0:0 1:-2":               {unit: "uV", min: "7", max: "7"},
		"uV 0:175933 1:175932.98": {unit: "uV", min: "175923", max: "175943"},
	} {
		for _, bdf := range []bool{false, true} {
			g.perRecord, g.counts = 2, []int32{0, -2}
			f := read(t, sketch{bdf: bdf, signals: []sketchSignal{g}, records: 1}.bytes())
			expect(t, g.unit, f.Signals[0].Unit+" "+outline(t, f), want)
		}
	}
}

func TestMixedRatesAndEqualLabels(t *testing.T) {
	f := read(t, sketch{length: "2", records: 1, signals: []sketchSignal{
		eeg("A", 1), eeg("A", 5), {label: "Temp", perRecord: 1}, eeg("A-0", 5), eeg("Trigger", 5), eeg("Empty", 0),
	}}.bytes())
	var names []string
	for _, s := range f.Signals {
		names = append(names, fmt.Sprint(s.Name, "@", s.Rate))
	}
	expect(t, "signals", names, "[A-1@0.5 A-2@2.5 Temp@0.5 A-0@2.5 Trigger@2.5]")
	expect(t, "groups", f.Groups(), "[[0 2] [1 3 4]]")
	expect(t, "main", f.Main(), "[1 3]")
	_, err := f.Source([]int{0, 1})
	expect(t, "two rates", err, `test.edf: "A-1" is at 0.5 Hz but "A-2" is at 2.5 Hz; choose signals of one rate`)
}

func TestStart(t *testing.T) {
	for _, c := range []struct{ recording, start, want string }{
		{"", "24.04.8916.13.00", "1989-04-24 16:13:00"},
		{"", "13.03.8422:21:25", "2084-03-13 22:21:25"},
		{"", " 1. 3.09 2. 1. 5", "2009-03-01 02:01:05"},
		{"Startdate 13-MAR-2159 X X X", "13.03.yy22.21.25", "2159-03-13 22:21:25"},
		{"Startdate X X X X", "01.01.8500.00.00", "0001-01-01 00:00:00"},
		{"", "42.00.0026.00.99", "0001-01-01 00:00:00"},
	} {
		f := read(t, sketch{recording: c.recording, start: c.start, signals: []sketchSignal{eeg("A", 1)}, records: 1}.bytes())
		expect(t, c.start, f.Start.Format(time.DateTime), c.want)
	}
}

func TestAnnotations(t *testing.T) {
	f := read(t, sketch{reserved: "EDF+C", records: 3, signals: []sketchSignal{
		notes("+0.25||;+2.75~1.5|late|仰卧|;", "+1.25||inside|;", "+2.25||+2.5|unterminated|;"),
		eeg("A", 1),
		notes("-0.75|caf\xe9|;", "nonsense|x|;+1.5|after|;", ""),
	}}.bytes())
	expect(t, "annotations", f.Annotations, "[{-1 0 café} {1 0 inside} {1.25 0 after} {2.25 0 unterminated} {2.5 1.5 late} {2.5 1.5 仰卧}]")
	expect(t, "start", f.Start.Format("15:04:05.00"), "10:20:30.25")
	expect(t, "samples", outline(t, f), "0:0 1:1 2:2")
	expect(t, "warnings", f.Warnings, "[the annotations of 1 records are damaged]")

	f = read(t, sketch{length: "0", records: 1, signals: []sketchSignal{notes("+0||;+30~60|Sleep stage W|;")}}.bytes())
	expect(t, "annotations alone", f.Annotations, "[{30 60 Sleep stage W}]")
	if _, err := f.Source(f.Main()); err == nil {
		t.Error("a file of annotations gave a source")
	}
}

func TestGaps(t *testing.T) {
	for _, c := range []struct {
		name, reserved, recording, want string
		notes                           sketchSignal
	}{
		{"holes", "EDF+D", "", "0:0 1:1 6:2 7:3 8:4 9:5", notes("+5||;", "+8||;", "+9.001||;")},
		{"a record with no time", "EDF+D", "", "0:0 1:1 4:4 5:5", notes("+0||;", "", "+2||;")},
		{"bad times in a continuous file", "EDF+C", "", "0:0 1:1 2:2 3:3 4:4 5:5", notes("+0||;", "+0||;", "")},
		{"damage in our own", "EDF+C", "Startdate X X X Spindle", "0:0 1:1 4:4 5:5", notes("+0||;", "+7||;", "+2||;")},
		{"filler", "EDF+C", "", "0:0 3:3 4:4", notes("+0||;+0.5~1|BAD_ACQ_SKIP|;", "+1||;+0~9|BAD_blink|;", "+2||;+2.5~9|BAD_ACQ_SKIP|;")},
	} {
		f := read(t, sketch{reserved: c.reserved, recording: c.recording, records: 3, signals: []sketchSignal{eeg("A", 2), c.notes}}.bytes())
		expect(t, c.name, outline(t, f), c.want)
		sourcetest.Run(t, func(*testing.T) device.Source { s, _ := f.Source([]int{0}); return s }, sourcetest.Options{Repeatable: true})
	}
}

func TestStatusGivesEvents(t *testing.T) {
	const flags = -1<<23 | 1<<20
	for want, counts := range map[string][]int32{
		"[{0.125 0 7} {0.5 0 7} {0.625 0 300}]": {flags, flags | 7, flags | 1<<16 | 7, flags, 7, 300, 0, 0},
		"[{0.25 0 254}]":                        {255, 255, 254, 255, 255, 255, 255, 255},
	} {
		status := sketchSignal{label: "Status", unit: "uV", min: "-5", max: "9", perRecord: 8, counts: counts}
		expect(t, "events", read(t, sketch{bdf: true, records: 1, signals: []sketchSignal{status}}.bytes()).Triggers, want)
	}
}

func TestRecordCount(t *testing.T) {
	for _, c := range []struct {
		count     string
		cut, want int
	}{{"-1", 0, 3}, {"-1", 1, 2}, {"0", 0, 3}, {"   3", 0, 3}, {"3", 3, 2}, {"3", 4, 2}, {"3", 5, 1}, {"99999999", 4, 2}, {"2", 0, 2}} {
		data := sketch{count: c.count, records: 3, signals: []sketchSignal{eeg("A", 2)}}.bytes()
		f := read(t, data[:len(data)-c.cut])
		if got := len(frames(t, f, 0)) / 2; got != c.want || (f.Warnings != nil) != (c.want < 3) {
			t.Errorf("%+v: %d records, and the warnings %q", c, got, f.Warnings)
		}
	}
}

func TestLyingHeadersAreRefusedCheaply(t *testing.T) {
	const signal = 256
	for _, c := range []struct {
		offset      int
		value, want string
	}{
		{236, "-2", `"-2" records`},
		{244, "1e-9", "in a record of 1e-09 s"},
		{244, "NaN", "record duration"},
		{244, "9e9", "centuries"},
		{252, "9999", "4096 are allowed"},
		{252, "4000", "ends inside"},
		{signal + 2*216, "9999999", "the file holds none"},
		{signal + 2*216, "-5", "samples a record"},
		{signal + 2*216 + 8, "99999999", "bytes of annotations"},
		{768 + 4 + 80 + 4, "-", "starts at -1 s"},
	} {
		data := sketch{reserved: "EDF+D", records: 2, signals: []sketchSignal{eeg("A", 2), notes("+0||;", "+1||;")}}.bytes()
		copy(data[c.offset:], c.value)
		var err error
		if used := testenv.Allocated(func() { _, err = parse(data) }); err == nil || !strings.Contains(err.Error(), c.want) || used > 1<<18 {
			t.Errorf("%q at %d: %v, after %d bytes; want %q", c.value, c.offset, err, used, c.want)
		}
	}
}

// Small records are read in batches, middling ones singly and huge ones in slices.
func TestEveryRecordSizeAndChoiceOfSignals(t *testing.T) {
	for _, perRecord := range []int{1, 7, 3000, 140_000} {
		for _, bdf := range []bool{false, true} {
			s := sketch{bdf: bdf, records: max(2, 20_000/perRecord)}
			value := func(signal, frame int) int32 { return int32(int16(frame*31 + signal*1001)) }
			for signal := range 5 {
				g := eeg(fmt.Sprint(signal), perRecord)
				for frame := range perRecord * s.records {
					g.counts = append(g.counts, value(signal, frame))
				}
				s.signals = append(s.signals, g)
			}
			f := read(t, s.bytes())
			for _, signals := range [][]int{{4}, {4, 0, 2, 1, 3}} {
				source, _ := f.Source(signals)
				got := sourcetest.Collect(t, source, 0, 1001).Counts
				for i, count := range got {
					if count != value(signals[i%len(signals)], i/len(signals)) || len(got) != len(signals)*perRecord*s.records {
						t.Fatalf("%d a record, signals %v: value %d of %d is %d", perRecord, signals, i, len(got), count)
					}
				}
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sketch{reserved: "EDF+D", records: 2, signals: []sketchSignal{eeg("A", 3), notes("+0||;+0.5~1|BAD_ACQ_SKIP|;", "+4||;+4|spindle:lead-off 1|;")}}.bytes())
	f.Add(sketch{bdf: true, recording: "Startdate X X X Spindle UTC+0100 run=a+5", records: 2, signals: []sketchSignal{eeg("Status", 2), eeg("A", 1)}}.bytes())
	f.Add(sketch{bdf: true, count: "-1", records: 2, signals: []sketchSignal{eeg("Status", 2)}}.bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parse(data)
		if err != nil {
			return
		}
		for _, group := range file.Groups() {
			if source, err := file.Source(group); err == nil {
				sourcetest.Collect(t, source, 0, 5)
			}
		}
		_, _, _ = file.Main(), file.Wearer(), edf.Is(data)
		for i := range file.Signals {
			levels, _ := file.Levels(i)
			for _, level := range levels {
				if _, err := strconv.ParseFloat(level.Text, 64); err != nil || !(level.Duration > 0) {
					t.Errorf("got the level %+v", level)
				}
			}
		}
		if run, first := edf.PartOf(data); run != file.Run || first != file.First {
			t.Errorf("the first bytes give part %d of %q", first, run)
		}
		if run, err := edf.Join([]*edf.File{file}); err == nil && !slices.Equal(run.Signals, file.Signals) {
			t.Error("joining changed the signals")
		}
		_, _ = file.Export(context.Background(), io.Discard, allSignals(file), edf.EDF) // it may refuse, but not panic
	})
}
