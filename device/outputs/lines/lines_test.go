package lines

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

func TestLosslessLinesWaitForTheirReader(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log, lines := &livetest.Log{}, New(writer, Options{Wait: true})
		s := livetest.NewBench(t, live.Options{Model: file, Lossless: true, Duration: 5 * time.Minute, Outputs: []live.Output{lines, log}})
		time.Sleep(time.Hour)
		if n := len(log.Lines()); n > 1450 {
			t.Fatalf("%d lines fitted the queue, so the test shows nothing", n)
		}
		var got bytes.Buffer
		var reading sync.WaitGroup
		reading.Go(func() { _, _ = got.ReadFrom(reader) })
		must(t, s.Wait())
		writer.Close()
		if reading.Wait(); got.String() != strings.Join(log.Lines(), "") || len(log.Lines()) != 1496 {
			t.Errorf("read %d lines of %d", strings.Count(got.String(), "\n"), len(log.Lines()))
		}
	})
}

func TestBrokenPipeEndsOnlyARunThatHasNoOtherUse(t *testing.T) {
	file := livetest.Model(t)
	for spare, want := range map[bool]float64{false: 1, true: 5} {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			reader.Close()
			lines := New(writer, Options{Spare: spare})
			s := livetest.NewBench(t, live.Options{Model: file, Duration: 5 * time.Second, Outputs: []live.Output{lines}})
			if must(t, s.Wait()); int(s.Status().Seconds) != int(want) || !errors.Is(lines.Err(), io.ErrClosedPipe) {
				t.Errorf("ended at %v s with %v", s.Status().Seconds, lines.Err())
			}
		})
	}
}
