package cell

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-12.5", "1.6077116809508345E9", "9999999999999999999e-30", ".5e+3", "1e", "--1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parsePlain([]byte(text), '.')
		want, err := strconv.ParseFloat(strings.TrimLeft(text, " "), 64)
		if ok && (err != nil || math.Abs(got-want) > 5e-16*math.Abs(want)) {
			t.Errorf("%q gives %v, and strconv %v, %v", text, got, want, err)
		}
	})
}
