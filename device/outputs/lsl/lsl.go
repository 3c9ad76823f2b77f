// Package lsl publishes a session over Lab Streaming Layer.
package lsl

import (
	"bytes"
	"context"
	"errors"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/lsl"
)

// An Output publishes the signal as the stream NAME, and each decision's JSON as the
// stream NAME-decisions.
type Output struct {
	outlet    *lsl.Outlet
	signal    *lsl.Signal
	decisions *lsl.Text
	line      []byte
}

// New offers the two streams at an address, or with none to this machine alone.
func New(name, address string, info device.Info) (*Output, error) {
	outlet, err := lsl.Listen(address)
	if err != nil {
		return nil, err
	}
	l := &Output{outlet: outlet}
	if l.signal, err = outlet.Signal(name, info); err == nil {
		l.decisions, err = outlet.Text(name + "-decisions")
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close withdraws the streams.
func (l *Output) Close() error { return l.outlet.Close() }

// Signal sends a block.
func (l *Output) Signal(b *device.Block) { l.signal.Push(b) }

// Decide sends a decision.
func (l *Output) Decide(d *live.Decision) {
	l.line = d.AppendJSON(l.line[:0])
	l.decisions.Push(bytes.TrimSuffix(l.line, []byte("\n")))
}

// Serve does nothing: the outlet has its own queue and goroutine for each reader.
func (*Output) Serve(context.Context, *live.Session) {}

// Status counts the frames and decisions that slow readers have missed.
func (l *Output) Status() live.OutputStatus {
	return live.OutputStatus{Name: "lsl", Dropped: l.signal.Dropped() + l.decisions.Dropped()}
}
