package timeline

import (
	"bytes"
	"math"
	"testing"
)

// FuzzTimeline takes each pair of bytes as the steps of a counter and a clock.
func FuzzTimeline(f *testing.F) {
	f.Add(bytes.Repeat([]byte{1, 4}, 40), uint8(16), false)
	f.Add(bytes.Repeat([]byte{0, 0, 1, 9, 0, 0, 1, 7, 0xfd, 0xf0}, 20), uint8(0), true)
	f.Fuzz(func(t *testing.T, steps []byte, turn uint8, wallClock bool) {
		var counts, times []float64
		count, time := 0, 0.0
		for ; len(steps) > 1; steps = steps[2:] {
			if count += int(int8(steps[0])); turn > 0 {
				count %= int(turn)
			}
			time += math.Pow(float64(int8(steps[1])), 7) / 4e6
			counts, times = append(counts, float64(count)), append(times, time)
		}
		line := Fit(times, counts, wallClock, false)
		for row := range times {
			line.Add(counts[row], times[row])
		}
		for _, jump := range line.Finish() {
			if jump.Row < 1 || jump.Row >= int64(len(times)) || jump.Lost < 0 || jump.Lost > longestGap || jump.Cause == "" {
				t.Errorf("got %+v among %d rows", jump, len(times))
			}
		}
	})
}
