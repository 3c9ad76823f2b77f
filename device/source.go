package device

import (
	"context"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// MaxChannels is the most channels that a source may have.
const MaxChannels = 1024

// A Source is a sensor, a stream or a file that yields blocks of frames. It is
// used by one goroutine.
type Source interface {
	// Info describes the source. It never changes.
	Info() Info
	// Read waits for at least one frame and fills b, which came from NewBlock.
	// It allocates nothing while all is well. It returns io.EOF, with no
	// frames, at the end, and the context's error once that is cancelled.
	Read(ctx context.Context, b *Block) error
	// Close releases the source.
	Close() error
}

// Info describes a source.
type Info struct {
	// Name is the path of a file or the name of a sensor.
	Name string
	// Rate is the nominal number of frames a second, or 0 if a file states none.
	Rate float64
	// Channels lists the channels in the order that they have in a frame.
	Channels []Channel
	// Start is the wall-clock time of frame 0, or the zero time if unknown.
	Start time.Time
	// Wearer is the code of the person recorded, or empty if unknown.
	Wearer string
}

// A Signal is a stored source, which can be read any number of times, from any
// number of goroutines.
type Signal struct {
	Info Info
	// Events lists its markers and labelled stretches, by onset.
	Events []dataset.Event
	// Open starts a reading at the first frame.
	Open func() (Source, error)
}

// Names lists the channels' names, or is nil if the source states none.
func (i Info) Names() []string {
	var names []string
	for _, c := range i.Channels {
		if c.Name == "" {
			return nil
		}
		names = append(names, c.Name)
	}
	return names
}

// A Channel is one signal of a source.
type Channel struct {
	// Name is empty if the source states none.
	Name string
	Kind dataset.Kind
	// Unit is the samples' unit, or empty for microvolts.
	Unit string
	// Scale is the converter's range, or zero if the source has no counts.
	Scale Scale
}

// A Block is a run of consecutive frames.
type Block struct {
	// Index is the index of the first frame.
	Index int64
	// Frames is the number of frames held.
	Frames int
	// Samples holds Frames × channels values in microvolts.
	Samples []float32
	// Counts holds the converter's own values beside Samples, for the channels
	// that have a Scale.
	Counts []int32
	// Lost is the number of frames missing just before Index.
	Lost int64
	// Cause says why they are missing, or why there is a Break.
	Cause string
	// LeadOff has bit c set if the sensor reports channel c's electrode off
	// throughout the block. A source ends a block where this changes.
	LeadOff uint64
	// Break is set if the block begins another recording, as in a file that
	// holds several end to end.
	Break bool
	// Events holds the markers that became known with the block.
	Events []dataset.Event
	// Clock is the time of the last frame on a monotonic clock with any
	// origin, or 0 if the source has no clock.
	Clock time.Duration
	// Time is when the last frame was sampled, or zero if that is not known. Only
	// its monotonic reading counts, which is what time.Time.Sub uses.
	Time time.Time

	channels int
}

// NewBlock returns a block with room for the given number of frames.
func NewBlock(channels, frames int) *Block {
	return &Block{
		Samples:  make([]float32, 0, channels*frames),
		Counts:   make([]int32, 0, channels*frames),
		channels: channels,
	}
}

// Room is the most frames that the block can hold.
func (b *Block) Room() int { return cap(b.Samples) / b.channels }

// Reset empties the block and places it at index.
func (b *Block) Reset(index int64) {
	*b = Block{Index: index, Samples: b.Samples[:0], Counts: b.Counts[:0], Events: b.Events[:0], channels: b.channels}
}

// Grow adds frames to the block and returns their samples and counts to fill in.
func (b *Block) Grow(frames int) ([]float32, []int32) {
	from := b.Frames * b.channels
	b.Frames += frames
	b.Samples, b.Counts = b.Samples[:b.Frames*b.channels], b.Counts[:b.Frames*b.channels]
	return b.Samples[from:], b.Counts[from:]
}

// End is the index that follows the block's last frame.
func (b *Block) End() int64 { return b.Index + int64(b.Frames) }
