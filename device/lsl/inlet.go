package lsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device"
)

// InletOptions adjust an Inlet. All may be left out.
type InletOptions struct {
	// Channels picks channels by label. If the stream has no labels, it names
	// the first channels instead.
	Channels []string
	// Wait is how long to look for the stream. The default is 5 s.
	Wait time.Duration
}

// An Inlet reads one connection to a stream of numbers at a regular rate. It
// does not reconnect; package supervise does that.
type Inlet struct {
	*subscription
	info   device.Info
	picks  []pick
	stamp  float64 // of the last frame in a block
	gaps   gapFinder
	values []float64 // the last sample that was taken from the feed
	held   bool      // it still has to go into a block

	index, lost int64
	cause       string

	watched <-chan struct{} // of the context that can interrupt a read
	unwatch func() bool
}

// A pick is a channel of the stream that the Inlet serves.
type pick struct {
	channel      int
	toMicrovolts float64
}

// Open connects to the stream that has the given name or else type. It looks on
// this machine, unless the name ends in @HOST, @HOST:PORT or @lan.
func Open(ctx context.Context, name string, o InletOptions) (*Inlet, error) {
	in, err := open(ctx, name, o)
	if err != nil {
		return nil, explain(ctx, name, err)
	}
	return in, nil
}

func explain(ctx context.Context, stream string, err error) error {
	return fmt.Errorf("LSL stream %q: %w", stream, cmp.Or(ctx.Err(), err))
}

func open(ctx context.Context, target string, o InletOptions) (*Inlet, error) {
	stream, err := resolve(ctx, target, "EEG", cmp.Or(o.Wait, defaultWait))
	if err != nil {
		return nil, err
	}
	if err := stream.checkSignal(); err != nil {
		return nil, err
	}
	if err := stream.fetchDetails(ctx); err != nil {
		return nil, err
	}
	in, err := newInlet("lsl:"+target, stream.description, o.Channels)
	if err != nil {
		return nil, err
	}
	in.info.Start = time.Now()
	if in.subscription, err = stream.subscribe(ctx); err != nil {
		return nil, err
	}
	return in, nil
}

func newInlet(name string, d description, wanted []string) (*Inlet, error) {
	in := &Inlet{
		info: device.Info{Name: name, Rate: d.Rate}, gaps: gapFinder{period: 1 / d.Rate},
		values: make([]float64, d.ChannelCount), unwatch: func() bool { return false },
	}
	channels := d.channels()
	labels := make([]string, len(channels))
	for c := range channels {
		labels[c] = strings.TrimSpace(channels[c].Label)
	}
	if slices.Max(labels) == "" {
		copy(labels, wanted)
	}
	add := func(c int) {
		picked := device.Channel{Name: labels[c], Kind: device.KindOf(labels[c]), Unit: strings.TrimSpace(channels[c].Unit)}
		exponent, voltage := device.VoltExponent(picked.Unit)
		if voltage {
			picked.Unit = ""
		}
		in.picks, in.info.Channels = append(in.picks, pick{c, math.Pow10(exponent)}), append(in.info.Channels, picked)
	}
	for _, name := range wanted {
		c := slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
		if c < 0 {
			return nil, fmt.Errorf("it has no channel %q, only %.20q", name, labels)
		}
		add(c)
	}
	for c := 0; len(wanted) == 0 && c < len(channels); c++ {
		add(c)
	}
	return in, nil
}

// Info describes the stream.
func (in *Inlet) Info() device.Info { return in.info }

// Close ends the connection.
func (in *Inlet) Close() error {
	in.unwatch()
	return in.close()
}

// Read waits for a sample, and fills b with all that have arrived.
func (in *Inlet) Read(ctx context.Context, b *device.Block) error {
	b.Reset(in.index)
	in.watch(ctx)
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := in.fill(b)
		switch {
		case b.Frames > 0:
			b.Clock, b.Time = now(), in.clock.time(in.stamp)
			return nil
		case errors.Is(err, io.EOF):
			return errEnded
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return err
		}
		// The deadline is this context's doing, or an earlier one's.
		if err := in.conn.SetReadDeadline(time.Time{}); err != nil {
			return err
		}
	}
}

// errEnded is not io.EOF, since the protocol cannot tell an end from a crash.
var errEnded = errors.New("the LSL stream's sender closed the connection")

// watch makes the context interrupt reads. It allocates only when the context changes.
func (in *Inlet) watch(ctx context.Context) {
	if ctx.Done() != in.watched {
		in.unwatch()
		in.watched = ctx.Done()
		in.unwatch = context.AfterFunc(ctx, func() { _ = in.conn.SetReadDeadline(time.Unix(1, 0)) })
	}
}

func (in *Inlet) fill(b *device.Block) error {
	for b.Frames < b.Room() {
		if !in.held {
			if b.Frames > 0 && !in.feed.ready() {
				return nil
			}
			if err := in.receive(); err != nil {
				return err
			}
			continue
		}
		if b.Frames == 0 {
			b.Index, b.Lost, b.Cause = in.index+in.lost, in.lost, in.cause
		} else if in.lost > 0 {
			return nil
		}
		samples, counts := b.Grow(1)
		for i, p := range in.picks {
			samples[i], counts[i] = float32(in.values[p.channel]*p.toMicrovolts), 0
		}
		in.index, in.lost, in.cause, in.held = b.End(), 0, "", false
		in.stamp = in.gaps.stamp
	}
	return nil
}

// receive takes the next sample from the feed, and holds it if it is all numbers.
func (in *Inlet) receive() error {
	stamp, end, err := in.feed.peek(0, in.gaps.stamp)
	if err != nil {
		return err
	}
	if lost := in.gaps.judge(stamp, in.feed, end); lost > 0 {
		in.lost, in.cause = in.lost+lost, "the stream's timestamps jumped"
	}
	in.feed.take(in.values, end)
	for _, p := range in.picks {
		if !(math.Abs(in.values[p.channel]*p.toMicrovolts) <= math.MaxFloat32) {
			in.lost, in.cause = in.lost+1, "the stream sent values that are not numbers"
			return nil
		}
	}
	in.held = true
	return nil
}
