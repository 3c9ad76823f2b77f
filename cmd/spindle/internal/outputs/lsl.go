package outputs

import (
	"bytes"
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/lsl"
)

// LSL publishes the signal as the stream NAME, and each decision's JSON as the
// stream NAME-decisions.
type LSL struct {
	signal    *lsl.Signal
	decisions *lsl.Text
	line      []byte
}

// NewLSL adds the two streams to an outlet.
func NewLSL(outlet *lsl.Outlet, name string, info device.Info) (*LSL, error) {
	signal, err := outlet.Signal(name, info)
	if err != nil {
		return nil, fmt.Errorf("--lsl: %w", err)
	}
	decisions, err := outlet.Text(name + "-decisions")
	if err != nil {
		return nil, fmt.Errorf("--lsl: %w", err)
	}
	return &LSL{signal: signal, decisions: decisions}, nil
}

// Signal sends a block.
func (l *LSL) Signal(b *device.Block) { l.signal.Push(b) }

// Decide sends a decision.
func (l *LSL) Decide(d *live.Decision) {
	l.line = d.AppendJSON(l.line[:0])
	l.decisions.Push(bytes.TrimSuffix(l.line, []byte("\n")))
}

// Serve does nothing: the outlet has its own queue and goroutine for each reader.
func (*LSL) Serve(context.Context, *live.Session) {}

// Status counts the frames and decisions that slow readers have missed.
func (l *LSL) Status() live.OutputStatus {
	return live.OutputStatus{Name: "lsl", Dropped: l.signal.Dropped() + l.decisions.Dropped()}
}
