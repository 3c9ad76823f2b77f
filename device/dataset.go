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
		if !channel.Scale.Known() {
			continue
		}
		if layout.Rails == nil {
			layout.Rails = make([]dataset.Rails, len(i.Channels))
		}
		layout.Rails[c] = channel.Scale.Rails()
	}
	return layout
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
