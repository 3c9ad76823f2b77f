package history

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

func TestNightsAgreeWithYASA(t *testing.T) {
	var reference struct {
		Nights []struct {
			Epochs  string
			Figures map[string]float64
		}
	}
	text, err := os.ReadFile("testdata/yasa_nights.json")
	if err != nil || json.Unmarshal(text, &reference) != nil || reference.Nights == nil {
		t.Fatal("no reference: ", err)
	}
	classes := map[rune]string{'W': "Sleep stage W", '1': "N1", '2': "N2", '3': "N3", 'R': "REM", '?': "unknown"}
	for _, want := range reference.Nights {
		var log strings.Builder
		var markers []dataset.Event
		for i, stage := range want.Epochs {
			start := 30 * float64(i)
			log.WriteString(lines(classes[stage], start, start+30, 30))
			markers = append(markers, dataset.Event{Onset: start, Text: "Sleep stage " + string(stage)}, dataset.Event{Onset: start + 1, Text: "cough"})
		}
		nights := readTones(t, 30*int64(len(want.Epochs)), log.String(), markers...).Sleep
		if len(nights) != 2 {
			t.Fatalf("%s gave %d nights, want one from the states and one from the markers", want.Epochs, len(nights))
		}
		for _, n := range nights {
			got := map[string]float64{
				"TIB": n.InBed, "TST": n.Asleep, "SE": n.Efficiency, "SPT": n.Period, "WASO": n.WakeAfterOnset, "UNS": n.Unscored,
				"WAKE": n.Stages[wake], "N1": n.Stages["N1"], "N2": n.Stages["N2"], "N3": n.Stages["N3"], "REM": n.Stages[rem], "SOL": 0, "Lat_REM": 0,
			}
			if n.Latency != nil {
				got["SOL"] = *n.Latency
			}
			// YASA counts from the hypnogram's start, and the AASM from the first sleep.
			if n.REMLatency != nil {
				got["Lat_REM"] = *n.Latency + *n.REMLatency
			}
			for name, figure := range got {
				if math.Abs(figure-want.Figures[name]) > 1e-3 {
					t.Errorf("%s, from the %s: %s is %g, want %g", want.Epochs, n.From, name, figure, want.Figures[name])
				}
			}
		}
	}
}

func TestOnlySleepStagesMakeANight(t *testing.T) {
	for names, want := range map[string]string{
		"W,N1,n2,N4,R": "W REM N1 N2 N3", "awake,light sleep,Deep_Sleep,REM sleep": "W REM Light Deep", "wake,sleep": "W Sleep",
		"Wake,NREM,REM": "W REM NREM", "W,S1,Stage 2,NREM3,rem": "W REM N1 N2 N3",
		"open,closed": "", "1,2,3": "", "W,R": "", "awake,light,deep": "", "S1,S2": "", "N1,P3,target": "", "alert,sleepy,1": "",
	} {
		var stretches []Event
		for name := range strings.SplitSeq(names, ",") {
			stretches = append(stretches, Event{Start: float64(len(stretches)), Seconds: 1, Text: name})
		}
		got := ""
		if n, ok := newNight("", stretches); ok {
			got = strings.Join(n.shown(), " ")
		}
		if got != want {
			t.Errorf("%s gives the stages %q, want %q", names, got, want)
		}
	}
}
