package model

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// statesOf gives a policy the second class's probability in windows of one
// second, or a fault for one below 0, and returns the states' first letters.
func statesOf(s Smoothing, probabilities ...float32) string {
	policy, states := (&Model{Classes: []string{"a", "B"}}).NewPolicy(s), ""
	for i, p := range probabilities {
		d := Decision{Start: float64(i), End: float64(i + 1), Probabilities: []float32{1 - p, p}, Unusable: p < 0}
		policy.Apply(&d)
		states += d.State[:1]
	}
	return states
}

func TestPolicy(t *testing.T) {
	alarm := func(a Alarm) Smoothing { a.Class = "B"; return Smoothing{Windows: 1, Alarms: []Alarm{a}} }
	for name, c := range map[string]struct{ got, want string }{
		"a state holds until another clearly leads": {statesOf(Smoothing{Windows: 1}, 0.55, 0.7, 0.52, 0.45, 0.58, 0.1, 0.9), "uBBuuaB"},
		"one stray window changes nothing":          {statesOf(Smoothing{}, 0, 1), "aa"},
		"a fault clears the average":                {statesOf(Smoothing{}, 0, 0, -1, 0.7), "aauB"},
		"the least confidence follows the label":    {statesOf(Smoothing{Windows: 1, Confidence: 0.5}, 0.51, 0.49, 0.51), "BaB"},
		"a low threshold raises sensitivity":        {statesOf(alarm(Alarm{Threshold: 0.2}), 0.1, 0.2, 0.1), "aBa"},
		"a high threshold lowers it":                {statesOf(alarm(Alarm{Threshold: 0.9}), 0.8, 0.95, 0.8), "aBa"},
		"least duration":                            {statesOf(alarm(Alarm{Threshold: 0.5, MinDuration: 3}), 1, 1, 0, 1, 1, 1, 1, 0), "aaaaaBBa"},
		"a hold outlasts a dip and a fault":         {statesOf(alarm(Alarm{Threshold: 0.5, Hold: 2}), 1, 0, -1, 1, 0, 0, 0, -1), "BBBBBBau"},
	} {
		if c.got != c.want {
			t.Errorf("%s: %s, want %s", name, c.got, c.want)
		}
	}
}

func TestALockedModelDecidesEachTrialOnItsOwn(t *testing.T) {
	m := &Model{Classes: []string{"a", "b"}, Pipeline: &pipeline.Spec{Rate: 100, Window: 100, Hop: 100, Epoch: &dataset.Epoch{End: 1}}}
	policy, states := m.NewPolicy(Smoothing{}), ""
	for _, p := range []float32{0.9, 0.55, 0.3} {
		d := Decision{Probabilities: []float32{1 - p, p}}
		policy.Apply(&d)
		states += d.State[:1]
	}
	if _, err := m.Resolve(Smoothing{Windows: 4}); states != "bua" || err == nil {
		t.Errorf("states %s, and averaging gave %v", states, err)
	}
}

func TestValuesAreAveragedUntilAFault(t *testing.T) {
	policy := (&Model{Target: "depth"}).NewPolicy(Smoothing{Windows: 3})
	for i, step := range [][2]float32{{8, 8}, {16, 12}, {16, 14}, {-1, -1}, {4, 4}} {
		d := Decision{Value: step[0], Unusable: step[0] < 0}
		if policy.Apply(&d); d.Value != step[1] {
			t.Errorf("step %d: %v, want %v", i, d.Value, step[1])
		}
	}
}

func TestSettingsOverrideThoseStored(t *testing.T) {
	m := &Model{Classes: []string{"a", "b"}, Smoothing: Smoothing{Windows: 7, Confidence: 0.8}}
	if s := must(m.Resolve(Smoothing{Windows: 2})); s.Windows != 2 || s.Confidence != 0.8 {
		t.Errorf("got %+v", s)
	}
	if _, err := (&Model{Target: "depth"}).Resolve(Smoothing{Confidence: 0.7}); err == nil {
		t.Error("a regression took a confidence")
	}
	if _, err := m.Resolve(Smoothing{Alarms: []Alarm{{Class: "a", Threshold: 0.5, MinDuration: 4}}}); err == nil {
		t.Error("a model of rows took an alarm that could never be raised")
	}
}

func TestAlarmsAreReadAsTheyArePrinted(t *testing.T) {
	for _, text := range []string{"a=0.3", "a=b, c=1,4s", "a=0.5,0s,90.5s"} {
		if got := must(ParseAlarms([]string{text}))[0].String(); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
	for _, text := range []string{"a", "0.3", "=0.3", "a=", "a=0.3,4", "a=0.3,1s,1s,1s"} {
		if _, err := ParseAlarms([]string{text}); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

type contrary struct{ resets int }

func (*contrary) Apply(d *Decision) { d.State = "not " + d.Label }
func (c *contrary) Reset()          { c.resets++ }

func TestThePolicyCanBeReplaced(t *testing.T) {
	stream, policy, state := must(eyesModel(t, "mlp").NewStream(testLayout, Smoothing{})), &contrary{}, ""
	stream.SetPolicy(policy)
	must(0, stream.Write(dataset.Chunk{Samples: eyes(100, 0, 1)}, func(d *Decision) error { state = d.State; return nil }))
	if stream.Reset(); state != "not open" || policy.resets == 0 {
		t.Errorf("state %q, after %d resets", state, policy.resets)
	}
}

func TestARegressionsJSON(t *testing.T) {
	line := (&Encoder{}).AppendJSON(nil, &Decision{Value: 41.5, Marker: "go", Model: "0123abcd"})
	const want = `{"source":"","start":0,"sample":0,"marker":"go","value":41.5,"entropy":[],"health":"ok","model":"0123abcd"}` + "\n"
	if string(line) != want {
		t.Errorf("got %s", line)
	}
}

func FuzzAppendString(f *testing.F) {
	f.Add("a\"\\\n\x1b</script>\u2028\xffµ")
	f.Fuzz(func(t *testing.T, text string) {
		var got, want string
		quoted := appendString(nil, text)
		must(0, json.Unmarshal(quoted, &got))
		must(0, json.Unmarshal(must(json.Marshal(text)), &want))
		if got != want || strings.ContainsAny(string(quoted), "<\u2028") {
			t.Errorf("%q became %s", text, quoted)
		}
	})
}
