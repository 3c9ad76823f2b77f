package files

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// cacheSamples bounds what is kept of parsed text: 64 MiB.
const cacheSamples = 16 << 20

type play = func(ctx context.Context, yield func(dataset.Chunk) error) error

func player(signal *device.Signal) play {
	return func(ctx context.Context, yield func(dataset.Chunk) error) error {
		source, err := signal.Open()
		if err != nil {
			return err
		}
		defer source.Close()
		return device.Play(ctx, source, func(b *device.Block) error { return yield(b.Chunk()) })
	}
}

// A cache keeps the samples of recordings that are slow to parse, as far as they
// fit, since training plays each several times.
type cache struct{ used atomic.Int64 }

func (c *cache) wrap(fromFile play) play {
	var kept atomic.Pointer[[]dataset.Chunk]
	var tried atomic.Bool
	return func(ctx context.Context, yield func(dataset.Chunk) error) error {
		if chunks := kept.Load(); chunks != nil {
			var err error
			for i := 0; i < len(*chunks) && err == nil; i++ {
				err = cmp.Or(yield((*chunks)[i]), ctx.Err())
			}
			return err
		}
		if tried.Swap(true) {
			return fromFile(ctx, yield)
		}
		var chunks []dataset.Chunk
		size, fits := int64(0), true
		err := fromFile(ctx, func(chunk dataset.Chunk) error {
			if fits {
				size += int64(len(chunk.Samples))
				chunks = append(chunks, dataset.Chunk{Index: chunk.Index, Samples: slices.Clone(chunk.Samples), Break: chunk.Break})
				if fits = c.used.Add(int64(len(chunk.Samples))) <= cacheSamples; !fits {
					chunks = nil
				}
			}
			return yield(chunk)
		})
		if fits && err == nil {
			kept.Store(&chunks)
		} else {
			c.used.Add(-size)
		}
		return err
	}
}
