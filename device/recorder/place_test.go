package recorder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// writeSeconds writes whole seconds from one on, and lets the recorder finish each.
func writeSeconds(r *Recorder, from, seconds int) {
	for second := from; second < from+seconds; second++ {
		r.Log(int64(second)*100, []byte("{}"))
		r.Write(blockAt(sensor(2, 100), int64(second)*100, 100))
		synctest.Wait()
	}
}

func TestDeletedFolderIsNoticedAndMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, notes := filepath.Join(t.TempDir(), "study", "night"), ""
		r := newRecorder(t, dir, sensor(2, 100), Options{Notify: func(note string) { notes += note }})
		writeSeconds(r, 0, 5)
		if err := os.RemoveAll(filepath.Dir(dir)); err != nil {
			t.Fatal(err)
		}
		writeSeconds(r, 5, 1)
		if s := r.Status(); s.Err == nil || s.Lost != 500 || s.Stored != 100 || !strings.Contains(notes, "5 s were lost") {
			t.Errorf("a second later: %+v, with the notes %q", s, notes)
		}
		if writeSeconds(r, 6, 14); r.Status().Err != nil {
			t.Errorf("the fault lasts: %v", r.Status().Err)
		}
		if err := r.Close(); err == nil || !strings.Contains(err.Error(), "500 frames") {
			t.Errorf("it ended with %v", err)
		}
		if frames := replayFolder(t, dir); len(frames) != 1500 || frames[0].Index != 500 {
			t.Errorf("%d frames are on the disk", len(frames))
		}
	})
}

func TestMovedFolderCostsNothing(t *testing.T) {
	for _, syncEvery := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			dir, notes := filepath.Join(t.TempDir(), "night"), ""
			r := newRecorder(t, dir, sensor(2, 100), Options{SyncEvery: syncEvery, Notify: func(note string) { notes += note }})
			writeSeconds(r, 0, 5)
			if err := os.Rename(dir, dir+".kept"); err != nil {
				t.Fatal(err)
			}
			if writeSeconds(r, 5, 1); !strings.Contains(notes, "was moved") {
				t.Errorf("the notes are %q", notes)
			}
			writeSeconds(r, 6, 2)
			mustClose(t, r)
			if before, after := replayFolder(t, dir+".kept"), replayFolder(t, dir); len(before) != 500 || len(after) != 300 {
				t.Errorf("%d frames were moved, and %d came after", len(before), len(after))
			}
			if repairs := Repair(dir + ".kept"); repairs != nil {
				t.Errorf("the moved file was left open: %q", repairs)
			}
		})
	}
}

func TestFilesAreNamedByTheirFirstFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, newFakeDisk(), sensor(2, 100), Options{})
		writeSeconds(r, 3600, 1)
		if mustClose(t, r); !strings.HasPrefix(r.Status().Path, "fake/20260303-005958-") {
			t.Errorf("an hour after 23:59:58, the file is %s", r.Status().Path)
		}
	})
}

func TestSyncsForAMinute(t *testing.T) {
	for syncEvery, want := range map[time.Duration]int{0: 2*60 + 6, 30 * time.Second: 3 * 2} {
		synctest.Test(t, func(t *testing.T) {
			d, syncs := newFakeDisk(), 0
			r := startOn(t, d, sensor(2, 100), Options{SyncEvery: syncEvery})
			writeSeconds(r, 0, 1)
			d.before = func(call string) error {
				if strings.HasPrefix(call, "sync") {
					syncs++
				}
				return nil
			}
			for second := 1; second <= 60; second++ {
				if writeSeconds(r, second, 1); float64(second+1)-float64(r.Status().Stored)/100 >= max(1, syncEvery.Seconds()) {
					t.Fatalf("after %d s, %d frames are stored", second+1, r.Status().Stored)
				}
			}
			if syncs != want {
				t.Errorf("every %v: %d syncs, want %d", syncEvery, syncs, want)
			}
			mustClose(t, r)
		})
	}
}

func TestHealthyDiskTakesMoreLinesInARecordThanTheQueueHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, newFakeDisk(), sensor(2, 100), Options{})
		writeSeconds(r, 0, 1)
		for range 2 * maxLogLines {
			r.Log(100, []byte("{}"))
			synctest.Wait()
		}
		writeSeconds(r, 1, 1)
		if mustClose(t, r); r.Status().LostNotes != 0 {
			t.Errorf("%d lines were lost", r.Status().LostNotes)
		}
	})
}
