package live

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/device"
)

const retryPeriod = 2 * time.Second

// An Opener opens an output that can fail to open, such as a port or a pin.
type Opener struct {
	Name string
	Open func() (Output, error)
	// Later is for what is slow to open, or may well appear after the start. It is
	// opened in the background, whether or not the session records.
	Later bool
}

// Add opens an output and adds it to the options. A failure is an error, unless
// the session is to record: then the output is a fault until it opens, which is
// tried every few seconds.
func (o *Options) Add(opener Opener) error {
	r := &retry{tally: Tally{Name: opener.Name, Unproven: true}, open: opener.Open}
	if !opener.Later {
		output, err := opener.Open()
		if err == nil {
			o.Outputs = append(o.Outputs, output)
			return nil
		} else if !o.Record {
			return fmt.Errorf("%s: %w", opener.Name, err)
		}
		r.tally.SetProblem(err)
	}
	o.Outputs = append(o.Outputs, r)
	return nil
}

// Close closes those of the outputs that can be, once the session has run or if it never will.
func (o *Options) Close() {
	for _, output := range slices.Backward(o.Outputs) {
		if closer, ok := output.(io.Closer); ok {
			_ = closer.Close() // it has delivered what it could
		}
	}
}

// A retry stands in for an output that has yet to open.
type retry struct {
	tally  Tally
	open   func() (Output, error)
	opened atomic.Pointer[Output]
}

func (r *retry) output() Output {
	if opened := r.opened.Load(); opened != nil {
		return *opened
	}
	return nil
}

func (r *retry) Decide(d *Decision) {
	if output := r.output(); output != nil {
		output.Decide(d)
	}
}

func (r *retry) Signal(b *device.Block) {
	if output, ok := r.output().(SignalOutput); ok {
		output.Signal(b)
	}
}

// Serve counts its pause from the start of an attempt, so that a slow search for a
// stream goes on without a break in which its first markers would be missed.
func (r *retry) Serve(ctx context.Context, s *Session) {
	for ctx.Err() == nil {
		again := time.After(retryPeriod)
		output, err := r.open()
		if err == nil {
			r.opened.Store(&output)
			output.Serve(ctx, s)
			return
		}
		r.tally.SetProblem(err)
		select {
		case <-again:
		case <-ctx.Done():
		}
	}
}

func (r *retry) Close() error {
	if closer, ok := r.output().(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (r *retry) Status() OutputStatus {
	if output := r.output(); output != nil {
		return output.Status()
	}
	return r.tally.Status()
}
