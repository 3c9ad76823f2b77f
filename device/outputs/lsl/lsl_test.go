package lsl

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func TestLiblslReadsTheSignalAndTheDecisions(t *testing.T) {
	if !testenv.IsolatedWithLiblsl(t) {
		return
	}
	streams, err := New("head", "", livetest.Sim(t, &live.Options{}, 0).Info())
	livetest.Must(t, err)
	defer streams.Close()
	rig := livetest.Start(t, live.Options{Model: livetest.Model(t), Lossless: true, Outputs: []live.Output{streams}})
	receive := func(name string, count int) <-chan [][]string {
		samples := make(chan [][]string, 1)
		go func() {
			defer close(samples)
			var got struct{ Samples [][]string }
			if json.Unmarshal(testenv.Run(t, testenv.Python(t), "../../lsl/testdata/peer.py", "receive", name, strconv.Itoa(count)), &got) == nil {
				samples <- got.Samples
			}
		}()
		return samples
	}
	signal, decisions := receive("head", 500), receive("head-decisions", 5)
	livetest.Eventually(t, "both readers", func() bool { return streams.signal.Readers()+streams.decisions.Readers() == 2 })
	rig.Play(3 * time.Second)

	sent := device.NewBlock(8, 500)
	livetest.Must(t, livetest.Sim(t, &live.Options{}, 0).Read(t.Context(), sent))
	got := slices.Concat(<-signal...)
	if len(got) != 500*8 {
		t.Fatalf("liblsl read %d samples", len(got))
	}
	for i, text := range got {
		// liblsl prints eight digits, one too few to tell all float32s apart.
		if v, err := strconv.ParseFloat(text, 64); err != nil || max(v-float64(sent.Samples[i]), float64(sent.Samples[i])-v) > 0.001 {
			t.Fatalf("sample %d is %s, want %v", i, text, sent.Samples[i])
		}
	}
	lines := slices.Concat(<-decisions...)
	for i := range lines {
		lines[i] += "\n"
	}
	if !slices.Equal(lines, rig.Log.Lines()[:5]) {
		t.Errorf("liblsl read %q", lines)
	}
}
