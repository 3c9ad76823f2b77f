package features

import (
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// The windows have one segment, a mean, segments that are unevenly spaced, and quantiles.
func TestSlideGivesTheFeaturesOfExtract(t *testing.T) {
	for _, length := range []int{100, 200, 253, 600} {
		s := Shape{Rate: 100, Channels: 7, Window: length, Context: 1}
		long := Shape{Channels: s.Channels, Window: 4 * length * 3}
		signal, window := kernel.View(brownish(1, long), long.Window), make([]float32, s.Channels*length)
		for _, kind := range []Kind{Bands, Pooled} {
			sliding, plain, start := fitted(kind, s), fitted(kind, s), 0
			got := make([]float32, sliding.Width())
			for _, advance := range []int{0, 50, 50, 100, 51, 50, 25, 150, length, length + 50} {
				start += advance
				kernel.View(window, length).Copy(signal.Columns(start, start+length))
				if sliding.Slide(got, window, advance); !slices.Equal(got, features(plain, window)) {
					t.Errorf("%s of %d samples differ after an advance of %d", kind, length, advance)
				}
			}
		}
	}
}
