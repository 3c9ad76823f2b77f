package ads1299

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/clock"
)

// A Reference says what each electrode is measured against.
type Reference string

// The references.
const (
	// SRB1 has the electrodes on the P pins and the reference on SRB1, as on the PiEEG.
	SRB1 Reference = "srb1"
	// SRB2 has the electrodes on the N pins and the reference on SRB2, as on the
	// Cyton. A sample is then the reference minus the electrode.
	SRB2 Reference = "srb2"
	// Differential has a pair of electrodes on each channel.
	Differential Reference = "differential"
)

// A Bias says what the bias electrode does.
type Bias string

// The kinds of bias.
const (
	// BiasFixed holds the wearer at mid-supply.
	BiasFixed Bias = "fixed"
	// BiasDriven also feeds back the electrodes' inverted mean, which cancels hum.
	BiasDriven Bias = "driven"
	// BiasOff leaves the bias amplifier off.
	BiasOff Bias = "off"
)

// An Input says what the channels measure.
type Input uint8

// The inputs. All but the first are for checking a set-up.
const (
	Electrodes Input = iota
	// Shorted shows the chip's own noise.
	Shorted
	// TestSignal is a square wave of TestSignalMicrovolts from peak to peak, at 1.95 Hz.
	TestSignal
	// Impedance is Electrodes with a 6 nA current alternating through each, for Ohms.
	Impedance
)

// Options configure the chips. All may be left out.
type Options struct {
	// Name names the source; "ads1299" by default.
	Name string
	// Rate is 250 (the default), 500, 1000, 2000 or 4000 frames a second.
	Rate int
	// Gain is 1 (the default), 2, 4, 6, 8, 12 or 24.
	Gain int
	// Names names the first inputs, and turns off the rest. By default all are
	// on, as Ch1, Ch2 and so on.
	Names []string
	// Reference is SRB1 by default, and Bias is BiasFixed.
	Reference Reference
	Bias      Bias
	// LeadOff passes 6 nA through each electrode to sense when it comes off.
	LeadOff bool
	Input   Input
	// Shield sets what is known to be right on a PiEEG and may be wrong elsewhere:
	// GPIO4 is driven high, which lights the LEDs, and every chip holds a fixed bias.
	Shield bool
	// Hz is the SPI clock of frames; 2 MHz by default, and 4 MHz at most. Commands
	// and registers go at 500 kHz at most.
	Hz int
	// Latency is the longest time that a block spans; 20 ms by default.
	Latency time.Duration
	// Clock is the system's by default.
	Clock clock.Clock
}

// Listed in the order of their register codes.
var (
	gains = []int{1, 2, 4, 6, 8, 12, 24}
	rates = []int{16000, 8000, 4000, 2000, 1000, 500, 250}
)

const (
	highestRate = 4000
	// The chip needs 1.96 µs to decode a byte, and spidev cannot always pause between bytes.
	fastestClock = 4_000_000
)

func (o Options) withDefaults() Options {
	o.Name = cmp.Or(o.Name, "ads1299")
	o.Rate = cmp.Or(o.Rate, 250)
	o.Gain = cmp.Or(o.Gain, 1)
	o.Reference = cmp.Or(o.Reference, SRB1)
	o.Bias = cmp.Or(o.Bias, BiasFixed)
	o.Hz = cmp.Or(o.Hz, 2_000_000)
	o.Clock = clock.OrSystem(o.Clock)
	return o
}

// Validate checks the options for a number of chips, without touching any.
func (o Options) Validate(chips int) error {
	o = o.withDefaults()
	switch {
	case chips < 1 || chips > maxChips:
		return fmt.Errorf("%d ADS1299 chips: 1 to %d can be read together", chips, maxChips)
	case !slices.Contains(rates, o.Rate):
		return fmt.Errorf("the ADS1299 has no rate of %d: use 250, 500, 1000, 2000 or 4000", o.Rate)
	case o.Rate > highestRate:
		return fmt.Errorf("a program cannot be woken %d times a second: lower the rate to %d", o.Rate, highestRate)
	case !slices.Contains(gains, o.Gain):
		return fmt.Errorf("the ADS1299 has no gain of %d: use 1, 2, 4, 6, 8, 12 or 24", o.Gain)
	case o.Reference != SRB1 && o.Reference != SRB2 && o.Reference != Differential:
		return fmt.Errorf("unknown reference %q: use srb1, srb2 or differential", o.Reference)
	case o.Bias != BiasFixed && o.Bias != BiasDriven && o.Bias != BiasOff:
		return fmt.Errorf("unknown bias %q: use fixed, driven or off", o.Bias)
	case o.Input > Impedance:
		return fmt.Errorf("unknown input %d", o.Input)
	case o.Hz < 0 || o.Hz > fastestClock:
		return fmt.Errorf("an SPI clock of %d Hz is out of range: the ADS1299 decodes commands at up to %d", o.Hz, fastestClock)
	}
	// Half of each period is left for the kernel to wake us.
	if needed := 2 * o.Rate * chips * 8 * (1 + frameBytes); needed > o.Hz {
		return fmt.Errorf("%d samples a second from %d inputs need an SPI clock of %d Hz, not %d: lower the rate",
			o.Rate, chips*maxInputs, needed, o.Hz)
	}
	return nil
}
