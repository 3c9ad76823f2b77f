package recorder

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
)

// A trial is a run with all that complicates one: gaps short and long, lead-off,
// markers, a log, rotation, and a record count that grows from 9 to 10.
type trial struct {
	recorder *Recorder
	frames   map[int64]edftest.Frame
	log      []byte
}

const trialRate = 20

func (tr *trial) run(t *testing.T, d *fakeDisk) (startErr, closeErr error) {
	info := sensor(2, trialRate)
	if tr.recorder, startErr = start(d, info, Options{FileDuration: 12 * time.Second}); startErr != nil {
		return startErr, nil
	}
	tr.frames = map[int64]edftest.Frame{}
	var index int64
	for step := range 50 {
		lost := map[int]int64{5: 3, 20: 47, 42: 100 * trialRate}[step]
		b := blockAt(info, index+lost, 7)
		b.Lost, b.LeadOff, index = lost, uint64(step/9%4), b.End()
		for _, f := range edftest.AppendFrames(nil, b) {
			tr.frames[f.Index] = f
		}
		if step%10 == 1 {
			tr.recorder.Annotate(dataset.Event{Onset: float64(b.Index) / trialRate, Text: fmt.Sprint("marker ", step)})
		}
		line := fmt.Appendf(nil, `{"sample":%d}`+"\n", b.Index)
		tr.log = append(tr.log, line...)
		tr.recorder.Log(b.Index, line)
		tr.recorder.Write(b)
		synctest.Wait()
	}
	if s := tr.recorder.Status(); int64(len(tr.frames))-s.Stored-s.Lost > 2*trialRate {
		t.Errorf("over 2 s of %d frames are not yet committed: %+v", len(tr.frames), s)
	}
	return nil, tr.recorder.Close()
}

func (tr *trial) stored() int64 {
	if tr.recorder == nil {
		return 0
	}
	return tr.recorder.Status().Stored
}

// check requires that a disk serves all that was called stored, and nothing false.
func (tr *trial) check(t *testing.T, d *fakeDisk, stored int64) []edftest.Frame {
	t.Helper()
	_, frames := replay(t, d)
	if int64(len(frames)) < stored {
		t.Fatalf("%d frames came back, but %d were stored", len(frames), stored)
	}
	for _, got := range frames {
		if want := tr.frames[got.Index]; !slices.Equal(got.Counts, want.Counts) || got.LeadOff != want.LeadOff {
			t.Fatalf("served %+v, but %+v was written", got, want)
		}
	}
	return frames
}

// checkRepair requires that repair, even if power fails again, changes no
// sample and leaves only whole files and lines.
func (tr *trial) checkRepair(t *testing.T, d *fakeDisk, stored int64, random *rand.Rand) {
	t.Helper()
	before := tr.check(t, d, stored)
	calls, again := 0, d.cut(random)
	d.before = func(call string) error {
		if call == "sync" {
			if calls++; random.IntN(calls) == 0 {
				again = d.cut(random)
			}
		}
		return nil
	}
	for _, d := range []*fakeDisk{d, nil} {
		if d == nil {
			d = again
		}
		for _, line := range repair(d) {
			if !strings.HasPrefix(line, "repaired") {
				t.Fatal(line)
			}
		}
		sameFrames(t, tr.check(t, d, stored), before)
		tr.checkWhole(t, d)
	}
}

func (tr *trial) checkWhole(t *testing.T, d *fakeDisk) {
	t.Helper()
	if drafts := d.contents(draftSuffix); drafts != nil {
		t.Fatal("a draft is left")
	}
	for _, data := range d.contents(recordingSuffix) {
		const header, record = 4 * 256, 2*trialRate*3 + firstRoom
		count, _ := strconv.Atoi(strings.TrimSpace(string(data[236:244])))
		if count < 1 || len(data) != header+count*record || bytes.ContainsFunc(data[1:header], func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Fatalf("a file of %d bytes has the header %q", len(data), data[:header])
		}
	}
	for line := range bytes.Lines(bytes.Join(d.contents(logSuffix), nil)) {
		if line[0] != '{' || !bytes.HasSuffix(line, []byte("}\n")) {
			t.Fatalf("the log holds %q", line)
		}
	}
}

type powerCut struct {
	disk   *fakeDisk
	stored int64
}

// powerCuts runs the trial, and cuts the power several times before each I/O call.
func powerCuts(t *testing.T, each int) (tr *trial, cuts []powerCut) {
	tr = &trial{}
	synctest.Test(t, func(t *testing.T) {
		d, random := newFakeDisk(), rand.New(rand.NewPCG(1, 2))
		d.before = func(call string) error {
			for i := 0; i < each && call != "read"; i++ {
				cuts = append(cuts, powerCut{d.cut(random), tr.stored()})
			}
			return nil
		}
		if startErr, closeErr := tr.run(t, d); startErr != nil || closeErr != nil {
			t.Fatal(startErr, closeErr)
		}
		if log := bytes.Join(d.cut(random).contents(logSuffix), nil); !bytes.Equal(log, tr.log) {
			t.Errorf("the log is\n%s\nwant\n%s", log, tr.log)
		}
		cuts = append(cuts, powerCut{d.cut(random), int64(len(tr.frames))})
	})
	return tr, cuts
}

func TestPowerCutBeforeEveryCall(t *testing.T) {
	tr, cuts := powerCuts(t, short(10, 1))
	if t.Logf("%d cuts", len(cuts)); len(cuts) < short(1500, 150) {
		t.Fatal("too few")
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, cut := range cuts {
		tr.checkRepair(t, cut.disk, cut.stored, random)
	}
}

func TestEDFlibOpensRepairedFiles(t *testing.T) {
	testenv.Python(t, "pyedflib")
	_, cuts := powerCuts(t, short(3, 1))
	dir, seen := t.TempDir(), map[string]bool{}
	var paths []string
	for _, cut := range cuts {
		repair(cut.disk)
		for _, data := range cut.disk.contents(recordingSuffix) {
			if !seen[string(data)] {
				seen[string(data)] = true
				paths = append(paths, filepath.Join(dir, fmt.Sprint(len(paths), ".bdf")))
				if err := os.WriteFile(paths[len(paths)-1], data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	edftest.Agree(t, []string{"pyedflib"}, paths...)
}

// Call 1 fails, then call 2, and so on until a run ends untouched. The fault
// passes at once, passes after a while, or lasts.
func TestEveryCallFailsInTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, lasting := range short([]int{1, 9, 1 << 30}, []int{9}) {
		for first, touched := 1, true; touched; first++ {
			synctest.Test(t, func(t *testing.T) {
				defer func() {
					if t.Failed() {
						t.Logf("with %d calls failing from call %d", lasting, first)
					}
				}()
				touched = failFrom(t, first, lasting, random)
			})
		}
	}
}

func failFrom(t *testing.T, first, lasting int, random *rand.Rand) (touched bool) {
	d, tr, calls := newFakeDisk(), &trial{}, 0
	visible := false
	d.before = func(string) error {
		visible = visible || tr.recorder != nil && errors.Is(tr.recorder.Status().Err, syscall.EIO)
		if calls++; calls >= first && calls-first < lasting {
			return syscall.EIO
		}
		return nil
	}
	startErr, closeErr := tr.run(t, d)
	if startErr != nil {
		return true
	}
	s := tr.recorder.Status()
	switch {
	case s.Stored+s.Lost != int64(len(tr.frames)):
		t.Fatalf("of %d frames, some are unaccounted for: %+v", len(tr.frames), s)
	case s.Lost > 0 && (closeErr == nil || !visible && s.Err == nil):
		t.Fatalf("frames were lost in silence: %+v", s)
	case lasting == 1 && s.Lost > 2*trialRate:
		t.Fatalf("recording did not resume: %+v", s)
	}
	touched, d.before = calls >= first, func(string) error { return nil }
	tr.checkRepair(t, d.cut(random), s.Stored, random)
	if closeErr == nil {
		tr.check(t, d, int64(len(tr.frames)))
	}
	return touched
}
