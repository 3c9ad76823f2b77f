package quant

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// This file is the contract in code. A conversion to float32 around a product
// forbids the compiler to fuse it with the addition that follows.

const (
	// tinyTop keeps a row's scale, and its reciprocal, normal numbers.
	tinyTop = 0x1p-100
	// Adding rounder to a small float rounds it to an integer, ties to even, and
	// leaves that integer in the low bits.
	rounder = 3 << 22
)

func round(x float32) int8 { return int8(math.Float32bits(x + rounder)) }

// largestMagnitude compares bits, so that a NaN is larger than any number.
func largestMagnitude(x []float32) float32 {
	var top uint32
	for _, v := range x {
		top = max(top, math.Float32bits(v)&math.MaxInt32)
	}
	return math.Float32frombits(top)
}

func isFinite(magnitude float32) bool { return magnitude <= math.MaxFloat32 }

// rowScales returns what takes a row with the given largest magnitude to int8,
// and what takes it back.
func rowScales(top float32) (up, down float32) {
	if !isFinite(top) {
		return 0, float32(math.NaN())
	}
	top = max(top, tinyTop)
	return limit / top, top / limit
}

// A term is an input that did not round to zero, as half do after a ReLU.
// It holds the input's index above a byte that is its value.
type term uint32

func denseScalar(r *Runner, dst, x []float32) {
	up, down := rowScales(largestMagnitude(x))
	terms, count, total := r.terms, 0, 0
	for k, v := range x {
		q := int32(round(float32(v * up)))
		terms[count] = term(k)<<8 | term(uint8(q))
		count, total = count+int(uint32(q|-q)>>31), total+int(q)
	}
	terms[count] = 0
	p, words, pairs := r.layer, view[uint](r.layer.weights), view[[2]term](terms[:count+1])
	for j := 0; j < len(dst); j, words = j+wordBytes, words[len(x):] {
		var sums [wordBytes]int32
		s0, s1, s2, s3 := sumWords(&words[0], pairs, uint(-128*total)*ones, 0xff*ones)
		for n := 0; n < wordBytes; n += 4 {
			sums[n], sums[n+1], sums[n+2], sums[n+3] = sumAt(s0, n), sumAt(s1, n), sumAt(s2, n), sumAt(s3, n)
		}
		for n, sum := range sums[:min(wordBytes, len(dst)-j)] {
			y := float32(float32(sum)*(down*p.scales[j+n])) + p.bias[j+n]
			dst[j+n] = max(y, float32(y*r.activation.alpha)) + 0
		}
	}
}

const (
	wordBytes = bits.UintSize / 8
	// ones has a 1 in each 32 bits of a word.
	ones = math.MaxUint / math.MaxUint32
)

// sumWords sums the terms for the outputs whose weights are the bytes of each word.
// A weight is stored with 128 added, which start makes up for. Masked, it then has
// 32 bits to itself, and on a 64-bit machine one multiplication serves two outputs.
// With only one term to a turn, the compiler would put the additions off and spill.
//
//go:noinline
func sumWords(words *uint, terms [][2]term, start, mask uint) (s0, s1, s2, s3 uint) {
	s0, s1, s2, s3 = start, start, start, start
	for i := len(terms) - 1; i >= 0; i-- {
		s0, s1, s2, s3 = terms[i][0].add(s0, s1, s2, s3, words, mask)
		s0, s1, s2, s3 = terms[i][1].add(s0, s1, s2, s3, words, mask)
	}
	return s0, s1, s2, s3
}

func (t term) add(s0, s1, s2, s3 uint, words *uint, mask uint) (_, _, _, _ uint) {
	w, q := *(*uint)(unsafe.Add(unsafe.Pointer(words), uint(t>>8)*wordBytes)), uint(int8(t))
	return s0 + w&mask*q, s1 + w>>8&mask*q, s2 + w>>16&mask*q, s3 + w>>24&mask*q
}

// sumAt returns the sum that starts at a word's byte 0 or 4. A negative lower sum
// has borrowed from the upper one, which the rounding repays.
func sumAt(word uint, at int) int32 {
	if at == 0 {
		return int32(word)
	}
	return int32((uint64(word) + 1<<31) >> 32)
}

// lowestByte is where a word's least significant byte lies in memory.
var lowestByte = int(binary.NativeEndian.Uint16([]byte{0, wordBytes - 1}) & 0xff)

// placeScalar is where denseScalar wants the weight of an output and an input.
func placeScalar(j, k, in int) int { return (j/wordBytes*in+k)*wordBytes + (j%wordBytes ^ lowestByte) }
