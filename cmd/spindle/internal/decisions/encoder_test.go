package decisions

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
)

const hostile = "a\"b\n\x1b[2J"

func example() (*Encoder, *model.Decision) {
	encoder := NewEncoder([]string{"open", hostile}, `C:\x.edf`, time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC))
	return encoder, &model.Decision{
		Sample: 625, Start: 2.5, End: 4.5, Class: 1, Label: hostile, State: model.Unknown,
		Probabilities: []float32{0.25, 0.75}, Entropy: []float32{1.5},
		Report: monitor.Report{
			Health: monitor.Fault, Cause: "O2: electrode off", Distance: 2,
			Layers: []monitor.Reading{{Pooled: 1, KL: 1e-7, Dead: 0.5, Distance: 3}},
		},
	}
}

func TestJSONLine(t *testing.T) {
	encoder, decision := example()
	var got map[string]any
	if err := json.Unmarshal(encoder.AppendJSON(nil, decision), &got); err != nil {
		t.Fatal(err)
	}
	want := map[string]any{
		"source": `C:\x.edf`, "start": 2.5, "sample": 625.0, "time": "2026-03-02T10:00:02.500Z",
		"label": hostile, "probabilities": map[string]any{"open": 0.25, hostile: 0.75}, "state": "unknown",
		"entropy": []any{1.5}, "health": "fault", "cause": "O2: electrode off", "distance": 2.0,
		"layers": []any{map[string]any{"pooled": 1.0, "kl": 1e-7, "dead": 0.5, "distance": 3.0}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestTextLineCannotSteerATerminal(t *testing.T) {
	encoder, decision := example()
	line := string(encoder.AppendText(nil, decision))
	if strings.Count(line, "\n") != 1 || strings.Contains(line, "\x1b") || !strings.Contains(line, "fault: O2: electrode off") {
		t.Errorf("got %q", line)
	}
}

func TestEncodingAllocatesNothing(t *testing.T) {
	encoder, decision := example()
	buffer := make([]byte, 0, 1024)
	if n := testing.AllocsPerRun(10, func() { encoder.AppendText(encoder.AppendJSON(buffer, decision), decision) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
