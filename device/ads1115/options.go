package ads1115

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device"
)

// The addresses that a chip can have, by the wiring of its ADDR pin.
const (
	FirstAddress = 0x48
	LastAddress  = 0x4B
)

// Options configure the chip. All may be left out.
type Options struct {
	// Input is A0 (the default) to A3 against ground, or A0-A1, A0-A3, A1-A3 or A2-A3.
	Input string
	// Channel names the channel; after its input by default.
	Channel string
	// Range is the full scale in volts: 6.144, 4.096 (the default), 2.048, 1.024, 0.512 or 0.256.
	Range float64
	// Rate is nominally 128, 250 (the default), 475 or 860 frames a second.
	Rate int
	// Gain is that of the amplifier in front. Without it, samples are microvolts
	// at the chip's pin, and the source's name says "uncalibrated".
	Gain int
}

// Listed in the order of their register codes.
var (
	inputs = []string{"A0-A1", "A0-A3", "A1-A3", "A2-A3", "A0", "A1", "A2", "A3"}
	ranges = []float64{6.144, 4.096, 2.048, 1.024, 0.512, 0.256}
	rates  = []int{8, 16, 32, 64, 128, 250, 475, 860}
)

const (
	// The lower rates are of no use for EEG.
	lowestRate  = 128
	highestGain = 100000
)

func (o Options) withDefaults() Options {
	o.Input = strings.ToUpper(cmp.Or(o.Input, "A0"))
	o.Range, o.Rate = cmp.Or(o.Range, 4.096), cmp.Or(o.Rate, 250)
	return o
}

// Validate checks the options without touching a chip.
func (o Options) Validate() error {
	switch o = o.withDefaults(); {
	case !slices.Contains(inputs, o.Input):
		return fmt.Errorf("the ADS1115 has no input %q: use one of %s", o.Input, strings.Join(inputs, ", "))
	case !slices.Contains(ranges, o.Range):
		return fmt.Errorf("the ADS1115 has no range of %v V: use 6.144, 4.096, 2.048, 1.024, 0.512 or 0.256", o.Range)
	case !slices.Contains(rates, o.Rate) || o.Rate < lowestRate:
		return fmt.Errorf("the ADS1115 cannot record EEG at a rate of %d: use 128, 250, 475 or 860", o.Rate)
	case o.Gain < 0 || o.Gain > highestGain:
		return fmt.Errorf("an amplifier's gain must be from 1 to %d, not %d", highestGain, o.Gain)
	}
	return nil
}

// config selects continuous mode, and a falling edge after each conversion.
func (o Options) config() uint16 {
	return uint16(slices.Index(inputs, o.Input)<<12 | slices.Index(ranges, o.Range)<<9 | slices.Index(rates, o.Rate)<<5)
}

// scale has limits of at most seven characters and a sign, which a BDF header states exactly.
func (o Options) scale() device.Scale {
	limit := o.Range * 1e6 * fullScaleCount / (fullScaleCount + 1) / float64(max(o.Gain, 1))
	unit := math.Pow10(max(0, 5-int(math.Log10(limit))))
	limit = math.Round(limit*unit) / unit
	return device.Scale{MinCount: -fullScaleCount, MaxCount: fullScaleCount, Min: -limit, Max: limit}
}
