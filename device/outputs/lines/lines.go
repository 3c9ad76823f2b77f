// Package lines writes a session's decisions as lines of JSON or of text.
package lines

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/queue"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	queuedLines     = 2048
	queuedLineBytes = 512 << 10
	// A session that waits loses nothing by a short queue.
	waitingLineBytes = 32 << 10
)

// An Output writes a line for each decision. Only whole lines are ever dropped.
type Output struct {
	live.Tally
	w       io.Writer
	options Options
	queue   *queue.Queue[struct{}, byte]
	line    []byte
	bands   *bandWriter
}

// Options adjust an Output.
type Options struct {
	// Format appends a decision's line, without allocating. The default is JSON.
	Format func(line []byte, d *live.Decision) []byte
	// Wait holds the session up for a slow reader, instead of dropping lines.
	Wait bool
	// Spare says that the session also records or has other outputs, so that it
	// must outlive the reader.
	Spare bool
}

// New returns an output that writes to w.
func New(w io.Writer, o Options) *Output {
	size := queuedLineBytes
	if o.Wait {
		size = waitingLineBytes
	}
	return &Output{Tally: live.Tally{Name: "stdout"}, w: w, options: o, queue: queue.New[struct{}, byte](queuedLines, size)}
}

// Decide queues a decision.
func (l *Output) Decide(d *live.Decision) {
	if l.options.Format == nil {
		l.line = d.AppendJSON(l.line[:0])
	} else {
		l.line = l.options.Format(l.line[:0], d)
	}
	l.put(l.line)
}

// AddBands also writes the band powers of a source's last second, as JSON lines
// of their own, four times a second. It must be called before the session runs.
func (l *Output) AddBands(info device.Info) { l.bands = newBandWriter(info) }

// Signal queues the band powers that are due.
func (l *Output) Signal(b *device.Block) {
	if l.bands != nil {
		l.bands.write(b, l.put)
	}
}

func (l *Output) put(line []byte) {
	if !l.queue.Put(struct{}{}, line, l.options.Wait) {
		l.Drop(1)
	}
}

// Serve writes until ctx is done and nothing is left. If writing fails, it stops
// a session that has nothing else to work for.
func (l *Output) Serve(ctx context.Context, s *live.Session) {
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

// Undelivered says why lines could not be written, as to a full disk. A reader
// that has had enough, such as head, or a terminal that has gone, is no failure.
func (l *Output) Undelivered() error {
	err := l.Err()
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.EIO) && isDevice(l.w) {
		return nil
	}
	return err
}

// isDevice still knows a terminal after it has hung up.
func isDevice(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	stat, err := file.Stat()
	return err == nil && stat.Mode()&os.ModeCharDevice != 0
}
