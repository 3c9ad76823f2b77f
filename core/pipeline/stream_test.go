package pipeline

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noise(n int) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(4000 + 20*random.NormFloat64())
	}
	return x
}

func counting(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(i)
	}
	return x
}

// play returns copies of the windows that the chunks give.
func play(s *Stream, chunks ...dataset.Chunk) (windows []Window) {
	keep := func(w *Window) error {
		kept := *w
		kept.Raw, kept.Filtered = slices.Clone(w.Raw), slices.Clone(w.Filtered)
		windows = append(windows, kept)
		return nil
	}
	for _, chunk := range chunks {
		_ = s.Write(chunk, keep)
	}
	_ = s.Flush(keep)
	return windows
}

func plain(channels, window, hop int) Spec {
	return Spec{Rate: 10, Channels: channels, Window: window, Hop: hop, Features: features.Raw}
}

func TestWindowsAndHops(t *testing.T) {
	for hop, want := range map[int][][]float32{
		2: {{0, 2, 4, 1, 3, 5}, {4, 6, 8, 5, 7, 9}, {8, 10, 12, 9, 11, 13}},
		3: {{0, 2, 4, 1, 3, 5}, {6, 8, 10, 7, 9, 11}},
		5: {{0, 2, 4, 1, 3, 5}, {10, 12, 14, 11, 13, 15}},
	} {
		got := play(must(NewStream(plain(2, 3, hop), dataset.Layout{Channels: 2})), dataset.Chunk{Index: 100, Samples: counting(16)})
		var wanted []Window
		for i, samples := range want {
			index := int64(100 + i*hop)
			wanted = append(wanted, Window{Index: index, Start: float64(index) / 10, End: float64(index+3) / 10, Advance: min(i, 1) * hop, Raw: samples, Filtered: samples})
		}
		if !reflect.DeepEqual(got, wanted) {
			t.Errorf("hop %d: got %v, want %v", hop, got, wanted)
		}
	}
}

func TestChunkingNeverMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		in := dataset.Layout{Rate: []float64{160, 173.61, 500, 156}[random.IntN(4)], Channels: 2 + random.IntN(9)}
		spec := Spec{Rate: 160, Window: 16 + random.IntN(90), Hop: 1 + random.IntN(150), Reference: AverageReference}.WithDefaults(in, 0)
		whole := []dataset.Chunk{{Samples: noise(900 * in.Channels)}, {Index: 900, Samples: noise(30 * in.Channels), LeadOff: 2},
			{Index: 930, Samples: noise(300 * in.Channels)}, {Index: 2000, Samples: noise(700 * in.Channels)}}
		whole[0].Samples[random.IntN(900*in.Channels)] = float32(math.NaN())
		var pieces []dataset.Chunk
		for _, chunk := range whole {
			for len(chunk.Samples) > 0 {
				frames := min(random.IntN(40), len(chunk.Samples)/in.Channels)
				pieces = append(pieces, dataset.Chunk{Index: chunk.Index, Samples: chunk.Samples[:frames*in.Channels], LeadOff: chunk.LeadOff})
				chunk.Index, chunk.Samples = chunk.Index+int64(frames), chunk.Samples[frames*in.Channels:]
			}
		}
		s := must(NewStream(spec, in))
		want := play(s, whole...)
		s.Reset()
		if got := play(s, pieces...); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v from %g Hz: %d windows in pieces differ from %d whole", spec, in.Rate, len(got), len(want))
		}
	}
}

func TestAGapStartsEverythingAfresh(t *testing.T) {
	for _, rate := range []float64{160, 250} {
		in := dataset.Layout{Rate: rate, Channels: 1}
		spec := Spec{Rate: 160}.WithDefaults(in, 0)
		before, after := dataset.Chunk{Samples: counting(1000)}, dataset.Chunk{Index: 1003, Samples: noise(1000)}
		second := play(must(NewStream(spec, in)), after)
		second[0].AfterGap, second[0].Unsettled = true, true
		want := append(play(must(NewStream(spec, in)), before), second...)
		if got := play(must(NewStream(spec, in)), before, after); !reflect.DeepEqual(got, want) {
			t.Errorf("%g Hz: a jump in the index is not a fresh start", rate)
		}
		for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e30} {
			s := must(NewStream(spec, in))
			got := play(s, dataset.Chunk{Samples: slices.Concat(before.Samples, slices.Repeat([]float32{float32(bad)}, 3), after.Samples)})
			if !reflect.DeepEqual(got, want) || s.Invalid() != 3 {
				t.Errorf("%g Hz: %g is not a gap", rate, bad)
			}
		}
	}
}

func TestResampledWindowsKeepTheirTime(t *testing.T) {
	spec := Spec{Rate: 160, Channels: 1, Window: 160, Hop: 160, Features: features.Raw}
	windows := play(must(NewStream(spec, dataset.Layout{Rate: 250, Channels: 1})), dataset.Chunk{Index: 500, Samples: counting(750)})
	if len(windows) != 3 {
		t.Fatalf("3 s gave %d windows", len(windows))
	}
	if w := windows[1]; w.Index != 750 || w.Start != 3 || w.End != 4 || math.Abs(float64(w.Raw[0])-250) > 0.01 {
		t.Errorf("index %d, %g to %g s, first sample %g", w.Index, w.Start, w.End, w.Raw[0])
	}
}

func TestChannelsAreReorderedAndReferenced(t *testing.T) {
	nan := float32(math.NaN())
	in := dataset.Layout{Channels: 4, Names: []string{"EEG Cz-Ref", "o2", "unused", "O1.."}, Rails: []dataset.Rails{3: {High: 9}}}
	for reference, want := range map[string][]float32{"": {7, 3}, "None": {7, 3}, "average": {2, -2}, "O2": {4, 0}, "cz": {6, 2}} {
		spec := plain(2, 1, 1)
		spec.Names, spec.Reference = []string{"O1", "O2"}, reference
		s := must(NewStream(spec, in))
		got := play(s, dataset.Chunk{Samples: []float32{1, 3, nan, 7}, LeadOff: 0b1100}, dataset.Chunk{Index: 1, Samples: make([]float32, 4)})
		if w := got[0]; !slices.Equal(w.Filtered, want) || !slices.Equal(w.Raw[:2], []float32{7, 3}) || w.LeadOff != 1 || got[1].LeadOff != 0 {
			t.Errorf("reference %q: got %+v", reference, got)
		}
		if s.Rails(0).High != 9 {
			t.Errorf("O1 has rails %v", s.Rails(0))
		}
	}
}

func TestWriteStopsAtAnError(t *testing.T) {
	stop, calls := errors.New("stop"), 0
	s := must(NewStream(plain(1, 2, 2), dataset.Layout{Channels: 1}))
	err := s.Write(dataset.Chunk{Samples: counting(10)}, func(*Window) error { calls++; return stop })
	if !errors.Is(err, stop) || calls != 1 {
		t.Errorf("%v after %d calls", err, calls)
	}
}

func discard(*Window) error { return nil }

func TestStreamsAllocateNothing(t *testing.T) {
	in := dataset.Layout{Rate: 250, Channels: 5}
	s, chunk := must(NewStream(Spec{Rate: 160, Reference: "2"}.WithDefaults(in, 0), in)), dataset.Chunk{Samples: noise(5000), LeadOff: 1}
	if n := testing.AllocsPerRun(3, func() { _ = s.Write(chunk, discard); _ = s.Write(chunk, discard); s.Reset() }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkStream(b *testing.B) {
	for _, rate := range []float64{250, 256} {
		for _, channels := range []int{1, 3, 8, 19, 64} {
			b.Run(fmt.Sprintf("from=%g/channels=%d", rate, channels), func(b *testing.B) {
				in := dataset.Layout{Rate: rate, Channels: channels}
				s, chunk := must(NewStream(Spec{Rate: 250}.WithDefaults(in, 0), in)), dataset.Chunk{Samples: noise(1000 * channels)}
				for ; b.Loop(); chunk.Index += 1000 {
					_ = s.Write(chunk, discard)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(chunk.Index)/float64(channels), "ns/sample")
			})
		}
	}
}
