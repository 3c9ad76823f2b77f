package files

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/testenv"
)

// tree makes the current folder hold files, given as path and content in turn.
func tree(t *testing.T, pairs ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(pairs, 2) {
		if err := os.MkdirAll(filepath.Dir(pair[0]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// describe gives a set's classes, then each recording's name, group and spans.
func describe(set *dataset.Set, err error) string {
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(set.Classes)
	for _, r := range set.Recordings {
		if text += " " + r.Name; r.Group != r.Name && r.Group != "" {
			text += "@" + r.Group
		}
		if r.Takes != nil {
			text += fmt.Sprint(r.Takes)
		}
		var spans []string
		for _, span := range r.Spans {
			label := any(span.Class)
			if set.Target != "" {
				label = span.Value
			}
			spans = append(spans, fmt.Sprintf("{%v %v %v}", span.Start, span.End, label))
		}
		text += strings.Join(spans, " ")
	}
	if t := set.Table; t != nil {
		text += fmt.Sprint(" ", t.X, t.Y, t.Groups)
		if t.Values != nil {
			text += fmt.Sprint(t.Values)
		}
	}
	return text
}

func classes(specs ...string) (all []Class) {
	for _, spec := range specs {
		name, labels, _ := strings.Cut(spec, "=")
		all = append(all, Class{name, strings.Split(cmp.Or(labels, name), ",")})
	}
	return all
}

// ofWidth is a classifier of which only the number of inputs is asked.
type ofWidth struct {
	model.Classifier
	inputs int
}

func (c ofWidth) Inputs() int { return c.inputs }

func TestLoadSet(t *testing.T) {
	tree(t,
		"d/open/s1.txt", "1\n2\n", "d/open/s2.TXT", "3\n4\n", "d/shut/s1.txt", "5\n6\n", "d/README", "1\n", "d/notes.txt", "Hello.\n",
		"d/shut/log.jsonl", "{}\n", "d/shut/.hidden", "9\n", "copy/again.txt", "1\n2\n", "none/.keep", "", "a=b/x.txt", "7\n8\n",
		"m/a.csv", "1\n2\n3\n", "m/plain.csv", "4\n5\n",
		"m/a_events.tsv", "onset\tduration\ttrial_type\n1\t0\tgo\n2\t1\tBAD_blink\n4\t0\tspindle:go\n5\t0\tstop\n8\t2\tgo\n",
		"go/a.csv", "ch1,marker\n1,go\n", "go/b.csv", "ch1,marker\n2,wait\n", "go/c.csv", "ch1\n3\n",
		"stop/a.csv", "1\n2\n", "stop/a_events.tsv", "onset\ttrial_type\n0\tcalm\n",
		"start/x/a.csv", "ch1,marker\n1,start\n", "start/y/a.csv", "ch1,marker\n2,start\n",
		"n/x.txt", "1\n9\n", "n/y.txt", "2\n9\n", "n/eeg_8_channels.csv", "3\n9\n", "n/with_events.csv", "4\n9\n",
		"v/a.csv", "1\n2\n3\n", "v/a_events.tsv", "onset\tduration\ttrial_type\tdepth\n0\t5\tx\t97.5\n5\t5\tx\tn/a\n10\t5\tx\t-3\n",
		"none.events.tsv", "onset\tduration\tdepth\n",
		"t/a.svm", "+1 1:1\n-1 2:2\n10 1:3\n", "t/b.svm", "2.0 3:4\n",
		"f/a.csv", "subject,p,q,label\nk1,1,2,x\nk2,3,4,y\nk1,5,6,x\n", "f/b.csv", "label,q,p,subject\ny,8,7,k2\nx,1,1,j3\ny,2,2,j3\n")
	for _, test := range []struct {
		args string
		opts Options
		want string
	}{
		{"d", Options{Unlabelled: true}, "[] d/open/s1.txt d/open/s2.TXT d/shut/s1.txt"},
		{"d", Options{}, "[open shut] d/open/s1.txt{0 +Inf 0} d/open/s2.TXT{0 +Inf 0} d/shut/s1.txt{0 +Inf 1}"},
		{"b=d/*/s1* a=d/**/s2*", Options{GroupBy: regexp.MustCompile(`s(\d)`)}, "[a b] d/open/s1.txt@1{0 +Inf 1} d/shut/s1.txt@1{0 +Inf 1} d/open/s2.TXT@2{0 +Inf 0}"},
		{"d", Options{Class: classes("closed=shut")}, "[closed] d/shut/s1.txt{0 +Inf 0}"},
		{"d/shut ./d/shut/s1.txt a=b", Options{}, "[a=b shut] d/shut/s1.txt{0 +Inf 1} a=b/x.txt{0 +Inf 0}"},
		{"x=d/open/s1.txt x=copy", Options{}, "[x] d/open/s1.txt{0 +Inf 0} copy/again.txt@d/open/s1.txt{0 +Inf 0}"},
		{"go", Options{Class: classes("go")}, "[go] go/a.csv{0 +Inf 0}"},
		{"go", Options{}, "[go wait] go/a.csv{0 +Inf 0} go/b.csv{0 +Inf 1}"},
		{"stop", Options{Class: classes("stop")}, "[stop] stop/a.csv{0 +Inf 0}"},
		{"stop", Options{Model: &model.Model{Classes: []string{"go", "stop"}, Pipeline: &pipeline.Spec{}}}, "[calm] stop/a.csv{0 +Inf 0}"},
		{"m", Options{}, "[go stop] m/a.csv{1 5 0} {5 8 1} {8 10 0}"},
		{"m", Options{Class: classes("go")}, "[go] m/a.csv{1 5 0} {8 10 0}"},
		{"m", Options{Epoch: dataset.Epoch{Start: -2, End: 0.5}}, "[go stop] m/a.csv{0 1.5 0} {3 5.5 1} {8 10 0}"},
		{"all=m/a.csv", Options{}, "[all] m/a.csv{0 +Inf 0}"},
		{"m/plain.csv", Options{Labels: "m/a_events.tsv", Class: classes("stop")}, "[stop] m/plain.csv{5 8 0}"},
		{"m/a.csv", Options{Class: classes("stop"), Background: "rest"}, "[stop rest] m/a.csv{0 5 1} {5 8 0} {8 +Inf 1}"},
		{"m/plain.csv m/a.csv", Options{Background: "no"}, "[go no stop] m/plain.csv{0 +Inf 1} m/a.csv{0 1 1} {1 5 0} {5 8 2} {8 10 0} {10 +Inf 1}"},
		{"v", Options{Target: "depth"}, "[] v/a.csv{0 5 97.5} {10 15 -3}"},
		{"v", Options{Target: "trial_type"}, `v/a_events.tsv, line 2: the target "x" is not a number`},
		{"m/plain.csv", Options{Target: "depth", Labels: "none.events.tsv"}, "m/plain.csv has no labels: nothing gives depth a value"},
		{"n", Options{Unlabelled: true}, "[] n/eeg_8_channels.csv n/with_events.csv n/x.txt n/y.txt"},
		{"start", Options{}, "[x y] start/x/a.csv{0 +Inf 0} start/y/a.csv{0 +Inf 1}"},
		{"t", Options{}, "[-1 1 2 10] [1 0 0 0 2 0 3 0 0 0 0 4] [1 0 3 2] []"},
		{"t", Options{Class: classes("b=+1,2", "a=10")}, "[b a] [1 0 0 3 0 0 0 0 4] [0 1 0] []"},
		{"t/a.svm", Options{Unlabelled: true}, "[] [1 0 0 2 3 0] [-1 -1 -1] []"},
		{"f", Options{}, "[x y] [1 2 3 4 5 6 7 8 1 1 2 2] [0 1 0 1 0 1] [0 1 0 1 2 2]"},
		{"f", Options{GroupBy: regexp.MustCompile("^(k|j)")}, "[x y] [1 2 3 4 5 6 7 8 1 1 2 2] [0 1 0 1 0 1] [0 0 0 0 1 1]"},

		{"none", Options{Unlabelled: true}, "the folder none is empty: it holds no recordings or tables"},
		{"gone", Options{Unlabelled: true}, "cannot read gone: no such file or directory"},
		{"d/*.edf", Options{Unlabelled: true}, "no file matches d/*.edf"},
		{"m/plain.csv", Options{}, "m/plain.csv has no labels: give label=PATH, or Options.LabelColumn, or Options.Labels FILE"},
		{"a=d/shut b=d/shut/s1.txt", Options{}, `d/shut/s1.txt is given both as "a" and as "b"`},
		{"d", Options{Class: classes("a=open", "b=shot")}, `Options.Class names "shot", but the data's labels are "open" "shut"`},
		{"d", Options{Class: classes("a=open", "b=open")}, `Options.Class puts the label "open" in both "a" and "b"`},
		{"d", Options{GroupBy: regexp.MustCompile(`sub-(\d)`)}, `Options.GroupBy sub-(\d) captures nothing in d/open/s1.txt`},
		{"t/a.svm d/shut", Options{Unlabelled: true, Model: &model.Model{Pipeline: &pipeline.Spec{Rate: 100}}}, "t/a.svm is a table of features and d/shut/s1.txt is a recording, and one model cannot take both"},
	} {
		if !strings.ContainsAny(test.args[:1], "tf") { // those are tables of features
			test.opts.Rate = 100
		}
		if got := describe(LoadSet(t.Context(), strings.Fields(test.args), test.opts)); got != test.want {
			t.Errorf("%s %+v:\ngot  %s\nwant %s", test.args, test.opts, got, test.want)
		}
	}
}

func TestGroupsNeedNoFlag(t *testing.T) {
	// Each stretch is 10 rows, and the gap after it one more.
	samples := func(header string, stretches ...string) string {
		text := header + ",O1\n"
		for i := range 10 * len(stretches) {
			text += fmt.Sprint(stretches[i/10], ",", i%7, "\n")
		}
		return text
	}
	tree(t,
		"people.csv", samples("session,subject", "1,ann", "2,ann", "1,bob", "3,ann"),
		"sessions.csv", samples("subject,session,trial", "ann,1,1", "ann,1,2", "ann,2,3"),
		"other.csv", samples("session", "1", "2"),
		"each/1.csv", samples("subject", "ann"), "each/2.csv", samples("participant", "ann"), "each/3.csv", samples("subject", "bob"),
		"marked.csv", "# Sample rate: 2\n"+strings.Replace(samples("subject,marker", "ann,", "bob,"), "ann,,2", "ann,go,2", 1),
		"mixed.csv", "subject,O1\n"+strings.Repeat("ann,1\nbob,2\n", 20),
		"sub-all/sub-01_a.txt", "1\n2\n", "sub-all/sub-01/b.txt", "3\n4\n", "sub-all/sub-02_a.txt", "5\n6\n",
		"rows/sub-1_a.svm", "1 1:1\n2 1:2\n", "rows/sub-1_b.svm", "1 1:3\n", "rows/sub-2_a.svm", "2 1:4\n",
		"alone.csv", "subject,session,p,label\nk,a,1,x\nk,a,2,y\nk,b,3,x\nk,b,4,y\n")
	for _, test := range []struct{ args, groupBy, want string }{
		{"x=people.csv", "", "[x] people.csv[{0 ann} {10 ann} {20 bob} {30 ann}]{0 +Inf 0}"},
		{"x=people.csv", "^(.)", "[x] people.csv[{0 a} {10 a} {20 b} {30 a}]{0 +Inf 0}"},
		{"x=sessions.csv", "", "[x] sessions.csv[{0 1} {20 2}]{0 +Inf 0}"},
		{"x=other.csv x=each/1.csv", "", "[x] other.csv[{0 other.csv} {10 other.csv}]{0 +Inf 0} each/1.csv[{0 each/1.csv}]{0 +Inf 0}"},
		{"x=each", "", "[x] each/1.csv[{0 ann}]{0 +Inf 0} each/2.csv[{0 ann}]{0 +Inf 0} each/3.csv[{0 bob}]{0 +Inf 0}"},
		{"marked.csv", "", "[go] marked.csv[{0 ann} {5 bob}]{1 5 0}"},
		{"x=mixed.csv", "", "mixed.csv: its rows go back and forth between the values of"},
		{"x=sub-all", "", "[x] sub-all/sub-01/b.txt@sub-01{0 +Inf 0} sub-all/sub-01_a.txt@sub-01{0 +Inf 0} sub-all/sub-02_a.txt@sub-02{0 +Inf 0}"},
		{"x=sub-all/sub-01*", "", "[x] sub-all/sub-01/b.txt{0 +Inf 0} sub-all/sub-01_a.txt{0 +Inf 0}"},
		{"rows", "", "[1 2] [1 2 3 4] [0 1 0 1] [0 0 0 1]"},
		{"alone.csv", "", "[x y] [1 2 3 4] [0 1 0 1] [0 0 1 1]"},
	} {
		opts := Options{Rate: 1}
		if test.args == "rows" || test.args == "alone.csv" {
			opts.Rate = 0
		}
		if test.groupBy != "" {
			opts.GroupBy = regexp.MustCompile(test.groupBy)
		}
		got := describe(LoadSet(t.Context(), strings.Fields(test.args), opts))
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", test.args, got, test.want)
		}
	}
}

func TestRecordingWithoutEventsCanBeKept(t *testing.T) {
	tree(t, "a.csv", "ch1,label\n1,sz\n", "b.csv", "ch1,label\n2,bckg\n")
	opts := Options{Rate: 1, Class: classes("sz"), KeepUnlabelled: true}
	if set, err := LoadSet(t.Context(), []string{"a.csv", "b.csv"}, opts); err != nil || len(set.Recordings) != 2 || set.Recordings[1].Spans != nil {
		t.Error(describe(set, err))
	}
}

func TestModelSuppliesWhatFilesLack(t *testing.T) {
	tree(t, "a.csv", "O1,Cz,O2\n1,,3\n4,5,6\n", "b.svm", "1 1:1\n")
	set, err := LoadSet(t.Context(), []string{"a.csv"}, Options{Model: &model.Model{Pipeline: &pipeline.Spec{Rate: 64, Names: []string{"o2", "O1.."}}}})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // from the file, then from memory
		var samples []float32
		err = set.Recordings[0].Play(t.Context(), func(c dataset.Chunk) error { samples = append(samples, c.Samples...); return nil })
		if err != nil || set.Recordings[0].Layout.Rate != 64 || !slices.Equal(samples, []float32{3, 1, 6, 4}) {
			t.Errorf("got %v, %+v, %v", samples, set.Recordings[0].Layout, err)
		}
	}
	if got := describe(LoadSet(t.Context(), []string{"b.svm"}, Options{Unlabelled: true, Model: &model.Model{Classifier: ofWidth{inputs: 3}}})); got != "[] [1 0 0] [-1] []" {
		t.Errorf("got %s", got)
	}
	if _, err := LoadSet(t.Context(), []string{"a.csv"}, Options{}); err == nil || !strings.Contains(err.Error(), "Options.Rate") {
		t.Errorf("without a rate, got %v", err)
	}
}

func TestRealSets(t *testing.T) {
	for name, want := range map[string]string{
		"bonn":        "[F N O S Z] 500 500",
		"uci-seizure": "[1 2 3 4 5] 11500 500",
		"eegmmidb":    "[T0 T1 T2] 23 23",
	} {
		set, err := LoadSet(t.Context(), []string{testenv.Data(t, name)}, Options{Rate: 173.61})
		if err != nil {
			t.Fatal(err)
		}
		groups := map[string]bool{}
		for _, r := range set.Recordings {
			groups[r.Group] = true
		}
		if got := fmt.Sprint(set.Classes, len(set.Recordings), len(groups)); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
