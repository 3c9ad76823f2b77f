package lines

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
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

func TestBandsComeFourTimesASecondAndNeverSpanAGap(t *testing.T) {
	var starts [2][]int
	for i, speed := range []float64{0, 1} { // which cut the signal into other blocks
		synctest.Test(t, func(t *testing.T) {
			var written bytes.Buffer
			output := New(&written, Options{Wait: true})
			o := live.Options{Lossless: true, Duration: 20 * time.Second, Outputs: []live.Output{output}}
			source := livetest.Sim(t, &o, speed, "stall@3s+500ms", "stall@7s+10ms")
			output.AddBands(source.Info())
			s, err := live.New(t.Context(), source, o)
			must(t, err)
			must(t, s.Run(t.Context()))
			var alpha [2]float64
			for text := range bytes.Lines(written.Bytes()) {
				var line struct {
					Sample int
					Bands  map[string]map[string]float64
				}
				if must(t, json.Unmarshal(text, &line)); len(line.Bands) != 8 || line.Sample > 500 && line.Sample < 870 {
					t.Fatalf("got %s", text)
				}
				starts[i] = append(starts[i], line.Sample)
				alpha[line.Sample/2400] += line.Bands["O1"]["alpha"]
			}
			if alpha[1] < 5*alpha[0] {
				t.Errorf("alpha sums to %v with open and with closed eyes", alpha)
			}
		})
	}
	if !slices.Equal(starts[0], starts[1]) || len(starts[0]) != 72 {
		t.Errorf("windows start at %d %v", len(starts[0]), starts)
	}
}
