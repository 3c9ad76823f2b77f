package libsvm

import (
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/core/features"
)

// ExportRange returns a scaler as a file for svm-scale -r. It returns nil if the
// scaler does more than svm-scale can express, such as a soft limit.
func ExportRange(t *features.Transform) []byte {
	if t.Limit > 0 || len(t.Fill) > 0 || len(t.Projection) > 0 {
		return nil
	}
	text := []byte("x\n-1 1\n")
	for k, scale := range t.Scale {
		// To svm-scale, a range of no length means a feature that becomes 0.
		mean, half := float64(t.Mean[k]), 0.0
		if scale != 0 {
			half = 1 / float64(scale)
		}
		text = fmt.Appendf(text, "%d %v %v\n", k+1, mean-half, mean+half)
	}
	return text
}

// A Range is the scaling that svm-scale -s saved.
type Range struct {
	*features.Transform
	// A target is TargetScale times its scaled value, plus TargetOffset. Both are 0
	// unless it was scaled.
	TargetScale, TargetOffset float64
}

// ReadRange reads what svm-scale -s saved, as a scaler of at least so many
// features. Those that the file leaves out become 0, as in svm-scale.
func ReadRange(text io.Reader, inputs int) (*Range, error) {
	r, t := newLineReader(text), &Range{Transform: &features.Transform{}}
	fields := r.next()
	if len(fields) == 1 && fields[0] == "y" { // Two lines scale a regression's targets.
		if to, from := r.next(), r.next(); len(to) == 2 && len(from) == 2 {
			t.TargetScale = (r.number(from[1]) - r.number(from[0])) / (r.number(to[1]) - r.number(to[0]))
			t.TargetOffset = r.number(from[0]) - t.TargetScale*r.number(to[0])
		} else {
			r.failLinef("y is followed by two lines of two bounds")
		}
		fields = r.next()
	}
	bounds := r.next()
	if len(fields) != 1 || fields[0] != "x" || len(bounds) != 2 {
		r.failf("it is not a range file of svm-scale, which begins with x and two bounds")
		return nil, r.err
	}
	lower, upper := r.number(bounds[0]), r.number(bounds[1])
	if lower >= upper {
		r.failLinef("the lower bound is not under the upper")
	}
	widen := func(width int) {
		zeros := make([]float32, max(0, width-len(t.Mean)))
		t.Mean, t.Scale = append(t.Mean, zeros...), append(t.Scale, zeros...)
	}
	for fields = r.next(); fields != nil; fields = r.next() {
		if len(fields) != 3 {
			r.failLinef("a line holds a feature's index, least and most")
			break
		}
		index := r.integer("the next feature's index", fields[0], len(t.Mean)+1, MaxInputs)
		widen(index)
		if least, most := r.number(fields[1]), r.number(fields[2]); least != most {
			scale := (upper - lower) / (most - least)
			t.Mean[index-1], t.Scale[index-1] = float32(least-lower/scale), float32(scale)
		}
	}
	if len(t.Mean) == 0 {
		r.failf("it scales no feature")
	}
	if widen(inputs); r.err != nil {
		return nil, r.err
	}
	return t, t.Validate()
}
