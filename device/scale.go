package device

// A Scale maps a converter's counts to microvolts by two points, as a BDF
// header does. Sensors and files convert with this one type, so a replayed
// recording has the very samples that were seen live. That needs limits which
// a header's eight characters state exactly.
type Scale struct {
	MinCount, MaxCount int32
	// Min and Max are the microvolts at MinCount and MaxCount.
	Min, Max float64
}

// Known reports whether s is anything but the zero Scale.
func (s Scale) Known() bool { return s.MaxCount > s.MinCount }

// Line returns the conversion, ready for use on many samples.
func (s Scale) Line() Line {
	step := (s.Max - s.Min) / (float64(s.MaxCount) - float64(s.MinCount))
	middle := (float64(s.MaxCount) + float64(s.MinCount)) / 2
	return Line{step: step, zero: (s.Max+s.Min)/2 - float64(middle*step)}
}

// A Line converts counts to microvolts.
type Line struct{ step, zero float64 }

// Microvolts converts one count.
func (l Line) Microvolts(count int32) float32 {
	// The inner conversion forbids a fused multiply-add, which rounds differently on arm64.
	return float32(float64(float64(count)*l.step) + l.zero)
}

// Terms returns the line's slope and intercept, for code that converts in bulk.
// It must round as Microvolts does.
func (l Line) Terms() (step, zero float64) { return l.step, l.zero }
