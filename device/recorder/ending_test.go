package recorder

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device/edf"
)

func endings(t *testing.T, dir string) (all []edf.Ending) {
	t.Helper()
	for _, path := range recordings(dir) {
		f, err := edf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		f.Close()
		all = append(all, f.Ending)
	}
	return all
}

func TestOnlyARunThatWasStoppedHasAFinalFile(t *testing.T) {
	dir, killed, info := t.TempDir(), filepath.Join(t.TempDir(), "copy"), sensor(2, 100)
	r := newRecorder(t, dir, info, Options{FileDuration: 2 * time.Second})
	r.Write(blockAt(info, 0, 350))
	for status := r.Status(); status.Stored < 300; status = r.Status() {
		if status.Err != nil {
			t.Fatal(status.Err)
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err := os.CopyFS(killed, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	mustClose(t, r)
	expect := func(when, dir string, last edf.Ending) {
		if got := endings(t, dir); !slices.Equal(got, []edf.Ending{edf.NotFinal, last}) {
			t.Errorf("%s, the endings are %q, want the last to be %q", when, got, last)
		}
	}
	expect("once killed", killed, edf.Unfinished)
	Repair(killed)
	expect("once killed and repaired", killed, edf.NotFinal)
	Repair(dir)
	expect("once stopped", dir, edf.Final)
}
