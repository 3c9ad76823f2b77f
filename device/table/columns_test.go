package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// hiss is noise of about ±30, in tenths.
func hiss(i int) float64 { return math.Round(noise(i)*10-315) / 10 }

// warnings opens a content, and returns what it warned of.
func warnings(t *testing.T, content string, opts Options) (*File, string) {
	t.Helper()
	var notes []string
	opts.Warn = func(note string) { notes = append(notes, note) }
	return mustOpen(t, save(t, content), opts), strings.Join(notes, "\n")
}

func TestChannelsAreToldFromOtherColumns(t *testing.T) {
	late := func(i int, text string) string { return map[bool]string{true: text}[i >= 900] }
	for _, test := range []struct {
		name, header string
		// In a row, X stands for a channel.
		row      func(i int) string
		channels int
		says     string
	}{
		{"a flag and a counter", "O1,O2,Trigger,ADC_Status,ADC_Sequence\n", func(i int) string { return fmt.Sprint("X,X,0,0,", i%256) }, 2, "ADC_Status (a flag)"},
		{"a flag that changes", "a,contact,b,Marker\n", func(i int) string { return fmt.Sprint("X,", 192+i/700, ",X,0") }, 2, "contact (a flag)"},
		{"a counter among the channels", "", func(i int) string { return fmt.Sprint("X,", i%128, ",X") }, 2, "counter: column 2"},
		{"a counter named as a channel", "ch1,ch2,ch3\n", func(i int) string { return fmt.Sprint("X,X,", i) }, 2, "counter: ch3"},
		{"a counter in twos", "a,n,b\n", func(i int) string { return fmt.Sprint("X,", 2*i%256, ",X") }, 2, "counter: n"},
		{"packets' numbers", "pkt,C3,C4\n", func(i int) string { return fmt.Sprint(i/12%32, ",X,X") }, 2, "counter: pkt"},
		{"digital inputs first", "", func(i int) string { return fmt.Sprint(i%16, ",0,1,X,X") }, 2, "column 2, column 3 (a flag)"},
		{"Unix times last", "", func(i int) string { return fmt.Sprint(i%25, ",X,X,X,X,X,X,,", 1600000000000+4*int64(i)) }, 6, "column 8 (empty)"},
		{"an empty electrode", "C3,Cz,C4\n", func(int) string { return "X,,X" }, 2, "Cz (empty)"},
		{"a sensor that starts late", "C3,skin,C4\n", func(i int) string { return "X," + late(i, "X") + ",X" }, 2, "skin (mostly empty)"},
		{"a last column that starts late", "", func(i int) string { return "X,X," + late(i, "X") }, 2, "channels: column 1, column 2"},
		{"an electrode that starts late", "C3,Cz\n", func(i int) string { return "X," + late(i, "X") }, 2, "channels: C3, Cz"},
		{"a dead input", "ch1,ch2,ch3\n", func(int) string { return "X,X,0" }, 3, "channels: ch1, ch2, ch3"},
		{"a dead input without a name", "", func(int) string { return "X,0,X" }, 3, "column 1, column 2, column 3"},
		{"a ramp on an electrode", "C3,Cz\n", func(i int) string { return fmt.Sprint("X,", i) }, 2, "channels: C3, Cz"},
		{"a quiet channel", "a,b,c\n", func(i int) string { return fmt.Sprint("X,", int(noise(i))%5, ",X") }, 3, "channels: a, b, c"},
		{"a clock last", "", func(i int) string { return fmt.Sprint("X,X,", 81234+float64(i)/256) }, 2, "clock: column 3"},
		{"packets' ids", "packet_id,C3\n", func(i int) string { return fmt.Sprint(i/10%256, ",X") }, 1, "counter: packet_id"},
		{"a marker by a word", "C3,Software Marker,C4\n", func(i int) string { return "X," + late(i, "7") + ",X" }, 2, "labels: Software Marker"},
		{"rows that stop short", "", func(i int) string { return "X,X" + map[int]string{0: ",X"}[i%10] }, 2, "column 3 (mostly empty)"},
		{"numbered channels", "Time,1,2\n", func(i int) string { return fmt.Sprint(float64(i)/256, ",X,X") }, 2, "clock: Time"},
		{"single quotes", "'t','C3'\n's','uV'\n", func(i int) string { return fmt.Sprint("'", float64(i)/256, "',X") }, 1, "channels: C3"},
		{"a temperature", "C3,skin (degC)\n", func(int) string { return "X,X" }, 1, "skin (not EEG)"},
	} {
		file := mustOpen(t, save(t, lines(test.header, 1500, func(i int) string {
			row := test.row(i)
			for c := range strings.Count(row, "X") {
				row = strings.Replace(row, "X", fmt.Sprint(hiss(9*i+c)), 1)
			}
			return row
		})), Options{})
		assumed := strings.Join(file.Assumed, "; ")
		if frames := play(t, file); len(file.Signal.Info.Channels) != test.channels || !strings.Contains(assumed, test.says) || len(frames.Gaps) > 1 || len(frames.Indexes) < 600 {
			t.Errorf("%s: %d channels with gaps %.40q, assuming %s", test.name, len(file.Signal.Info.Channels), gapsOf(frames), assumed)
		}
	}
}

func TestFeaturesAreToldFromOtherColumns(t *testing.T) {
	for _, test := range []struct {
		header   string
		row      func(i int) any
		features string
	}{
		{"VideoID", func(i int) any { return i / 5 % 10 }, "a b"},
		{"VIDEOID", func(i int) any { return i / 5 % 10 }, "a b"},
		{"Trial number", func(i int) any { return i / 5 % 10 }, "a b"},
		{"trial_idx", func(i int) any { return i / 5 % 10 }, "a b"},
		{"clip_id", func(i int) any { return i / 5 % 10 }, "a b"},
		{"user-definedlabeln", func(i int) any { return i / 7 % 2 }, "a b"},
		{"class", func(i int) any { return i / 7 % 2 }, "a b"},
		{"index", func(i int) any { return i }, "a b"},
		{"index", func(i int) any { return i * 77 % 300 }, "a b"},
		{"notes", func(int) any { return "" }, "a b"},
		{"index", func(i int) any { return hiss(i) }, "index a b"},
		{"index", func(i int) any { return int(noise(i)) % 9 }, "index a b"},
		{"state", func(i int) any { return i / 7 % 3 }, "state a b"},
		{"state", func(i int) any { return hiss(i) }, "state a b"},
		{"status", func(i int) any { return i / 7 % 3 }, "status a b"},
		{"centroid", func(i int) any { return i / 7 % 3 }, "centroid a b"},
		{"target_distance", func(i int) any { return hiss(i) }, "target_distance a b"},
	} {
		file, warned := warnings(t, lines(test.header+",a,b,label\n", 300, func(i int) string {
			return fmt.Sprint(test.row(i), ",", hiss(3*i+1), ",", hiss(5*i+2), ",", i/25%2)
		}), Options{})
		// Whatever becomes of the column, that is said.
		if got := strings.Join(file.Matrix.Columns, " "); got != test.features || !strings.Contains(strings.Join(file.Assumed, ";"), test.header) || warned != "" {
			t.Errorf("%s: the features are %s, assuming %q and warning %q", test.header, got, file.Assumed, warned)
		}
	}
}

func TestAColumnThatDecidesTheLabelIsNamed(t *testing.T) {
	for name, leak := range map[string]func(i int) any{
		"clip":  func(i int) any { return i / 25 },
		"score": func(i int) any { return hiss(i)/100 + float64(i/25%2) },
	} {
		content := lines("a,"+name+",label\n", 3000, func(i int) string { return fmt.Sprint(hiss(3*i), ",", leak(i), ",", i/25%2) })
		if _, warned := warnings(t, content, Options{Rows: Features}); !strings.Contains(warned, "one column alone: "+name+".") {
			t.Errorf("%s gives the warning %q", name, warned)
		}
	}
}

func TestAModelKeepsItsColumns(t *testing.T) {
	content := lines("VideoID,a,label\n", 100, func(i int) string { return fmt.Sprint(i/5, ",", hiss(i), ",", i%2) })
	m := mustOpen(t, save(t, content), Options{Prefer: []string{"VideoID", "a"}, Width: 2}).Matrix
	if !slices.Equal(m.Row(99), []float32{19, float32(hiss(99))}) {
		t.Errorf("got %v", m.Row(99))
	}
	unnamed := lines("", 100, func(i int) string { return fmt.Sprint(hiss(i), ",", i, ",", "xy"[i%2:][:1]) })
	if m := mustOpen(t, save(t, unnamed), Options{Width: 2}).Matrix; m.Width != 2 {
		t.Errorf("got %d unnamed features", m.Width)
	}
}

func TestNoRowIsDroppedInSilence(t *testing.T) {
	labelled := func(labels ...string) string {
		return lines("", 1200, func(i int) string { return fmt.Sprint(labels[i*len(labels)/1200], ",", hiss(i), ",", hiss(i+5000)) })
	}
	numbered := lines("a,b,label\n", 100, func(i int) string { return fmt.Sprint(hiss(i), ",1,", i%2) })
	for _, test := range []struct {
		content       string
		rows, classes int
		warning       string
	}{
		{"label,a,b\n" + labelled("#1", "rest", "% max", "Total"), 1200, 4, ""},
		{"# a remark, 2\nlabel,a,b\n" + labelled("#1", "#2") + "# end\n", 1200, 2, ""},
		{labelled("#1", "rest", "#2"), 1200, 3, ""},
		{"label,a,b\n" + labelled("left", "right") + "Total,5,6\n\n", 1200, 2, "line 1202: a row of totals"},
		{numbered + "#0.5,1,0\n# 2,1,1\n", 100, 2, "line 102: a row that begins as a comment is left out, and 1 more"},
		{numbered + "0.5\n\n", 100, 2, "line 102: a line that is cut short"},
		{"5,x\n" + lines("", 100, func(i int) string { return fmt.Sprint(hiss(i), ",1,2,3,", "xy"[i%2:][:1]) }), 100, 2, ""},
	} {
		file, warned := warnings(t, test.content, Options{Rows: Features})
		if m := file.Matrix; m.Rows() != test.rows || len(m.Classes) != test.classes || !strings.Contains(warned, test.warning) {
			t.Errorf("%.30q gives %d rows of %q, with the warning %q", test.content, m.Rows(), m.Classes, warned)
		}
	}
}

func TestAnAssumedRateYieldsToTheOneGiven(t *testing.T) {
	windows := func(id string) string {
		header := strings.ReplaceAll(lines("id\n", 178, func(c int) string { return fmt.Sprint("X", c+1) }), "\n", ",")
		return lines(header+"y\n", 40, func(i int) string {
			return strings.ReplaceAll(lines(fmt.Sprintf(id, i, i/4), 178, func(c int) string { return fmt.Sprint(hiss(i + c)) }), "\n", ",") + fmt.Sprint(i%2)
		})
	}
	for _, test := range []struct {
		id   string
		opts Options
		rate float64
	}{
		{"X%d.V1.%d\n", Options{PreferRate: 100}, 173.61},
		{"X%d.V1.%d\n", Options{Rate: 256}, 256},
		{"row%d-%d\n", Options{Rate: 256}, 256},
		{"row%d-%d\n", Options{}, 0},
	} {
		m := mustOpen(t, save(t, windows(test.id)), test.opts).Matrix
		if m.Rate != test.rate || m.Windows != (test.rate > 0) || m.Width != 178 || test.id[0] == 'X' && len(m.IDs[0].Texts) != 10 {
			t.Errorf("%q with %+v gives %d values at %g Hz", test.id, test.opts, m.Width, m.Rate)
		}
	}
}

func TestTargets(t *testing.T) {
	const content = "time;Cz;depth\n0,00;1;40,5\n0,01;2;40,5\n0,02;3;\n0,03;4;1.200,25\n"
	if got := fmt.Sprint(mustOpen(t, save(t, content), Options{Target: "Depth"}).Signal.Events); got != "[{0 0.02 40.5} {0.03 0.01 1200.25}]" {
		t.Errorf("the signal gives %s", got)
	}
	m := mustOpen(t, save(t, content), Options{Target: "last", Rows: Features}).Matrix
	if got := fmt.Sprint(m.Columns, m.Values, m.Y, m.Classes); got != "[Cz] [40.5 40.5 NaN 1200.25] [0 0 -1 0] []" {
		t.Errorf("the table gives %s", got)
	}
	if _, err := Open(t.Context(), save(t, content), Options{Target: "bis"}); !errors.Is(err, ErrNoColumn) {
		t.Errorf("a missing column gives %v", err)
	}
}

func TestOwnFeaturesReadBack(t *testing.T) {
	var content bytes.Buffer
	w := NewWriter(&content, Text, Heading{IDs: []string{"recording", "group", "start"}, Columns: []string{"O1", "time"}, Width: 2, Label: "label"})
	for i := range 400 {
		if err := w.Write([]string{fmt.Sprint("#", i/100), fmt.Sprint(i / 200), fmt.Sprint(i % 100)}, []float32{float32(wave(i)), float32(i)}, fmt.Sprint(i/100%2)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	m := mustOpen(t, save(t, content.String()), Options{}).Matrix
	if m == nil || m.Rows() != 400 || m.Width != 2 || m.IDs[0].At(399) != "1" || m.IDs[1].At(399) != "#3" {
		t.Errorf("got %+v", m)
	}
}

func TestMarkers(t *testing.T) {
	held := map[int]string{100: "8", 101: "8", 102: "8"}
	for i := range 150 {
		held[300+i] = "9"
	}
	for _, test := range []struct {
		header, rest string
		marked       map[int]string
		want         string
	}{
		{"Marker0,Marker1", "0,0", map[int]string{100: "1,1", 400: "2,1"}, "[{1 0 1} {4 0 2}]"},
		{"Trigger,Event", "0,0", map[int]string{900: "0,7"}, "[{9 0 7}]"},
		{"marker", "", map[int]string{100: "3;4", 200: `"[5, 6]"`, 300: "a;b"}, "[{1 0 3} {1 0 4} {2 0 5} {2 0 6} {3 0 a;b}]"},
		{"Event Id,Event Date,Event Duration", ",,", map[int]string{100: " 769, 1.0, 0", 500: "770:781,5.0:5.004,0:2"}, "[{1 0 769} {5 0 770} {5.004 2 781}]"},
		{"trigger", "0", held, "[{1 0 8} {3 1.5 9}]"},
		{",C4", ",1", map[int]string{800: "go,1"}, "[{8 0 go}]"},
	} {
		file := mustOpen(t, save(t, lines("time,Epoch,C3,"+test.header+"\n", 1000, func(i int) string {
			return fmt.Sprint(float64(i)/100, ",", i/32, ",", hiss(i), ",", cmp.Or(test.marked[i], test.rest))
		})), Options{})
		if got := fmt.Sprint(file.Signal.Events); got != test.want {
			t.Errorf("%s gives %s, want %s", test.header, got, test.want)
		}
	}
}
