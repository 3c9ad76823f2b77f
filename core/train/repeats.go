package train

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
)

// A digest stands for some values. Unequal ones almost never share it.
type digest uint64

const golden = 0x9e3779b97f4a7c15

func digestOf(values []float32) digest {
	var d uint64
	for _, v := range values {
		d = bits.RotateLeft64((d^uint64(math.Float32bits(v))+1)*golden, 29)
	}
	return digest(d)
}

// fraction is spread evenly from 0 up to 1.
func (d digest) fraction() float64 { return float64(d*golden>>11) / (1 << 53) }

// A soundWindow is labelled and fit to train on.
type soundWindow struct {
	eval.Item
	value   float32
	samples digest
}

// withoutRepeats passes on the recordings' windows, less those that repeat an earlier
// one in samples and class: a copy would be tested on what its original taught.
func withoutRepeats(recordings [][]soundWindow, keep func(soundWindow)) (repeats int) {
	type content struct {
		samples digest
		class   int
	}
	known := map[content]bool{}
	for _, windows := range recordings {
		generated := isPeriodic(windows)
		for _, w := range windows {
			if c := (content{w.samples, w.Class}); known[c] && !generated {
				repeats++
			} else {
				known[c] = true
				keep(w)
			}
		}
	}
	return repeats
}

// isPeriodic tells a generator's test signal, whose windows repeat by nature, from a copy.
func isPeriodic(windows []soundWindow) bool {
	const turns = 4
	distinct := map[digest]bool{}
	for _, w := range windows {
		distinct[w.samples] = true
	}
	return len(distinct)*turns <= len(windows)
}

// tieRepeats puts each row of a table that is a copy in its original's unit, and
// counts them. They are not dropped, since their number may be meant as a weight.
func tieRepeats(items []eval.Item, v *view) (repeats int) {
	originals := make(map[digest]int, len(items))
	for i := range items {
		d := digestOf(v.row(i))
		if original, known := originals[d]; !known {
			originals[d] = i
		} else if isDistinctive(v.row(i)) {
			items[i].Group, items[i].Recording = items[original].Group, items[original].Recording
			repeats++
		}
	}
	return repeats
}

// isDistinctive reports whether a row is too rich to come twice by chance, as one
// of a few counts or categories does.
func isDistinctive(row []float32) bool {
	const manyValues, manyFractions = 8, 3
	values := slices.Compact(slices.Sorted(slices.Values(row)))
	return len(values) >= manyValues ||
		len(slices.DeleteFunc(values, func(v float32) bool { return float64(v) == math.Trunc(float64(v)) })) >= manyFractions
}
