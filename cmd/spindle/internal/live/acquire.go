package live

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// blockFrames keeps a cue or a marker within a fraction of a second of its
// moment, even if the source fills every block.
func (s *Session) blockFrames() int { return max(16, min(int(s.info.Rate/8), 256)) }

func (s *Session) acquire() error {
	channels := len(s.info.Channels)
	b := device.NewBlock(channels, s.blockFrames())
	limit := int64(math.MaxInt64)
	for first := true; b.End() < limit; first = false {
		if err := s.source.Read(s.life, b); errors.Is(err, io.EOF) || err != nil && s.life.Err() != nil {
			break
		} else if err != nil {
			return err
		}
		if first && s.options.Duration > 0 {
			limit = b.Index + max(1, s.framesIn(s.options.Duration))
		}
		if b.Index >= limit {
			break
		}
		if b.End() > limit {
			b.Frames = int(limit - b.Index)
			b.Samples, b.Counts = b.Samples[:b.Frames*channels], b.Counts[:b.Frames*channels]
		}
		s.handOut(b)
	}
	return nil
}

// A run is the head of consecutive frames on their way to the model.
type run struct {
	index   int64
	leadOff uint64
	// recording is the one that holds them, if any.
	recording *recording
	// reached, if set, is closed when the model gets this far. There are no frames then.
	reached chan struct{}
}

func (s *Session) handOut(b *device.Block) {
	s.handing.Lock()
	defer s.handing.Unlock()
	r := s.recording.Load()
	if r != nil {
		r.write(b)
	}
	s.scope.write(b)
	for _, output := range s.signals {
		output.Signal(b)
	}
	now := time.Now()
	s.post(func(board *board) {
		if board.frames > 0 && b.Index != board.end {
			board.lost, board.resumed = board.lost+b.Index-board.end, b.Index
		}
		board.frames, board.end, board.arrival = board.frames+int64(b.Frames), b.End(), now
	})
	if c := s.calibration.Load(); c != nil {
		c.follow(b, r)
	}
	s.passToModel(b, r)
}

func (s *Session) passToModel(b *device.Block, r *recording) {
	if !s.frames.Put(run{index: b.Index, leadOff: b.LeadOff, recording: r}, b.Samples, s.options.Lossless) {
		if s.skippedFrom < 0 {
			s.skippedFrom = b.Index
		}
		s.post(func(board *board) { board.model.Skipped += int64(b.Frames) })
		return
	}
	if s.skippedFrom >= 0 && r != nil {
		r.annotate(s.seconds(s.skippedFrom), s.seconds(b.Index-s.skippedFrom), dataset.OwnPrefix+"unclassified: the model fell behind")
	}
	s.skippedFrom = -1
}
