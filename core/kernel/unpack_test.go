package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestUnpack(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, width := range []int{2, 3} {
			for _, channels := range []int{1, 2, 3, 4, 5, 8, 23, 130} {
				for _, frames := range awkward {
					checkUnpack(t, width, channels, frames)
				}
			}
		}
	})
}

func checkUnpack(t *testing.T, width, channels, frames int) {
	random := rand.New(rand.NewPCG(uint64(channels), uint64(frames)))
	s, data := Signals{Width: width}, []byte{0}
	want := make([]int32, channels*frames)
	for c := range channels {
		s.Starts = append(s.Starts, len(data))
		var count int32
		for i := range frames {
			count = int32(random.Uint32()) >> (32 - 8*width)
			want[i*channels+c] = count
			data = append(data, []byte{byte(count), byte(count >> 8), byte(count >> 16)}[:width]...)
		}
		// The last value cancels to zero, unless the multiply and add are fused.
		step := random.NormFloat64()
		s.Steps, s.Zeros = append(s.Steps, step), append(s.Zeros, -float64(count)*step)
	}
	values, counts := fenced(t, make([]float32, len(want))), make([]int32, len(want))
	Unpack(values, counts, append(data, make([]byte, UnpackSlack)...), &s)
	for i, count := range want {
		if value := float32(float64(float64(count)*s.Steps[i%channels]) + s.Zeros[i%channels]); counts[i] != count || values[i] != value {
			t.Fatalf("%d frames of %d × %d bytes: sample %d is %d (%g), want %d (%g)", frames, channels, width, i, counts[i], values[i], count, value)
		}
	}
}
