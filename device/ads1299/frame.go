package ads1299

import (
	"encoding/binary"

	"github.com/spindle-eeg/spindle/device"
)

const (
	maxInputs = 8
	// A block's LeadOff has 64 bits.
	maxChips = 8
	// An 8-channel frame is a status word and then the samples.
	frameBytes = 3 + 3*maxInputs

	fullScaleCount      = 1<<23 - 1
	referenceMicrovolts = 4.5e6
)

// Scale returns the conversion from counts to microvolts at a gain. It is the
// datasheet's to 0.12 parts in a million, with limits that a BDF header can
// state exactly. The PiEEG maker's software gives half as many microvolts.
func Scale(gain int) device.Scale {
	limit := referenceMicrovolts / float64(gain)
	return device.Scale{MinCount: -fullScaleCount, MaxCount: fullScaleCount, Min: -limit, Max: limit}
}

// Counts fills dst from big-endian 24-bit samples, held within the limits of Scale.
func Counts(dst []int32, samples []byte) {
	for c := range dst {
		s := (*[3]byte)(samples[3*c:])
		dst[c] = max(int32(int8(s[0]))<<16|int32(binary.BigEndian.Uint16(s[1:])), -fullScaleCount)
	}
}

// decode fills dst from a frame, and returns its lead-off bits. A frame has no
// checksum, so its first four bits are the only test of it.
func decode(dst []int32, frame []byte) (offP, offN byte, ok bool) {
	Counts(dst, frame[3:])
	return frame[0]<<4 | frame[1]>>4, frame[1]<<4 | frame[2]>>4, frame[0]&0xF0 == 0xC0
}
