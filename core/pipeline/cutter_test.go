package pipeline

import (
	"reflect"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
)

func markers(onsets ...float64) (events []dataset.Event) {
	for _, onset := range onsets {
		events = append(events, dataset.Event{Onset: onset, Text: "cue"})
	}
	return events
}

// firstSamples plays chunks of a signal that counts its frames.
func firstSamples(s *Stream, chunks ...dataset.Chunk) (firsts []float32) {
	for _, w := range play(s, chunks...) {
		firsts = append(firsts, w.Raw[0])
	}
	return firsts
}

func stretch(from, to int, events ...dataset.Event) dataset.Chunk {
	return dataset.Chunk{Index: int64(from), Samples: counting(to)[from:], Events: events}
}

func epoched(window, hop int, start, end float64) *Stream {
	spec := Spec{Rate: 100, Channels: 1, Window: window, Hop: hop, Epoch: &dataset.Epoch{Start: start, End: end}, Features: features.Raw}
	return must(NewStream(spec, dataset.Layout{Channels: 1}))
}

func TestEachMarkerGetsItsEpochOrAReason(t *testing.T) {
	s := epoched(80, 80, -0.1, 0.7)
	events := append(markers(0.05, 1.234, 1.5, 1.5, 9.9, 10.3, 12, 19.5), dataset.Event{Onset: 3, Text: dataset.OwnPrefix + "state"})
	got := firstSamples(s, stretch(0, 1000, events...), stretch(1050, 2000))
	if want := []float32{113, 140, 140, 1190}; !slices.Equal(got, want) {
		t.Errorf("windows start at %v, want %v", got, want)
	}
	if want := (Dropped{Edge: 2, Gap: 2}); s.Dropped() != want {
		t.Errorf("dropped %+v, want %+v", s.Dropped(), want)
	}
}

func TestLongEpochsInterleaveTheirWindows(t *testing.T) {
	got := firstSamples(epoched(100, 50, 0, 2.2), stretch(0, 1000, markers(1.8, 1.07)...))
	if want := []float32{107, 157, 180, 207, 230, 280}; !slices.Equal(got, want) {
		t.Errorf("windows start at %v, want %v", got, want)
	}
}

func TestALateMarkerGetsTheWindowThatATimelyOneWould(t *testing.T) {
	in := dataset.Layout{Rate: 250, Channels: 2}
	spec := Spec{Rate: 160, Epoch: &dataset.Epoch{Start: -0.2, End: 0.8}}.WithDefaults(in, 0)
	before, off := dataset.Chunk{Samples: noise(2 * 9000)}, dataset.Chunk{Index: 9000, Samples: noise(2 * 250), LeadOff: 1}
	s := must(NewStream(spec, in))
	late := play(s, before, off, dataset.Chunk{Events: markers(1, 37-MaxLateness)})
	if s.Dropped() != (Dropped{Late: 1}) {
		t.Errorf("dropped %+v", s.Dropped())
	}
	before.Events = markers(37 - MaxLateness)
	timely := play(must(NewStream(spec, in)), before, off)
	if len(timely) != 1 || timely[0].Marker != "cue" || timely[0].LeadOff != 0 || !reflect.DeepEqual(late, timely) {
		t.Errorf("%d late windows differ from %d timely ones", len(late), len(timely))
	}
}

func TestMarkersAllocateNothing(t *testing.T) {
	s, chunk := epoched(80, 80, 0, 0.8), stretch(0, 50, markers(0)...)
	n := testing.AllocsPerRun(1, func() {
		for range 2000 {
			_ = s.Write(chunk, discard)
			chunk.Index += 50
			chunk.Events[0].Onset += 0.5
		}
	})
	if n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func TestOnlyShortRareGapsAreBridged(t *testing.T) {
	spec := Spec{Rate: 250, Channels: 1, Window: 100, Hop: 100, Features: features.Raw}
	stream := func() *Stream { return must(NewStream(spec, dataset.Layout{Channels: 1})) }
	whole := play(stream(), stretch(0, 400))
	if got := play(stream(), stretch(0, 150), stretch(151, 199), stretch(201, 400)); !reflect.DeepEqual(got, whole) {
		t.Error("a ramp with three frames lost is not the whole ramp")
	}
	seam := stretch(151, 400)
	seam.Break = true
	for name, c := range map[string]struct {
		rest []dataset.Chunk
		want []float32
	}{
		"a long gap":    {[]dataset.Chunk{stretch(153, 400)}, []float32{0, 153, 253}},
		"a break":       {[]dataset.Chunk{seam}, []float32{0, 151, 251}},
		"frequent gaps": {[]dataset.Chunk{stretch(152, 153), stretch(155, 156), stretch(158, 159), stretch(161, 400)}, []float32{0, 161, 261}},
	} {
		if got := firstSamples(stream(), append([]dataset.Chunk{stretch(0, 150)}, c.rest...)...); !slices.Equal(got, c.want) {
			t.Errorf("%s: windows start at %v, want %v", name, got, c.want)
		}
	}
}

func TestPairsAreDerivedAndTheirElectrodesWatched(t *testing.T) {
	spec := plain(2, 1, 1)
	spec.Names = []string{"EEG Fpz-Cz", "Pz-Cz"}
	s := must(NewStream(spec, dataset.Layout{Channels: 4, Names: []string{"Cz", "O1", "Pz", "Fpz"}, Rails: []dataset.Rails{{High: 9}, 3: {}}}))
	w := play(s, dataset.Chunk{Samples: []float32{1, 100, 5, 10}, LeadOff: 0b11})[0]
	if !slices.Equal(w.Filtered, []float32{9, 4}) || !slices.Equal(w.Raw, []float32{9, 4, 10, 1, 5}) || w.LeadOff != 1<<3 || s.Rails(3).High != 9 {
		t.Errorf("got %+v", w)
	}
	if want := []Electrode{{"Fpz", []int{0}}, {"Cz", []int{0, 1}}, {"Pz", []int{1}}}; !reflect.DeepEqual(s.Electrodes(), want) {
		t.Errorf("electrodes %v", s.Electrodes())
	}
}

func TestOnlyATrialJustAfterAGapIsUnsettled(t *testing.T) {
	for onset, want := range map[float64]bool{10.6: true, 15: false} {
		windows := play(epoched(80, 80, 0, 0.8), stretch(0, 1000, markers(onset)...), stretch(1050, 2000))
		if w := windows[0]; !w.AfterGap || w.Unsettled != want {
			t.Errorf("at %v s: after a gap %v, unsettled %v", onset, w.AfterGap, w.Unsettled)
		}
	}
}
