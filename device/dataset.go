package device

import (
	"context"
	"errors"
	"io"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// playSamples sizes the blocks of Play to stay in a small processor's cache.
const playSamples = 8192

// Layout describes the source's frames to the signal path.
func (i Info) Layout() dataset.Layout {
	layout := dataset.Layout{Rate: i.Rate, Channels: len(i.Channels), Names: i.Names()}
	for c, channel := range i.Channels {
		state(&layout.Kinds, layout.Channels, c, channel.Kind)
		state(&layout.Units, layout.Channels, c, channel.Unit)
		if channel.Scale.Known() {
			state(&layout.Rails, layout.Channels, c, channel.Scale.Rails())
		}
	}
	return layout
}

// state sets channel c's entry in a list, which stays nil while all are zero.
func state[T comparable](list *[]T, channels, c int, value T) {
	var zero T
	if value == zero {
		return
	}
	if *list == nil {
		*list = make([]T, channels)
	}
	(*list)[c] = value
}

// Rails returns the lowest and highest samples that the scale can give.
func (s Scale) Rails() dataset.Rails {
	line := s.Line()
	a, b := line.Microvolts(s.MinCount), line.Microvolts(s.MaxCount)
	return dataset.Rails{Low: min(a, b), High: max(a, b), Step: max(a-b, b-a) / max(1, float32(s.MaxCount)-float32(s.MinCount))}
}

// Chunk presents the block to the signal path. The two share their samples.
func (b *Block) Chunk() dataset.Chunk {
	return dataset.Chunk{Index: b.Index, Samples: b.Samples, LeadOff: b.LeadOff, Break: b.Break, Events: b.Events}
}

// Play reads source to its end, and stops at yield's first error. A block is
// valid only during the call.
func Play(ctx context.Context, source Source, yield func(*Block) error) error {
	channels := len(source.Info().Channels)
	block := NewBlock(channels, max(64, playSamples/channels))
	for {
		if err := source.Read(ctx, block); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := yield(block); err != nil {
			return err
		}
	}
}
