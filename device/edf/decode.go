package edf

import (
	"encoding/binary"

	"github.com/spindle-eeg/spindle/device"
)

// decodeFrames turns signals that are stored one after another, channel c's
// from data[starts[c]], into frames.
func decodeFrames(samples []float32, counts []int32, data []byte, starts []int, lines []device.Line, format Format) {
	channels := len(starts)
	for ; len(samples) > 0; samples, counts, data = samples[channels:], counts[channels:], data[format:] {
		if format == EDF {
			decodeFrame16(samples, counts, data, starts, lines)
		} else {
			decodeFrame24(samples, counts, data, starts, lines)
		}
	}
}

func decodeFrame16(samples []float32, counts []int32, data []byte, starts []int, lines []device.Line) {
	samples, counts, lines = samples[:len(starts)], counts[:len(starts)], lines[:len(starts)]
	for c, at := range starts {
		count := int32(int16(binary.LittleEndian.Uint16(data[at : at+2])))
		counts[c], samples[c] = count, lines[c].Microvolts(count)
	}
}

func decodeFrame24(samples []float32, counts []int32, data []byte, starts []int, lines []device.Line) {
	samples, counts, lines = samples[:len(starts)], counts[:len(starts)], lines[:len(starts)]
	for c, at := range starts {
		count := int32(binary.LittleEndian.Uint32(data[at:at+4])<<8) >> 8
		counts[c], samples[c] = count, lines[c].Microvolts(count)
	}
}
