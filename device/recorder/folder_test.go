package recorder

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

func newRecorder(t testing.TB, dir string, info device.Info, opts Options) *Recorder {
	t.Helper()
	r, err := New(dir, info, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func recordings(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+recordingSuffix))
	return paths
}

func replayFolder(t *testing.T, dir string) []edftest.Frame {
	t.Helper()
	var files []*edf.File
	for _, path := range recordings(dir) {
		f, err := edf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		files = append(files, f)
	}
	_, frames := replayFiles(t, files)
	return frames
}

func TestOtherReadersAgree(t *testing.T) {
	testenv.Python(t, "mne", "pyedflib", "edfio")
	dir := t.TempDir()
	for i, rate := range []float64{250, 173.61, 1000} {
		info := sensor(3, rate)
		info.Channels[1].Name = "Électrode occipitale gauche"
		info.Start = []time.Time{info.Start, {}, time.Unix(5, 0)}[i]
		r := newRecorder(t, dir, info, Options{FileDuration: 3 * time.Second, Patient: []string{"", "subject 7", "P7 F 02-may-1951 X"}[i]})
		r.Annotate(dataset.Event{Onset: 0.5, Text: "仰卧"})
		r.Annotate(dataset.Event{Onset: 4.25, Duration: 0.25, Text: dataset.OwnPrefix + "state closed"})
		r.Write(blockAt(info, 0, int(1.5*rate)))
		b := blockAt(info, int64(1.7*rate), int(3*rate))
		b.LeadOff, b.Cause = 5, "unplugged"
		r.Write(b)
		mustClose(t, r)
	}
	edftest.Agree(t, []string{"mne", "pyedflib", "edfio"}, recordings(dir)...)
}

// Both runs start at the same instant, as after a wall clock is set back.
func TestRunsShareAFolderButNeverAFile(t *testing.T) {
	dir, info := filepath.Join(t.TempDir(), "new", "folder"), sensor(1, 100)
	first := newRecorder(t, dir, info, Options{})
	first.Write(blockAt(info, 0, 100))
	first.Log(0, []byte("{}"))
	for first.Status().Stored == 0 {
		time.Sleep(time.Millisecond)
	}
	open, _ := os.ReadFile(first.Status().Path)
	second := newRecorder(t, dir, info, Options{Notify: func(note string) { t.Error(note) }})
	second.repairing.Wait()
	if now, _ := os.ReadFile(first.Status().Path); !slices.Equal(now, open) {
		t.Error("the second run touched the first's file")
	}
	if free, _ := FreeSpace(filepath.Join(dir, "not", "yet")); free <= 0 || strings.TrimSpace(string(open[8:88])) != "X X X X" {
		t.Errorf("%d bytes are free, and the header is %q", free, open[:256])
	}
	second.Write(blockAt(info, 0, 100))
	mustClose(t, first)
	mustClose(t, second)
	all, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(all) != 3 || len(recordings(dir)) != 2 {
		t.Fatalf("the folder holds %q", all)
	}
	for _, path := range append(all, dir, filepath.Dir(dir)) {
		if stat, err := os.Stat(path); err != nil || stat.Mode()&0o027 != 0 {
			t.Errorf("%s is open to others (%v)", path, err)
		}
	}
}

func TestRepairLeavesOtherFilesAlone(t *testing.T) {
	dir, info := t.TempDir(), sensor(1, 100)
	h, _ := edf.NewHeader(info, edf.BDF)
	converted, _ := edf.NewEncoder(h, 30).Header(0)
	others := map[string]string{"empty.bdf": "", "notes.bdf": "hello", "converted.bdf": string(converted) + "more", "notes.jsonl": "{", ".part": "x"}
	r := newRecorder(t, t.TempDir(), info, Options{})
	r.Write(blockAt(info, 0, 500))
	mustClose(t, r)
	finished, _ := os.ReadFile(r.Status().Path)
	others["half copied.bdf"] = string(finished[:len(finished)/2])
	finished[236] = '1' // one bit away from its 5 records
	others["damaged count.bdf"] = string(finished)
	for name, content := range others {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if report := Repair(dir); report != nil {
		t.Errorf("Repair says %q", report)
	}
	for name, content := range others {
		if now, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(now) != content {
			t.Errorf("%s changed (%v)", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir, noCounts := t.TempDir(), sensor(1, 100)
	noCounts.Channels[0].Scale = device.Scale{}
	for want, err := range map[string]error{
		"not a folder": second(New(os.DevNull, sensor(1, 100), Options{})),
		"Options.Rate": second(New(dir, sensor(1, 0), Options{})),
		`"E1"`:         second(New(dir, noCounts, Options{})),
		"negative":     second(New(dir, sensor(1, 100), Options{FileSize: -1})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

const victimVariable = "SPINDLE_TEST_RECORD_TO"

// recordUntilKilled keeps saying how many frames are stored.
func recordUntilKilled(t *testing.T, dir string) {
	info := sensor(4, 100)
	r := newRecorder(t, dir, info, Options{Wait: true, FileDuration: 20 * time.Second})
	for index := int64(0); index < 1e6; index += 70 {
		r.Write(blockAt(info, index, 70))
		fmt.Println(r.Status().Stored)
		time.Sleep(200 * time.Microsecond)
	}
}

func TestKilledProcess(t *testing.T) {
	if dir := os.Getenv(victimVariable); dir != "" {
		recordUntilKilled(t, dir)
		return
	}
	if testing.Short() {
		t.Skip("an emulated test cannot start itself")
	}
	repaired := 0
	for round := range int64(8) {
		dir := t.TempDir()
		stored := killAfter(t, dir, 1+700*round)
		frames := replayFolder(t, dir)
		if int64(len(frames)) < stored {
			t.Fatalf("%d frames came back, but %d were stored", len(frames), stored)
		}
		sameFrames(t, frames, edftest.AppendFrames(nil, blockAt(sensor(4, 100), 0, len(frames))))
		mustClose(t, newRecorder(t, dir, sensor(4, 100), Options{Notify: func(string) { repaired++ }}))
		after := replayFolder(t, dir)
		if sameFrames(t, after, frames); Repair(dir) != nil {
			t.Error("one repair was not enough")
		}
	}
	if repaired == 0 {
		t.Error("no kill left anything to repair")
	}
}

func killAfter(t *testing.T, dir string, frames int64) (stored int64) {
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledProcess$")
	victim.Env = append(os.Environ(), victimVariable+"="+dir)
	out, err := victim.StdoutPipe()
	if err == nil {
		err = victim.Start()
	}
	for lines := bufio.NewReader(out); err == nil && stored < frames; {
		_, err = fmt.Fscanln(lines, &stored)
	}
	if err != nil || victim.Process.Kill() != nil || victim.Wait() == nil {
		t.Fatalf("the recorder was not killed: %v", err)
	}
	return stored
}

// BenchmarkRecord gives the time that an hour of 16 channels at 1,000 Hz takes, syncs included.
func BenchmarkRecord(b *testing.B) {
	info := sensor(16, 1000)
	block := blockAt(info, 0, 20)
	b.SetBytes(3600 * 1000 * 16 * 3)
	for b.Loop() {
		r := newRecorder(b, b.TempDir(), info, Options{Wait: true})
		for block.Index = 0; block.Index < 3600*1000; block.Index += 20 {
			r.Write(block)
		}
		mustClose(b, r)
	}
}
