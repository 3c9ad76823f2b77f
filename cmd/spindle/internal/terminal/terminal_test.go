package terminal

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func TestPanelIsRedrawnInPlaceAndKeepsNamesAsText(t *testing.T) {
	const hostile = "a\x1b[2J\nb"
	session := live.Status{
		Source: hostile, Rate: 250, Seconds: 3725, Health: monitor.Fault, Cause: hostile,
		Electrodes: []live.Electrode{{Name: "O1", Contact: "ok"}, {Name: hostile, Contact: "off"}},
		Recording:  live.RecordingStatus{On: true, File: hostile, FreeBytes: 25e8},
		Model: &live.ModelStatus{
			Classes: []string{"open", hostile}, Probabilities: []float32{0.25, 0.75}, State: hostile, Decided: true, Stands: true,
			Layers: []live.Layer{{Entropy: 3.5, Low: 3, High: 4}},
		},
	}
	status := station.Status{Status: session}
	var screen bytes.Buffer
	p := &panel{screen: &screen}
	p.draw([]string{hostile}, status, hostile)
	controls := strings.NewReplacer(console.WrapOff, "", console.WrapOn, "", " "+console.ClearRow, "", console.ClearRow, "", clearEnd, "", "\r", "")
	const want = `a\x1b[2J\nb
source    a\x1b[2J\nb  2 ch at 250 Hz  1:02:05  0 lost
health    fault: a\x1b[2J\nb
contact   1 of 2 good  a\x1b[2J\nb off
recording ● 0:00:00  2.5 GB left  a\x1b[2J\nb
state     a\x1b[2J\nb
          ██████··················   25 %  open
          ██████████████████······   75 %  a\x1b[2J\nb
entropy   3.50 (usually 3.00–4.00)
marker    a\x1b[2J\nb
`
	if got := controls.Replace(screen.String()); got != want {
		t.Errorf("got\n%s", got)
	}
	screen.Reset()
	if p.draw(nil, status, hostile); screen.Len() != 0 {
		t.Error("an unchanged panel was sent again")
	}
	if p.close(status); !strings.HasPrefix(screen.String(), "\r\x1b[9A") {
		t.Errorf("the cursor did not go back over nine rows: %q", screen.String())
	}
}

func TestPanelShowsEachKindOfDecision(t *testing.T) {
	for want, m := range map[string]live.ModelStatus{
		"value     41.5  depth":                 {Target: "depth", Value: new(float32(41.5)), Decided: true, Stands: true},
		"value     unknown":                     {Target: "depth", State: "unknown", Decided: true},
		"trial     waiting for a marker":        {Locked: true, State: "unknown"},
		"trial     target  after the marker go": {Locked: true, Label: "target", Marker: "go", Decided: true, Stands: true},
		"state     open  about 87 % right":      {State: "open", ExpectedAccuracy: 0.87, Decided: true, Stands: true},
	} {
		if got := new(panel).model(&m); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDiskIsSaidToWorkAgainOnlyOnceItStores(t *testing.T) {
	d, said := &Display{}, []string{}
	for _, r := range []live.RecordingStatus{
		{On: true, Seconds: 5, Problem: "full"}, {Seconds: 5, Problem: "full"}, {On: true}, {On: true, Problem: "full"}, {On: true, Seconds: 1},
	} {
		said = append(said, strings.Join(d.changes(station.Status{Status: live.Status{Recording: r}}), ""))
	}
	if !slices.Equal(said, []string{"recording: full", "", "", "", "recording: working again"}) {
		t.Errorf("got %q", said)
	}
}

func TestKeysMakeMarkers(t *testing.T) {
	var marks []string
	interrupted, restored := false, false
	k := &keyboard{
		options: Options{Keys: []string{"open", "closed"}, Interrupt: func() { interrupted = true }},
		mark:    func(text string) { marks = append(marks, text) },
		restore: func() { restored = true },
	}
	k.read(bufio.NewReader(strings.NewReader("2dose 1é\x7f\r3\r\r\x03ignored\r")))
	if !slices.Equal(marks, []string{"closed", "dose 1", "3", ""}) || !interrupted || !restored {
		t.Errorf("got %q, interrupted %v, restored %v", marks, interrupted, restored)
	}
}

func TestWithoutATerminalChangesAreNotedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout, stderr bytes.Buffer
		s := &station.Station{}
		display := New(&console.Console{Out: &stdout, Err: &stderr}, s, Options{Panel: true})
		o := live.Options{Duration: 16 * time.Second, Outputs: []live.Output{display}}
		source := livetest.Sim(t, &o, 1, "lead-off:O2@2s+2s", "unplug@7s+3s")
		livetest.Must(t, s.Open(t.Context(), source, o, station.Options{}))
		livetest.Must(t, s.Run(t.Context()))
		notes := strings.Split(stderr.String(), "\n")
		if len(notes) < 5 || len(notes) > 7 || notes[0] != "electrodes: O2: electrode off" || stdout.Len() != 0 ||
			!slices.Contains(notes, "electrodes: working again") || notes[len(notes)-2] != "sensor: working again" {
			t.Errorf("got %q, and %q on standard output", notes, stdout.String())
		}
	})
}
