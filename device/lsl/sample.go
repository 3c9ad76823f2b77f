package lsl

import (
	"encoding/binary"
	"math"
	"strconv"
)

// A format is the type of a stream's values.
type format string

const (
	float32Format format = "float32"
	stringFormat  format = "string"
)

// size is 0 for all that is not a number.
func (f format) size() int {
	switch f {
	case "int8":
		return 1
	case "int16":
		return 2
	case "int32", float32Format:
		return 4
	case "int64", "double64":
		return 8
	}
	return 0
}

// decode fills dst with the numbers that begin data.
func (f format) decode(dst []float64, data []byte, order binary.ByteOrder) {
	for i := range dst {
		switch f {
		case float32Format:
			dst[i] = float64(math.Float32frombits(order.Uint32(data[4*i:])))
		case "double64":
			dst[i] = math.Float64frombits(order.Uint64(data[8*i:]))
		case "int8":
			dst[i] = float64(int8(data[i]))
		case "int16":
			dst[i] = float64(int16(order.Uint16(data[2*i:])))
		case "int32":
			dst[i] = float64(int32(order.Uint32(data[4*i:])))
		case "int64":
			dst[i] = float64(int64(order.Uint64(data[8*i:])))
		}
	}
}

// A sample begins with a tag, which says whether a timestamp follows.
const (
	deducedTag = 1
	stampedTag = 2
	stampSize  = 1 + 8
)

// A feed opens with two known samples, by which the inlet checks the encoding.
const patternStamp = 123456.789

var patternOffsets = [2]int{4, 2}

func (f format) patternValue(channel, offset int) float64 {
	v := int64(channel + offset)
	switch f {
	case "double64":
		v += 1<<24 + 1
	case "int8":
		v = (v + 1) % math.MaxInt8
	case "int16":
		v = (v + 1<<8 + 1) % math.MaxInt16
	case "int32":
		v += 1<<16 + 1
	case "int64":
		v += 1<<31 + 1
	case stringFormat:
		v = int64(channel) + 10
	}
	if channel%2 == 1 {
		v = -v
	}
	return float64(v)
}

// appendPattern writes the opening samples of a float32 or string feed.
func appendPattern(dst []byte, f format, channels int) []byte {
	for _, offset := range patternOffsets {
		dst = appendStamp(dst, patternStamp)
		for c := range channels {
			if v := f.patternValue(c, offset); f == stringFormat {
				dst = appendText(dst, []byte(strconv.Itoa(int(v))))
			} else {
				dst = appendFloat32(dst, float32(v))
			}
		}
	}
	return dst
}

func appendStamp(dst []byte, stamp float64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, stampedTag), math.Float64bits(stamp))
}

func appendFloat32(dst []byte, v float32) []byte {
	return binary.LittleEndian.AppendUint32(dst, math.Float32bits(v))
}

// appendText writes the width of the length, the length and the bytes.
func appendText(dst, text []byte) []byte {
	if len(text) <= math.MaxUint8 {
		dst = append(dst, 1, byte(len(text)))
	} else {
		dst = binary.LittleEndian.AppendUint32(append(dst, 4), uint32(len(text)))
	}
	return append(dst, text...)
}
