package table

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
)

// FuzzOpen reaches every parser, since the content chooses among them.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		cleanCSV[:700], gzipped("1\n2\n"), "t;a;Marker\n12:00:00,1;1,5;0\n12:00:00,2;2;3\n", "+1 qid:3 1:0.5 7:1e3\n-1 2:1\n",
		"@relation r\n@attribute a real\n@attribute 'b c' {x,y}\n@data\n1,x\n{0 2, 1 y}\n",
		"%OpenBCI Raw EEG Data\n%Sample Rate = 250 Hz\n0,1,2,1557936053329\n1,2,3,1557936053333\n3,2,3,1557936053341\n",
		"EEG.Counter,EEG.AF3,MarkerIndex,MarkerType,MarkerValueInt\n1,2,,,\n2,3,1,1,\n",
		"time,a,annotation_text,annotation_onset,annotation_duration\n0,1,x,0,1\n0.01,2,,,\n,,y,4,0\n",
		"\x00\x00\x0b\x02\x00\x00\x00\x01\x00\x00\x00\x02abcd", string(array.NPYHeader("<f2", "(2, 1, 2)")) + "abcdefgh",
		string(array.NPYHeader("<U1", "(2,)")) + "a\x00\x00\x00b\x00\x00\x00", "[192" + strings.Repeat(", 1", 26) + "]",
		"%START AT\n000003E8\n0A" + strings.Repeat(",00C350", 8) + "\n%STOP AT\n000007D0\n0B" + strings.Repeat(",00C350", 8),
		"t,Cz,Event Id,Event Date,Event Duration\n0,1,7:8,0:1,0:0\n0.01,2,,,\n", "label,a,b\n#1,1,2\nTotal,2,3\n",
		lines("n,subject,a,\n", 40, func(i int) string { return fmt.Sprint(i/2%17, ",", i/20, ",", i*i%7, ",") }),
	} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := readAll(t, path); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
		if m := newMatrix([]float32{1, 2}, "", ""); m.ReadLabels(t.Context(), path, Options{}) == nil && m.Rows() != 2 {
			t.Errorf("got %d labels", m.Rows())
		}
	})
}

// FuzzColumns reaches the guesses, which need whole columns. Each pair of bytes chooses
// one's heading and its values.
func FuzzColumns(f *testing.F) {
	headings := []string{"", "time", "Cz", "ch2", "a", "label", "state", "marker", "subject", "trial", "index", "clip_id", "Event Date", "y", "t (ms)", "channel"}
	values := []func(i int) any{
		func(i int) any { return hiss(i) }, func(i int) any { return i }, func(i int) any { return i / 2 % 17 }, func(int) any { return "" },
		func(int) any { return 0 }, func(i int) any { return float64(i) / 250 }, func(i int) any { return 1.7e9 + float64(i/8)/32 },
		func(i int) any { return i / 20 }, func(i int) any { return "#x"[i%2:] }, func(i int) any { return map[int]string{33: "4:5"}[i] },
		func(i int) any { return -i }, func(i int) any { return math.Pow(1e9, float64(i)) }, func(i int) any { return fmt.Sprintf("10:00:%02d", i%60) },
	}
	f.Add([]byte{1, 5, 2, 0, 7, 9}, uint8(70), uint8(0))
	f.Add([]byte{0, 1, 4, 0, 11, 7, 5, 8}, uint8(40), uint8(7))
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, columns []byte, rows, option uint8) {
		var content bytes.Buffer
		for i := -1; i < int(rows) && len(columns) > 1; i++ {
			for pair := range slices.Chunk(columns[:min(len(columns)&^1, 16)], 2) {
				if i < 0 {
					fmt.Fprint(&content, headings[int(pair[0])%len(headings)], ",")
				} else {
					fmt.Fprint(&content, values[int(pair[1])%len(values)](i), ",")
				}
			}
			content.Bytes()[content.Len()-1] = '\n'
		}
		if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		opts := []Options{{}, {Rate: 100}, {Rows: Features}, {Rows: Windows}, {Target: "last"}, {LabelColumn: "1"}, {Channels: []string{"1"}}, {Width: 2}}[option%8]
		if err := readWith(t, path, opts); err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzEvents(f *testing.F) {
	for _, seed := range []string{
		"onset\tduration\ttrial_type\ns\ts\t-\n1\t2\tgo\n", "version = tse_v1.0.0\n0 2 bckg 1\n", "Stage\nW\n?\nN1\n",
		"# onset, duration, description\n2024-03-01 10:00:01,1,go\n", "label,start,end\n#1,1709287202,1709287203\n",
		"1.5\t3\tgo\n7\t9\t2\n", "sample,Epoch,Stage\n5,1,W\n", "start,end,label\n10:00:01,10:00:09,go\n",
		"File Name: chb01_03.edf\nSeizure Start Time: 2 seconds\nSeizure End Time: 3 seconds\n",
	} {
		f.Add([]byte(seed), false)
	}
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, content []byte, target bool) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		events, _, err := ReadEvents(t.Context(), path, recording, Options{Target: map[bool]string{true: "last"}[target]})
		if err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
		for _, e := range events {
			if e.Text == "" || e.Onset-e.Onset != 0 || !(e.Duration >= 0) || math.IsInf(e.Duration, 0) {
				t.Errorf("got %+v", e)
			}
		}
	})
}

// BenchmarkCSV opens and plays a recording with times and labels, which takes two passes.
func BenchmarkCSV(b *testing.B) {
	content := lines("time,a,b,c,d,e,f,g,h,label\n", 200000, func(i int) string {
		line := fmt.Sprintf("%.3f", float64(i)/250)
		for c := range 8 {
			line += fmt.Sprintf(",%.3f", 7*noise(8*i+c)-200)
		}
		return fmt.Sprint(line, ",", i/1000%2)
	})
	path := save(b, content)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		source, err := mustOpen(b, path, Options{}).Signal.Open()
		if err == nil {
			err = device.Play(b.Context(), source, func(*device.Block) error { return nil })
			source.Close()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
