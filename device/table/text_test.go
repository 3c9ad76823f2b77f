package table

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/xlsx"
)

var cleanCSV = lines("time,Fp1,O2,label\n", 120, func(i int) string {
	return fmt.Sprintf("%.3f,%g,%g,%s", float64(i)/250, 1000+wave(i), -wave(2*i), []string{"rest", "left hand"}[i/60])
})

func workbook(t *testing.T, csv string) string {
	book := excelize.NewFile()
	for r, line := range strings.Split(csv, "\n") {
		var cells []any
		for cell := range strings.SplitSeq(line, ",") {
			if number, err := strconv.ParseFloat(cell, 64); err == nil {
				cells = append(cells, number)
			} else {
				cells = append(cells, cell)
			}
		}
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("B", r+3), &cells); err != nil {
			t.Fatal(err)
		}
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestSavedFormsEqualTheCleanFile(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t", "\n", "\r\n"))
	header, body, _ := strings.Cut(cleanCSV, "\n")
	clean := mustOpen(t, save(t, cleanCSV), Options{})
	want := play(t, clean)
	if len(want.Indexes) != 120 || want.Samples[2] != float32(1000+wave(1)) ||
		!slices.Equal(clean.Signal.Events, []dataset.Event{{Duration: 0.24, Text: "rest"}, {Onset: 0.24, Duration: 0.24, Text: "left hand"}}) {
		t.Fatalf("the clean file gives %v, %v", want.Samples[:4], clean.Signal.Events)
	}
	for name, content := range map[string]string{
		"byte-order mark": "\ufeff" + cleanCSV,
		"UTF-16":          utf16,
		"CR":              replace("\n", "\r"),
		"CR CR LF":        replace("\n", "\r\r\n"),
		"decimal commas":  "sep=;\n" + replace(",", ";", ".", ","),
		"quoted commas":   `"` + strings.TrimSuffix(replace(",", `","`, ".", ",", "\n", "\"\n\""), `"`),
		"pipes":           replace(",", "|"),
		"spaces":          replace("left hand", `"left hand"`, ",", "   "),
		"padding":         replace(",", " , "),
		"titles":          "Session 4,,,\nSubject,12,,\n\n" + cleanCSV,
		"comments":        "# made by hand, twice\n" + cleanCSV + "# end\n",
		"savetxt header":  "# " + cleanCSV,
		"blank rows":      replace("\n0.100", "\n\n,,,\n0.100") + ",,,\n,,,\n,,,\n",
		"trailing commas": replace("\n", ",\n"),
		"headings":        replace("time", " Time (s)", "label", "LABEL ", "O2", "O2 [µV]"),
		"units row":       header + "\ns,uV,uV,\n" + body,
		"total row":       cleanCSV + "Total,5,6,\n",
		"comma and space": replace(",", ", ", ".", ","),
		"minus signs":     replace(",-", ",−"),
		"no last newline": strings.TrimSpace(cleanCSV),
		"cut last line":   cleanCSV + "0.480,10",
		"gzip":            gzipped(cleanCSV),
		"xlsx":            workbook(t, cleanCSV),
		"ARFF": "% notes\n@RELATION r\n@attribute time real\n@attribute 'Fp1' numeric\n@attribute O2 numeric\n" +
			"@attribute task {rest,'left hand'}\n@data\n" + strings.ReplaceAll(body, "left hand", "'left hand'"),
	} {
		t.Run(name, func(t *testing.T) {
			file := mustOpen(t, save(t, content), Options{})
			if got := play(t, file); !reflect.DeepEqual(got, want) {
				t.Errorf("%d frames with gaps %q differ from the clean file's", len(got.Indexes), gapsOf(got))
			}
			if info := file.Signal.Info; info.Rate != 250 || !slices.Equal(info.Names(), []string{"Fp1", "O2"}) {
				t.Errorf("got %g Hz, %q", info.Rate, info.Names())
			}
			if !slices.Equal(file.Signal.Events, clean.Signal.Events) {
				t.Errorf("got labels %v", file.Signal.Events)
			}
		})
	}
}

func TestNumbers(t *testing.T) {
	for _, test := range []struct {
		content string
		want    []float32
	}{
		{"a;b\n1.234,5;2\n1.000;0,5\n", []float32{1234.5, 2, 1000, 0.5}},
		{"a,b\n\"1,234.5\",2\n\"1,000\",.5\n", []float32{1234.5, 2, 1000, 0.5}},
		{"a;b;c\n1;2;3\n4;5;-1.001\n", []float32{1, 2, 3, 4, 5, -1001}},
		{"a,b,c\n1,2,3\n4,5,-1.001\n", []float32{1, 2, 3, 4, 5, -1.001}},
		{"12,05\n-3,5\n7\n", []float32{12.05, -3.5, 7}},
		{"12,5\n-3,-5\n", []float32{12, 5, -3, -5}},
		{"1.250000000000000000e+01 +3E-1\n(2) 4-\n", []float32{12.5, 0.3, -2, -4}},
		{"a (mV),b (V)\n1.5,2e-6\n", []float32{1500, 2}},
		{"a,b\n1e-05,-2e-05\n3e-05,4e-05\n", []float32{10, -20, 30, 40}},
		{"a (uV)\n1e-05\n3e-05\n", []float32{1e-5, 3e-5}},
		{"a,b\n0.01,-0.02\n0.03,0.04\n", []float32{0.01, -0.02, 0.03, 0.04}},
		{"Cz,sampling_rate,age\n1,250,31\n2,250,31\n", []float32{1, 2}},
		{"   a  b\n0  5  6\n1  7  8\n", []float32{5, 6, 7, 8}},
		{"t,y\n0,5\n0.01,-6\n", []float32{5, -6}},
		{",0,1\n0,5,6\n1,7,8\n", []float32{5, 6, 7, 8}},
		{"\"a\",\"b\"\n\"1\",5,6\n\"2\",7,8\n", []float32{5, 6, 7, 8}},
	} {
		if got := play(t, mustOpen(t, save(t, test.content), Options{})).Samples; !slices.Equal(got, test.want) {
			t.Errorf("%q gives %v, want %v", test.content, got, test.want)
		}
	}
}

// readAll opens and plays a file, and returns the first error.
func readAll(t testing.TB, path string) error { return readWith(t, path, Options{Workbook: xlsx.Text}) }

func readWith(t testing.TB, path string, opts Options) error {
	file, err := Open(t.Context(), path, opts)
	if err != nil {
		return err
	}
	if m := file.Matrix; m != nil {
		return m.Write(io.Discard, Text)
	}
	if _, err := json.Marshal([]any{file.Signal.Events, file.Signal.Info.Rate, file.Takes}); err != nil {
		t.Fatalf("a time is not finite: %v", err)
	}
	source, err := file.Signal.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	end := int64(0)
	return device.Play(t.Context(), source, func(b *device.Block) error {
		if b.Index != end+b.Lost || b.Lost < 0 || slices.ContainsFunc(b.Samples, func(v float32) bool { return v-v != 0 }) {
			t.Fatalf("block at %d after %d, lost %d: %v", b.Index, end, b.Lost, b.Samples)
		}
		end = b.End()
		return nil
	})
}

func TestFaultsAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                        "it is empty",
		"Dear reader,\nhello.\n":  "no rows of numbers",
		"a,b\n1,2\n3,oops\n5,6\n": `line 3: "oops" in column "b" is not a number`,
		"1,x,3\n1,2,4\n4,5,7\n":   `line 1: "x" in column 2 is not a number`,
		"a,b\n1,2\n3,4,5\n5,6\n":  "line 3: 3 values, where the table has 2",
		"a;b\n1,234;5,678\n":      `line 2: "1,234" in column "a" could hold a decimal mark`,
		"a,b\n1,2\n\"3,4\n":       "line 3: a quote is never closed",
		"t,channel,v\n0,C3,1\n0,C4,2\n0.01,C3,3\n0.01,C4,4\n": `line 3: "C4" in column "channel" is a second channel`,
		"a,ch2\nNaN,1\n2,NaN\n":                               `column "ch2" is empty or NaN`,
		"a,label\n1,x\nNaN,y\n2,x\n":                          `line 3: "NaN" in column "a" is missing or NaN`,
		"a,label\n1,x\n3,d\xe9tendu\n2,x\n":                   `line 3: "3,d\xe9tendu" is not UTF-8`,
		"time,a\n3,1\n2.99,1\n2.98,4\n":                       "run backwards",
		"1 1:2\n1 1:nan\n":                                    "line 2: feature 1",
		"1 1:2 2000000000:1\n":                                "limit of 65536",
		"1 2:2 1:1 2:3\n":                                     "an index comes twice",
		"\x00\x00\x08\x02\x00\x10\x00\x00\x00\x00\x00\x40":    "claims 1048576 rows",
		"\x00\x00\x08\x02\xff\xff\xff\xff\x00\x00\x00\x40":    "the limit is",
		string(array.NPYHeader("|O", "(3,)")):                 "not supported",
		"PK\x03\x04 and no more":                              "unzip it first",
		gzipped(cleanCSV)[:200]:                               "cut or damaged",
		strings.Repeat("1,", input.MaxLine):                   "line 1: longer than the limit",
		strings.Repeat("1,", 1100) + "1\n":                    "1101 channels, and the limit is 1024",
	} {
		path := save(t, content)
		if err := readAll(t, path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%.40q gives %v, want %q", content, err, want)
		}
	}
}

func TestRowsAreToldApart(t *testing.T) {
	row := func(value func(int) float64, label func(int) any) func(int) string {
		return func(i int) string { return fmt.Sprintf("%g,%g,%v", value(i), value(3*i+1), label(i)) }
	}
	sorted, mixed := func(i int) any { return i / 600 }, func(i int) any { return i * 7 % 3 }
	windows := func(i int) string {
		return strings.ReplaceAll(lines("", 40, func(j int) string { return fmt.Sprint(wave(17*i + j)) }), "\n", ",") + fmt.Sprint(i%2)
	}
	for _, test := range []struct {
		name, header string
		row          func(int) string
		opts         Options
		want         Rows
	}{
		{"shuffled features", "a,b,class\n", row(noise, mixed), Options{}, Features},
		{"shuffled features, for a model with a rate", "a,b,class\n", row(noise, mixed), Options{PreferRate: 100}, Features},
		{"sorted features", "f1,f2,label\n", row(noise, sorted), Options{}, Features},
		{"sorted features, no header", "", row(noise, sorted), Options{}, Features},
		{"waveform", "a,b,eyeDetection\n", row(wave, sorted), Options{}, Samples},
		{"noise on electrodes", "C3,Cz,label\n", row(noise, sorted), Options{}, Samples},
		{"noise with a rate", "a,b,label\n", row(noise, sorted), Options{Rate: 100}, Samples},
		{"for a model of features", "a,b,label\n", row(wave, sorted), Options{Width: 2}, Features},
		{"as told", "C3,Cz,label\n", row(wave, sorted), Options{Rows: Features}, Features},
		{"windows", "", windows, Options{Rate: 100}, Windows},
	} {
		file := mustOpen(t, save(t, lines(test.header, 1200, test.row)), test.opts)
		got, labelled := Samples, false
		if m := file.Matrix; m == nil {
			labelled = len(file.Signal.Events) == 2 && len(file.Signal.Info.Channels) == 2
		} else if got, labelled = Features, len(m.Classes) > 1 && m.Rows() == 1200 && (m.Width == 2 || m.Width == 40); m.Windows {
			got = Windows
		}
		if got != test.want || !labelled {
			t.Errorf("%s: got %s, labelled %v", test.name, got, labelled)
		}
	}
}

func TestGaps(t *testing.T) {
	without := func(from, to int, row func(int) string) func(int) string {
		return func(i int) string {
			if i >= from && i < to {
				return ""
			}
			return row(i)
		}
	}
	timed := func(format string, time func(i float64) float64) func(int) string {
		return func(i int) string { return fmt.Sprintf(format+",%g", time(float64(i)), wave(i)) }
	}
	bunched := timed("%.6f", func(i float64) float64 { return 1.7e9 + math.Ceil((i+1)/12)*12/256 + math.Mod(i, 12)*2e-5 })
	emptied := func(cells string) func(int) string {
		return func(i int) string {
			if i >= 900 && i < 904 {
				return cells
			}
			return fmt.Sprint(wave(i), ",", noise(i))
		}
	}
	for _, test := range []struct {
		name, header string
		row          func(int) string
		rate         float64
		gaps         string
	}{
		{"one sample", "t,a\n", without(700, 701, timed("%.3f", func(i float64) float64 { return i / 256 })), 256, "700+1"},
		{"fractional rate", "t,a\n", without(50, 1000, timed("%.5f", func(i float64) float64 { return i / 173.61 })), 173.61, "50+950"},
		{"coarse times", "t,a\n", timed("%.3f", func(i float64) float64 { return i / 2048 }), 2048, ""},
		{"whole seconds", "timestamp,a\n", timed("%.0f", func(i float64) float64 { return 1.7e9 + math.Floor(i/250) }), 250, ""},
		{"milliseconds", "time,a\n", without(10, 13, timed("%.0f", func(i float64) float64 { return 4 * i })), 250, "10+3"},
		{"bunches", "timestamp,a\n", bunched, 256, ""},
		{"lost bunches", "timestamp,a\n", without(1200, 1224, bunched), 256, "1200+24"},
		{"midnight", "time,a\n", func(i int) string {
			return fmt.Sprintf("%s:%05.2f,1", []string{"31/12/2025 23:59", "01/01/2026 00:00"}[min(1, i/1000)], math.Mod(50+float64(i)/100, 60))
		}, 100, ""},
		{"times as pandas' index", ",a\n", without(700, 703, timed("%.5f", func(i float64) float64 { return i / 160 })), 160, "700+3"},
		{"pandas' timedelta", "time,a\n", without(700, 703, timed("0 days 00:00:%08.5f", func(i float64) float64 { return i / 160 })), 160, "700+3"},
		{"MATLAB's datetime", "time,a\n", without(700, 703, timed("31-Mar-2024 10:00:%06.3f", func(i float64) float64 { return i / 100 })), 100, "700+3"},
		{"times after the signal", "a,device_time\n", without(9, 11, func(i int) string { return fmt.Sprint(wave(i), ",", float64(i)/100) }), 100, "9+2"},
		{"a column that is seldom filled", "Cz,rating\n", func(i int) string {
			return fmt.Sprint(wave(i), ",", map[bool]string{true: "2.5"}[i%400 == 0])
		}, 0, ""},
		{"rows of another sensor", "t,Cz,acc\n", without(700, 703, func(i int) string {
			return fmt.Sprint(float64(i)/256, ",", wave(i), ",") + map[int]string{0: fmt.Sprint("\n", float64(i)/256, ",,0.5")}[i%5]
		}), 256, "700+3"},
		{"counter", "counter,a\n", without(510, 515, func(i int) string { return fmt.Sprint(i%256, ",", wave(i)) }), 0, "510+5"},
		{"counter in twos", "counter,a\n", without(300, 301, func(i int) string { return fmt.Sprint(2*i%256, ",", wave(i)) }), 0, "300+1"},
		{"empty cell", "a,b\n", emptied("1,"), 0, "900+4"},
		{"NaN", "a,b\n", emptied("NaN,1"), 0, "900+4"},
		{"infinity", "a,b\n", emptied("1e60,-inf"), 0, "900+4"},
		{"empty rows", "a,b\n", emptied(","), 0, "900+4"},
	} {
		file := mustOpen(t, save(t, lines(test.header, 3000, test.row)), Options{})
		if gaps := gapsOf(play(t, file)); gaps != test.gaps || file.Signal.Info.Rate != test.rate {
			t.Errorf("%s: %g Hz with gaps %.80q, want %g Hz with %q", test.name, file.Signal.Info.Rate, gaps, test.rate, test.gaps)
		}
	}
}

func TestSourceContract(t *testing.T) {
	file := mustOpen(t, save(t, lines("t,a,b\n", 20000, func(i int) string { return fmt.Sprint(float64(i)/100, ",", wave(i), ",1") })), Options{})
	sourcetest.Run(t, func(t *testing.T) device.Source {
		source, err := file.Signal.Open()
		if err != nil {
			t.Fatal(err)
		}
		return source
	}, sourcetest.Options{Repeatable: true})
}
