package ads1299

import "slices"

// Commands.
const (
	cmdWakeUp = 0x02
	cmdReset  = 0x06
	cmdStart  = 0x08
	cmdStop   = 0x0A
	cmdSDATAC = 0x11
	cmdRDATA  = 0x12
	cmdRREG   = 0x20
	cmdWREG   = 0x40
)

// Register addresses.
const (
	regID        = 0x00
	regConfig1   = 0x01
	regConfig2   = 0x02
	regConfig3   = 0x03
	regLeadOff   = 0x04
	regChannel1  = 0x05
	regBiasP     = 0x0D
	regBiasN     = 0x0E
	regLeadOffP  = 0x0F
	regLeadOffN  = 0x10
	regLeadFlip  = 0x11
	regGPIO      = 0x14
	regMisc1     = 0x15
	regConfig4   = 0x17
	numRegisters = 0x18
)

// Register values. The bits that the datasheet calls PD_REFBUF, PD_BIAS and
// PD_LOFF_COMP turn their blocks on when set, while a channel's PD turns it off.
const (
	config1Base       = 0x90
	config2Base       = 0xC0
	config2TestSignal = 0x11
	config3Reference  = 0xE0
	config3Bias       = 0x0C
	config3BiasStatus = 0x01
	leadOffAC         = 0x02 // 6 nA at 31.25 Hz; the 0 that it replaces is 6 nA DC
	channelShorted    = 0x01
	channelTestSignal = 0x05
	channelSRB2       = 0x08
	channelOff        = 0x81
	gpioInputs        = 0x0F
	gpioLEDs          = 0x80
	misc1SRB1         = 0x20
	config4LeadOff    = 0x02
)

type registers [numRegisters]byte

// settings returns the registers of a chip that uses the first of its inputs.
func (o Options) settings(used, inputs int, firstChip bool) registers {
	r := registers{
		regConfig1: config1Base | byte(slices.Index(rates, o.Rate)),
		regConfig2: config2Base,
		regConfig3: config3Reference,
		regGPIO:    gpioInputs,
	}
	if o.Shield {
		r[regGPIO] = gpioLEDs
	}
	channel := byte(slices.Index(gains, o.Gain)) << 4
	// The pins that have an electrode of their own.
	onP, onN := byte(1<<used-1), byte(1<<used-1)
	switch o.Reference {
	case SRB1:
		r[regMisc1], onN = misc1SRB1, 0
	case SRB2:
		// The reference electrode is kept off the chip's own signals.
		onP = 0
		if o.Input != Shorted && o.Input != TestSignal {
			channel |= channelSRB2
		}
	}
	// Two bias amplifiers on one electrode would fight (datasheet, 9.3.2.4.5).
	if o.Bias != BiasOff && firstChip || o.Bias == BiasFixed && o.Shield {
		r[regConfig3] |= config3Bias
	}
	if o.Bias == BiasDriven {
		// The common mode is the mean of both sides, the reference included (10.1.2.2).
		r[regBiasP], r[regBiasN] = onP|onN, onP|onN
	}
	switch {
	case o.Input == Shorted:
		channel |= channelShorted
	case o.Input == TestSignal:
		channel |= channelTestSignal
		r[regConfig2] |= config2TestSignal
	case o.Input == Impedance:
		r[regLeadOff], r[regLeadOffP], r[regLeadOffN] = leadOffAC, onP, onN
	case o.LeadOff:
		// The datasheet's example writes 0x13 to LOFF, against its own table.
		r[regConfig4], r[regLeadOffP], r[regLeadOffN] = config4LeadOff, onP, onN
	}
	for c := range inputs {
		r[regChannel1+c] = channel
		if c >= used {
			r[regChannel1+c] = channelOff
		}
	}
	return r
}

// differs returns the first register that does not hold what was written to it,
// leaving out the bits that the chip sets by itself. What was read begins at first.
func (r *registers) differs(first int, read []byte) (address int, found bool) {
	for address := max(first, regConfig1); address < first+len(read); address++ {
		var ignored byte
		switch {
		case address == regConfig3:
			ignored = config3BiasStatus
		case address == regGPIO:
			ignored = ^byte(gpioInputs)
		case address > regLeadFlip && address < regGPIO:
			continue
		}
		if (r[address]^read[address-first])&^ignored != 0 {
			return address, true
		}
	}
	return 0, false
}

// inputsOf returns the number of inputs of the chip with this identity, or 0 if
// it is no ADS1299. The top three bits are a revision, which may change.
func inputsOf(id byte) int {
	if id&0x1C != 0x1C {
		return 0
	}
	return [...]int{4, 6, 8, 0}[id&0x03]
}
