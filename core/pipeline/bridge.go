package pipeline

// A busy board loses a sample every few seconds. Drawing a line across so short
// a gap changes the features far less than starting the filters afresh.
const (
	maxBridgedFrames  = 2
	maxBridgedSeconds = 0.02
	// A made-up frame must be earned by bridgeCost real ones, of which at most
	// maxCredit count, so that a signal that is mostly lost is still broken.
	bridgeCost = 20
	maxCredit  = 8 * bridgeCost
)

// Bridges reports whether a stream draws a line across a gap of so many frames
// at a rate, provided that gaps are rare.
func Bridges(lost int64, rate float64) bool {
	return lost > 0 && lost <= maxBridgedFrames && float64(lost) <= maxBridgedSeconds*rate
}

// A bridge fills short gaps.
type bridge struct {
	last, filled []float32
	credit       int
}

func newBridge(width int) bridge {
	return bridge{last: make([]float32, width), filled: make([]float32, maxBridgedFrames*width)}
}

// pass notes real frames.
func (b *bridge) pass(frames []float32) {
	copy(b.last, frames[len(frames)-len(b.last):])
	b.credit = min(b.credit+len(frames)/len(b.last), maxCredit)
}

// fill returns the frames that were lost before next, or nil if they are too many.
func (b *bridge) fill(lost int64, rate float64, next []float32) []float32 {
	if !Bridges(lost, rate) || b.credit < int(lost)*bridgeCost {
		return nil
	}
	b.credit -= int(lost) * bridgeCost
	filled := b.filled[:0]
	for f := range lost {
		share := float32(f+1) / float32(lost+1)
		for r, v := range b.last {
			filled = append(filled, v+float32(share*(next[r]-v)))
		}
	}
	return filled
}
