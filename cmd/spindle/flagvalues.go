package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A positive is a number above 0, or 0 if its flag was not given.
type positive float64

func (p *positive) UnmarshalText(text []byte) error {
	v, err := strconv.ParseFloat(string(text), 64)
	if *p = positive(v); err != nil || !(v > 0) || math.IsInf(v, 0) {
		return fmt.Errorf("%q is not a number above 0", text)
	}
	return nil
}

// A quantity is a whole number above 0, or 0 if its flag was not given.
type quantity int32

func (q *quantity) UnmarshalText(text []byte) error {
	v, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32)
	if *q = quantity(v); err != nil || v < 1 {
		return fmt.Errorf("%q is not a whole number above 0", text)
	}
	return nil
}

// A signalLength is a number of samples or a duration.
type signalLength struct {
	samples  quantity
	duration time.Duration
}

func (l *signalLength) UnmarshalText(text []byte) (err error) {
	if *l = (signalLength{}); l.samples.UnmarshalText(text) == nil {
		return nil
	}
	l.samples = 0
	if l.duration, err = time.ParseDuration(string(text)); err != nil || l.duration <= 0 {
		return fmt.Errorf("%q is neither a number of samples nor a duration such as 2s or 500ms", text)
	}
	return nil
}

// at is the length in samples, or 0 if none was given.
func (l signalLength) at(rate float64) int {
	if l.duration == 0 {
		return int(l.samples)
	}
	return int(min(max(math.Round(l.duration.Seconds()*rate), 1), math.MaxInt32))
}

// frequencies is nil if its flag was not given, and empty for "none".
type frequencies []float64

func (f *frequencies) UnmarshalText(text []byte) error {
	if *f = (frequencies{}); string(text) == "none" {
		return nil
	}
	for field := range strings.SplitSeq(string(text), ",") {
		hz, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !(hz >= 0) {
			return fmt.Errorf("%q is not a frequency in Hz; separate two with a comma", field)
		}
		*f = append(*f, hz)
	}
	return nil
}

type hiddenLayers struct {
	widths []int
	pca    bool
}

func (h *hiddenLayers) UnmarshalText(text []byte) error {
	if *h = (hiddenLayers{pca: string(text) == "pca"}); h.pca {
		return nil
	}
	for field := range strings.SplitSeq(string(text), ",") {
		var width quantity
		if width.UnmarshalText([]byte(field)) != nil {
			return fmt.Errorf("%q is neither pca nor widths such as 64,32", text)
		}
		h.widths = append(h.widths, int(width))
	}
	return nil
}
