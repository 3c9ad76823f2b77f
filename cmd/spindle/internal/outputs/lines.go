package outputs

import (
	"context"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/queue"
)

const (
	queuedLines     = 2048
	queuedLineBytes = 512 << 10
)

// Lines writes a line for each decision. Only whole lines are ever dropped.
type Lines struct {
	live.Tally
	w       io.Writer
	options LineOptions
	queue   *queue.Queue[struct{}, byte]
	line    []byte
}

// LineOptions adjust a Lines.
type LineOptions struct {
	// JSON chooses JSON lines over lines for people.
	JSON bool
	// Wait holds the session up for a slow reader, instead of dropping lines.
	Wait bool
	// Spare says that the session also records or has other outputs, so that it
	// must outlive the reader.
	Spare bool
}

// NewLines returns an output that writes to w.
func NewLines(w io.Writer, o LineOptions) *Lines {
	return &Lines{Tally: live.Tally{Name: "stdout"}, w: w, options: o, queue: queue.New[struct{}, byte](queuedLines, queuedLineBytes)}
}

// Decide queues a decision.
func (l *Lines) Decide(d *live.Decision) {
	if l.options.JSON {
		l.line = d.AppendJSON(l.line[:0])
	} else {
		l.line = d.AppendText(l.line[:0])
	}
	if !l.queue.Put(struct{}{}, l.line, l.options.Wait) {
		l.Drop(1)
	}
}

// Serve writes until ctx is done and nothing is left. If writing fails, it stops
// a session that has nothing else to work for.
func (l *Lines) Serve(ctx context.Context, s *live.Session) {
	context.AfterFunc(ctx, l.queue.Close)
	var err error
	for batch := range l.queue.Batches() {
		if err == nil {
			if _, err = l.w.Write(batch.Values()); err == nil {
				continue
			}
			l.SetProblem(err)
			if !l.options.Spare {
				s.Stop()
			}
		}
		l.Drop(int64(batch.Len()))
	}
}
