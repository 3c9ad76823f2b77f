package files_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/table"
)

// A wave is one signal of a test's EDF file.
type wave struct {
	name, unit string
	rate       int
	// at gives each count, which is also the value. It is nil for noise.
	at func(i int) int
}

// edfOf builds ten seconds of plain EDF without the package's writer.
func edfOf(patient string, waves ...wave) string {
	const seconds = 10
	text := fmt.Sprintf("%-8s%-80s%-80s01.02.2310.11.12%-8d%-44s%-8d%-8d%-4d", "0", patient, "", 256*(len(waves)+1), "", seconds, 1, len(waves))
	for k, width := range []int{16, 80, 8, 8, 8, 8, 8, 80, 8, 32} {
		for _, w := range waves {
			text += fmt.Sprintf("%-*v", width, []any{w.name, "", cmp.Or(w.unit, "uV"), -32768, 32767, -32768, 32767, "", cmp.Or(w.rate, 64), ""}[k])
		}
	}
	content := []byte(text)
	for second := range seconds {
		for c, w := range waves {
			for i := second * cmp.Or(w.rate, 64); i < (second+1)*cmp.Or(w.rate, 64); i++ {
				count := (i*i*7+c*13+len(patient)*i)%61 - 30
				if w.at != nil {
					count = w.at(i)
				}
				content = binary.LittleEndian.AppendUint16(content, uint16(int16(count)))
			}
		}
	}
	return string(content)
}

func named(list string) (waves []wave) {
	for name := range strings.SplitSeq(list, ",") {
		name, rate, _ := strings.Cut(name, "@")
		hz, _ := strconv.Atoi(rate)
		waves = append(waves, wave{name: name, rate: hz})
	}
	return waves
}

func describe(t *testing.T, path string, opts files.Options) *files.File {
	t.Helper()
	file, err := files.Describe(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestTheDefaultChannelsAreTheEEG(t *testing.T) {
	for labels, want := range map[string]string{
		"EOG L@8,EOG R@8,Thor@8,Abdo@8,C4-A1,C3-A2":            "[C4-A1 C3-A2]",
		"EEG FP1-REF,EEG EKG1-REF,POL X1,SpO2,EEG O2-REF":      "[EEG FP1-REF EEG O2-REF]",
		"A1,A2,A3,B1,B2,C3,EXG1":                               "[A1 A2 A3 B1 B2 C3]",
		"left,right,ECG,belt one@8,belt two@8,belt three@8":    "[left right]",
		"ECG I,ECG II,Status":                                  "[ECG I ECG II]",
		"COUNTER,AF3,SYNC,CQ_AF3,T7,MARKER,EEG slow@8,unnamed": "[AF3 T7]",
		"Fp1@8,Fp2@16": "[Fp2]",
	} {
		expect(t, describe(t, folder(t, "a.edf", edfOf("", named(labels)...)), files.Options{}).Signal.Info.Names(), want)
	}
	clinical := edfOf("", wave{name: "Cz"}, wave{name: "O2", unit: "%", rate: 128}, wave{name: "T1", unit: "degC", rate: 128})
	expect(t, describe(t, folder(t, "a.edf", clinical), files.Options{}).Signal.Info.Names(), "[Cz]")
	file := describe(t, folder(t, "a.edf", edfOf("", named("Cz,Pz,ECG,Oz@8")...)), files.Options{})
	expect(t, file.Assumed, "[channels: Cz, Pz (labelled as EEG) left out: ECG (not known as EEG) left out: Oz (at another rate)]")
}

func TestACopyHasTheSameDefaultChannels(t *testing.T) {
	file := describe(t, folder(t, "a.edf", edfOf("", named("EEG Fp1-Ref,POL X1,Cz")...)), files.Options{})
	for want, signals := range map[string][]int{"[EEG Fp1-Ref Cz]": {0, 1, 2}, "[POL X1 Cz]": {1, 2}} {
		var copied bytes.Buffer
		if _, err := file.Export(t.Context(), &copied, signals, edf.BDF); err != nil {
			t.Fatal(err)
		}
		expect(t, describe(t, folder(t, "b.bdf", copied.String()), files.Options{}).Signal.Info.Names(), want)
	}
}

func TestAnAmplitudeThatNoEEGHasDrawsAWarning(t *testing.T) {
	for unit, want := range map[string]string{"V": " V, which no EEG", "mV": " mV, which no EEG", "nV": " nV, which no EEG", "uV": "", "degC": ""} {
		var warnings string
		flatAtFirst := wave{name: "C3", unit: unit, rate: 128, at: func(i int) int { return min(i/600, 1) * (i*i%61 - 30) }}
		describe(t, folder(t, "a.edf", edfOf("", flatAtFirst)), files.Options{Warn: func(note string) { warnings += note }})
		if !strings.Contains(warnings, want) || want == "" && warnings != "" {
			t.Errorf("in %s: %q", unit, warnings)
		}
	}
}

func TestSignalsGiveMarkersLabelsAndValues(t *testing.T) {
	pulses := func(codes map[int]int) func(int) int { return func(i int) int { return codes[i] } }
	root := folder(t, "a.edf", edfOf("", wave{name: "Cz"},
		wave{name: "Event marker", rate: 8, at: func(i int) int { return 900 + i%3 }},
		wave{name: "MARKER", at: pulses(map[int]int{32: 8, 33: 8, 96: 9})},
		wave{name: "Trigger 2", at: pulses(map[int]int{32: 1})},
		wave{name: "depth", at: func(i int) int { return i / 320 * 40 }}))
	for _, test := range []struct {
		opts files.Options
		want string
	}{
		{files.Options{}, "[{0.5 0 8} {1.5 0 9}]"},
		{files.Options{LabelColumn: "trigger 2"}, "[{0.5 0 1}]"},
		{files.Options{LabelColumn: "none"}, "[]"},
		{files.Options{LabelColumn: "last"}, "[{0 5 0} {5 5 40}]"},
		{files.Options{Target: "depth"}, "[{0 5 0} {5 5 40}]"},
	} {
		expect(t, describe(t, root, test.opts).Signal.Events, test.want)
	}
	root = folder(t, "a.edf", edfOf("", wave{name: "left"}, wave{name: "force", at: func(i int) int { return i / 320 }}))
	set, err := files.LoadSet(t.Context(), []string{root}, files.Options{Target: "force"})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, []any{set.Recordings[0].Layout.Names, set.Recordings[0].Spans}, "[[left] [{0 5 0 0} {5 10 0 1}]]")
}

func TestAnOptionThatCannotApplyIsAnError(t *testing.T) {
	root := folder(t, "a.edf", edfOf("", named("Cz,Pz")...), "b.edf", edfOf("", named("Cz")...), "b_events.tsv", "onset\tduration\ttrial_type\n1\t2\tx\n")
	at := func(name string) string { return filepath.Join(root, name) }
	for _, test := range []struct {
		path string
		opts files.Options
		want string
	}{
		{at("a.edf"), files.Options{LabelColumn: "stage"}, "none of its signals is called stage"},
		{at("a.edf"), files.Options{Rows: "features"}, "Options.Rows features does not apply"},
		{at("a.edf"), files.Options{Target: "Cz", Channels: []string{"Cz"}}, "cannot be both"},
		{at("b.edf"), files.Options{LabelColumn: "value"}, "value"},
		{at("b.edf"), files.Options{Target: "x", Background: "rest"}, "do not apply"},
		{at("b.edf"), files.Options{Rate: 100, Model: &model.Model{Pipeline: &pipeline.Spec{}}}, "is at 64 Hz"},
		{"x=" + at("a.edf"), files.Options{Epoch: dataset.Epoch{End: 1}}, "has none"},
		{"x=" + at("a.edf"), files.Options{Background: "rest"}, "every file is given one"},
		{"x=" + at("a.edf"), files.Options{Labels: at("b_events.tsv")}, "no label="},
	} {
		if _, err := files.LoadSet(t.Context(), []string{test.path}, test.opts); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestPairsAndAReferenceKeepTheirElectrodes(t *testing.T) {
	level := func(name string, value int) wave { return wave{name: name, at: func(int) int { return value }} }
	for name, content := range map[string]string{
		"a.edf": edfOf("", level("Fp1", 10), level("F7", 3), level("O1", 7), level("A1", 1)),
		"a.csv": "# Sample rate: 64\nFp1,F7,O1,A1\n10,3,7,1\n11,4,7,2\n",
	} {
		root := folder(t, name, content)
		source := open(t, root, files.Options{Channels: []string{"O1", "Fp1-F7", "F7-O1"}})
		expect(t, []any{source.Info().Names(), sourcetest.Collect(t, source, 0, 1).Samples[:3]}, "[[O1 Fp1-F7 F7-O1] [7 7 -4]]")
		for _, test := range []struct {
			opts files.Options
			want string
		}{
			{files.Options{Channels: []string{"Fp1-F7"}, Reference: "a1"}, "[[Fp1-F7] [Fp1 F7 A1]]"},
			{files.Options{Channels: []string{"O1", "F7"}, Reference: "average"}, "[[] [O1 F7]]"},
			{files.Options{Model: &model.Model{Pipeline: &pipeline.Spec{Names: []string{"O1"}, Reference: "Fp1"}}}, "[O1 Fp1]]"},
		} {
			set, err := files.LoadSet(t.Context(), []string{"x=" + root}, test.opts)
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint([]any{set.Channels, set.Recordings[0].Layout.Names}); !strings.HasSuffix(got, test.want) {
				t.Errorf("%s: got %s, want %s", name, got, test.want)
			}
		}
	}
}

func TestUnitsKindsAndTheWearerAreKept(t *testing.T) {
	root := folder(t, "a.edf", edfOf("P7 F X Ann_Lee", wave{name: "Cz", unit: "mV"}, wave{name: "Temp", unit: "degC"}, wave{name: "raw", unit: " "}))
	opts := files.Options{Channels: []string{"1-3"}}
	var content bytes.Buffer
	if _, err := edf.Write(t.Context(), &content, describe(t, root, opts).Signal.Open, nil, edf.BDF); err != nil {
		t.Fatal(err)
	}
	info := describe(t, folder(t, "a.bdf", content.String()), opts).Signal.Info
	expect(t, fmt.Sprintf("%s %q %q", info.Wearer, info.Layout().Kinds, info.Layout().Units), `P7 ["EEG" "MISC" ""] ["" "degC" "n/a"]`)
}

func TestHeadersGroupByWearer(t *testing.T) {
	cz := wave{name: "Cz"}
	root := folder(t, "1.edf", edfOf("ann X X X", cz), "2.edf", edfOf("ann F X Ann", cz), "3.edf", edfOf("bob", cz),
		"4.edf", edfOf("X X X X", cz), "5.edf", edfOf("Ann Lee, ward 3", cz))
	t.Chdir(root)
	for pattern, want := range map[string]string{"*.edf": "[4.edf 5.edf ann ann bob]", "{1,2,4}.edf": "[4.edf 1.edf 2.edf]"} {
		set, err := files.LoadSet(t.Context(), []string{"x=" + pattern}, files.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var groups []string
		for _, r := range set.Recordings {
			groups = append(groups, r.Group)
		}
		expect(t, groups, want)
	}
}

func TestOtherProgramsFormatsAreNamed(t *testing.T) {
	const vhdr = "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nNumberOfChannels=2\n"
	root := folder(t, "a.xdf", "XDF:\x01\x3a", "b.vhdr", vhdr, "b.eeg", "\x01\x00\x02\x00", "c.set", "MATLAB 5.0 MAT-file", "c.fdt", "\x00\x00\x80\x3f",
		"d.gdf", "GDF 2.10", "e.fif", "\x00\x00\x00\x64\x00\x00\x00\x1f", "f.mat", "MATLAB 5.0 MAT-file", "g.mat", "MATLAB 7.3 MAT-file")
	t.Chdir(root)
	for name, want := range map[string]string{
		"a.xdf": `XDF.*read_raw_xdf\("a.xdf"`, "b.vhdr": `BrainVision.*read_raw\("b.vhdr"`, "b.eeg": `BrainVision.*read_raw\("b.vhdr"`,
		"c.set": `EEGLAB.*"c.set"`, "c.fdt": `EEGLAB.*"c.set"`, "d.gdf": "a GDF", "e.fif": "a FIF", "f.mat": "MATLAB.*loadmat", "g.mat": "MATLAB.*h5py",
	} {
		if _, err := files.Open(name, files.Options{}); !errors.Is(err, table.ErrNoData) || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	content := edfOf("", named("Cz,Status")...)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, content)
	w.Close()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, content := range []string{content, packed.String()} {
		ctx, cancel := context.WithCancel(t.Context())
		reads := 0
		_, err := files.Describe(ctx, folder(t, "a.edf", content), files.Options{Progress: func(_, _ int64) { reads++; cancel() }})
		if left, _ := os.ReadDir(temporary); !errors.Is(err, context.Canceled) || reads != 1 || len(left) > 0 {
			t.Errorf("got %v after %d reads, leaving %v", err, reads, left)
		}
	}
}

func TestAPairIsOffIfEitherElectrodeIs(t *testing.T) {
	whole := describe(t, folder(t, "a.edf", edfOf("", named("Fp1,F7,O1")...)), files.Options{})
	var content bytes.Buffer
	loose := func() (device.Source, error) {
		source, err := whole.Signal.Open()
		return secondOff{source}, err
	}
	if _, err := edf.Write(t.Context(), &content, loose, nil, edf.EDF); err != nil {
		t.Fatal(err)
	}
	block := device.NewBlock(3, 1)
	err := open(t, folder(t, "a.edf", content.String()), files.Options{Channels: []string{"Fp1-F7", "Fp1-O1", "F7-O1"}}).Read(t.Context(), block)
	expect(t, fmt.Sprintf("%03b %v", block.LeadOff, err), "101 <nil>")
}

type secondOff struct{ device.Source }

func (s secondOff) Read(ctx context.Context, b *device.Block) error {
	err := s.Source.Read(ctx, b)
	b.LeadOff = 0b10
	return err
}
