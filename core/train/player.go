package train

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// A player cuts one recording after another into windows, on one goroutine.
type player struct {
	stream *pipeline.Stream
	screen *quality.Screen
	last   *dataset.Recording
}

// play must be given the same spec each time.
func (p *player) play(ctx context.Context, spec pipeline.Spec, r *dataset.Recording, emit func(*pipeline.Window) error) error {
	if p.stream == nil || !r.CutLike(p.last) {
		stream, err := pipeline.NewStream(spec.For(r), r.Layout)
		if err != nil {
			return fmt.Errorf("%s: %w", r.Name, err)
		}
		p.stream, p.screen, p.last = stream, quality.NewScreen(spec, stream), r
	}
	p.stream.Reset()
	p.screen.Reset()
	if err := r.Replay(ctx, func(c dataset.Chunk) error { return p.stream.Write(c, emit) }); err != nil {
		return err
	}
	return p.stream.Flush(emit)
}

// unfiltered cuts the same windows as spec, for work on their raw samples.
func unfiltered(spec pipeline.Spec) pipeline.Spec {
	spec.Band, spec.Mains = nil, nil
	return spec
}
