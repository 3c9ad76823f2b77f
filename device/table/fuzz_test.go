package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device"
)

// FuzzOpen reaches every parser, since the content chooses among them.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		cleanCSV[:700], gzipped("1\n2\n"), "t;a;Marker\n12:00:00,1;1,5;0\n12:00:00,2;2;3\n", "+1 qid:3 1:0.5 7:1e3\n-1 2:1\n",
		"@relation r\n@attribute a real\n@attribute 'b c' {x,y}\n@data\n1,x\n{0 2, 1 y}\n",
		"%OpenBCI Raw EEG Data\n%Sample Rate = 250 Hz\n0,1,2,1557936053329\n1,2,3,1557936053333\n3,2,3,1557936053341\n",
		"EEG.Counter,EEG.AF3,MarkerIndex,MarkerType,MarkerValueInt\n1,2,,,\n2,3,1,1,\n",
		"time,a,annotation_text,annotation_onset,annotation_duration\n0,1,x,0,1\n0.01,2,,,\n,,y,4,0\n",
		"\x00\x00\x0b\x02\x00\x00\x00\x01\x00\x00\x00\x02abcd", string(npyHeader("<f2", "(2, 1, 2)")) + "abcdefgh",
		string(npyHeader("<U1", "(2,)")) + "a\x00\x00\x00b\x00\x00\x00", "[192" + strings.Repeat(", 1", 26) + "]",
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
		if labels, err := ReadLabels(path, 2); err == nil && len(labels) != 2 {
			t.Errorf("got %d labels", len(labels))
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-12.5", "1.6077116809508345E9", "9999999999999999999e-30", ".5e+3", "1e", "--1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parsePlain([]byte(text), '.')
		want, err := strconv.ParseFloat(strings.TrimLeft(text, " "), 64)
		if ok && (err != nil || math.Abs(got-want) > 5e-16*math.Abs(want)) {
			t.Errorf("%q gives %v, and strconv %v, %v", text, got, want, err)
		}
	})
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"1,2.5,,abcdefghijk,\xac\x2d", `"a,b","c""d",e`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got, closed := (&splitter{delimiter: ','}).split([]byte(line))
		want, err := csv.NewReader(strings.NewReader(line)).Read()
		if err != nil || strings.ContainsAny(line, "\r\n") {
			return
		}
		if !closed || !slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(bytes.TrimSpace(a)) == strings.TrimSpace(b) }) {
			t.Errorf("%q gives %q, and encoding/csv %q", line, got, want)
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
