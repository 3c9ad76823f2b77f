package recorder

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/edftest"
	"pgregory.net/rapid"
)

func TestReplayIsExact(t *testing.T) {
	edftest.Property(t, func(t *rapid.T) {
		info := sensor(rapid.IntRange(1, 5).Draw(t, "channels"), rapid.SampledFrom([]float64{0.5, 10, 12.8, 173.61, 250, 1000 / 3.0}).Draw(t, "rate"))
		d := newFakeDisk()
		r := startOn(t, d, info, Options{
			Wait:         true,
			FileDuration: time.Duration(rapid.IntRange(0, 4).Draw(t, "seconds")) * time.Second,
			FileSize:     rapid.SampledFrom([]int64{0, 1, 9000}).Draw(t, "size"),
		})
		var want []edftest.Frame
		var index int64
		for i := range rapid.IntRange(1, 40).Draw(t, "blocks") {
			lost := rapid.SampledFrom([]int64{0, 0, 0, 0, 1, 10, int64(3 * info.Rate), int64(61 * info.Rate), 1 << 26}).Draw(t, "lost")
			b := blockAt(info, index+lost, rapid.SampledFrom([]int{1, 1, 2, 10, 77, 250}).Draw(t, "frames"))
			b.Lost, b.Cause = lost, fmt.Sprint("cause ", i)
			b.LeadOff = rapid.Uint64Range(0, 1<<len(info.Channels)-1).Draw(t, "lead-off")
			want, index = edftest.AppendFrames(want, b), b.End()
			r.Write(b)
		}
		mustClose(t, r)
		recording, got := replay(t, d)
		sameFrames(t, got, want)
		if s := recording.Signals[0]; s.Rate != info.Rate || s.Scale != converter || recording.Start.Sub(info.Start).Abs() > time.Microsecond {
			t.Fatalf("the header is %+v", recording.Header)
		}
	})
}

func TestFlickerTooDenseForARecordIsKept(t *testing.T) {
	info, d := sensor(64, 250), newFakeDisk()
	r := startOn(t, d, info, Options{Wait: true})
	want := edftest.AppendFrames(nil, blockAt(info, 0, 300))
	r.Write(blockAt(info, 0, 300))
	for i := range int64(300) {
		b := blockAt(info, 301+2*i, 1)
		b.Lost, b.Cause, b.LeadOff = 1, "noise on the line", math.MaxUint64*uint64(i%2)
		want = edftest.AppendFrames(want, b)
		r.Write(b)
	}
	mustClose(t, r)
	_, got := replay(t, d)
	sameFrames(t, got, want)
	if files := r.Status().Files; files > 3 {
		t.Errorf("it took %d files", files)
	}
}

func TestRotation(t *testing.T) {
	for _, opts := range []Options{{FileDuration: 3 * time.Second}, {FileSize: 1024 + 3*(600+firstRoom) + 100}} {
		info, d := sensor(2, 100), newFakeDisk()
		opts.MeasuredRate = func() float64 { return 99.98125 }
		r := startOn(t, d, info, opts)
		r.Annotate(dataset.Event{Onset: 1.5, Text: "eyes closed"})
		for _, frame := range []int64{0, 299, 300, 999} {
			r.Log(frame, fmt.Append(nil, frame))
		}
		r.Write(blockAt(info, 0, 1000))
		mustClose(t, r)
		whole, _ := replay(t, d)
		if got := labels(whole.Annotations); len(whole.Files) != 4 || !slices.Equal(got, []dataset.Event{{Onset: 1.5, Text: "eyes closed"}}) {
			t.Fatalf("%d files with the labels %v", len(whole.Files), got)
		}
		if logs := fmt.Sprintf("%q", d.contents(logSuffix)); logs != `["0\n299\n" "300\n" "999\n"]` {
			t.Errorf("the logs are %s", logs)
		}
		third := whole.Files[2]
		if !third.Start.Equal(info.Start.Add(6*time.Second)) || !slices.Contains(third.Annotations, dataset.Event{Text: ratePrefix + "99.98125"}) {
			t.Errorf("the third file starts at %v, with %v", third.Start, third.Annotations)
		}
		rest, frames := replayFiles(t, whole.Files[2:])
		if got := labels(rest.Annotations); frames[0].Index != 600 || !slices.Equal(got, []dataset.Event{{Onset: 6, Text: "eyes closed"}}) {
			t.Errorf("without the first files, frame %d comes first and the labels are %v", frames[0].Index, got)
		}
		if _, err := edf.Join([]*edf.File{third, third}); err == nil {
			t.Error("a file was joined to itself")
		}
	}
}

func TestEveryMarkerIsKeptAsText(t *testing.T) {
	info, d := sensor(1, 100), newFakeDisk()
	r := startOn(t, d, info, Options{})
	want := []dataset.Event{{Text: "a  +1 forged "}, {Text: strings.Repeat("é", 127)}}
	r.Annotate(dataset.Event{Text: "a\x14\x00+1\x14forged\n"})
	r.Annotate(dataset.Event{Text: strings.Repeat("é", 300)})
	r.Annotate(dataset.Event{Duration: 9, Text: edf.GapPrefix})
	r.Annotate(dataset.Event{Onset: math.NaN(), Text: "nowhere"})
	for i := range 500 {
		want = append(want, dataset.Event{Onset: 1.25, Text: fmt.Sprint("burst ", i)})
		r.Annotate(want[len(want)-1])
	}
	r.Write(blockAt(info, 0, 150))
	mustClose(t, r)
	recording, frames := replay(t, d)
	if got := labels(recording.Annotations); !slices.Equal(got, want) || len(frames) != 150 || r.Status().LostNotes != 1 {
		t.Errorf("%d frames, %+v and the labels %v", len(frames), r.Status(), got)
	}
}

// feed writes seconds of signal in real time, as the bubble's clock tells it.
func feed(t *testing.T, r *Recorder, info device.Info, from, to int) {
	for tenth := 10 * from; tenth < 10*to; tenth++ {
		before, frames := time.Now(), int(info.Rate)/10
		r.Write(blockAt(info, int64(tenth*frames), frames))
		r.Log(int64(tenth*frames), []byte("{}"))
		if time.Since(before) > 0 {
			t.Fatal("Write waited")
		}
		time.Sleep(time.Second / 10)
	}
}

func TestStalledDisk(t *testing.T) {
	for _, stall := range []time.Duration{10 * time.Second, 19 * time.Second, 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			info, d := sensor(16, 1000), newFakeDisk()
			stalled := time.Now().Add(time.Second / 2)
			d.before = func(string) error {
				if time.Now().After(stalled) {
					time.Sleep(time.Until(stalled.Add(stall)))
				}
				return nil
			}
			r := startOn(t, d, info, Options{})
			feed(t, r, info, 0, int(stall.Seconds()))
			during := r.Status()
			feed(t, r, info, int(stall.Seconds()), int(stall.Seconds())+3)
			after, err := r.Status(), r.Close()
			_, frames := replay(t, d)
			gap := slices.IndexFunc(frames, func(f edftest.Frame) bool { return f.Lost > 0 })
			switch {
			case after.Err != nil || int64(len(frames))+after.Lost != int64(stall.Seconds()+3)*1000:
				t.Errorf("%d frames came back, with %+v", len(frames), after)
			case stall < stallSeconds*time.Second && (err != nil || during.Err != nil || gap >= 0):
				t.Errorf("a stall of %v lost frames: %v", stall, err)
			case stall > stallSeconds*time.Second && (err == nil || during.Err == nil || frames[gap].Lost != after.Lost || frames[gap].Cause != errTooSlow.Error()):
				t.Errorf("a stall of %v was not reported: %v, %+v, %+v", stall, err, during, frames[gap])
			}
		})
	}
}

func TestFullDiskIsReportedAndRecordingResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		info, d, began := sensor(2, 100), newFakeDisk(), time.Now()
		d.before = func(call string) error {
			if age := time.Since(began).Seconds(); call == "write" && age > 3 && age < 6 {
				return syscall.ENOSPC
			}
			return nil
		}
		r := startOn(t, d, info, Options{})
		feed(t, r, info, 0, 5)
		r.Annotate(dataset.Event{Onset: 5, Text: "meanwhile"})
		if err := r.Status().Err; !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("the status is %v", err)
		}
		feed(t, r, info, 5, 9)
		if s := r.Status(); s.Err != nil || s.Lost != 300 || s.Files != 2 || r.Close() == nil {
			t.Errorf("the status is %+v", s)
		}
		recording, frames := replay(t, d)
		if f := frames[300]; len(frames) != 600 || f.Lost != 300 || f.Cause != "the disk failed: no space left on device" {
			t.Errorf("%d frames, and after the fault %+v", len(frames), f)
		}
		if got := labels(recording.Annotations); !slices.Equal(got, []dataset.Event{{Onset: 5, Text: "meanwhile"}}) {
			t.Errorf("the labels are %v", got)
		}
		if left := repair(d); left != nil {
			t.Errorf("files were left open: %q", left)
		}
	})
}

func TestNothingAllocates(t *testing.T) {
	info, d := sensor(16, 1000), newFakeDisk()
	r := startOn(t, d, info, Options{})
	// The disk is held up, so that only the callers' side is counted.
	reached, release := make(chan struct{}), make(chan struct{})
	d.before = func(string) error {
		d.before = func(string) error { return nil }
		close(reached)
		<-release
		return nil
	}
	r.Write(blockAt(info, 0, 1000))
	<-reached
	b, line := blockAt(info, 1000, 20), []byte(`{"label":"rest"}`)
	allocations := testing.AllocsPerRun(200, func() {
		r.Write(b)
		r.Annotate(dataset.Event{Onset: 1, Text: "marker"})
		r.Log(b.Index, line)
		_ = r.Status()
		b.Index += 20
	})
	close(release)
	mustClose(t, r)
	if lines := bytes.Count(bytes.Join(d.contents(logSuffix), nil), line); allocations != 0 || lines != 201 {
		t.Errorf("%v allocations, %d lines", allocations, lines)
	}
}
