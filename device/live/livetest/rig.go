package livetest

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A Maker makes a session, as live.New does.
type Maker func(context.Context, device.Source, live.Options) (*live.Session, error)

// A running session is what a Rig and a Bench share.
type running struct {
	*live.Session
	Log    *Log
	Folder string
	Source *Source
	// Wait returns what Run did. Stop ends the session first.
	Wait, Stop func() error
}

func (r *running) run(t testing.TB, newSession Maker, source device.Source, o live.Options) {
	t.Helper()
	r.Log, r.Folder = &Log{Tally: live.Tally{Name: "log"}}, o.Folder
	o.Outputs = append(o.Outputs, r.Log)
	session, err := newSession(t.Context(), source, o)
	Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- session.Run(ctx) }()
	r.Session, r.Wait = session, sync.OnceValue(func() error { return <-ended })
	r.Stop = func() error { cancel(); return r.Wait() }
	t.Cleanup(func() { _ = r.Stop() })
}

// A Bench is a session on the simulated board in real time, which a synctest
// bubble makes both instant and exact.
type Bench struct {
	running
	Began time.Time
}

// NewBench runs a session until the test ends.
func NewBench(t testing.TB, o live.Options, faults ...string) *Bench {
	t.Helper()
	return NewBenchWith(t, live.New, o, faults...)
}

// NewBenchWith is NewBench for a session that is made in another way.
func NewBenchWith(t testing.TB, newSession Maker, o live.Options, faults ...string) *Bench {
	t.Helper()
	b := &Bench{Began: time.Now()}
	b.Source = Sim(t, &o, 1, faults...)
	b.run(t, newSession, b.Source, o)
	return b
}

// At waits until that many seconds have passed since the start.
func (b *Bench) At(seconds float64) live.Status {
	time.Sleep(time.Until(b.Began.Add(time.Duration(seconds * float64(time.Second)))))
	synctest.Wait()
	return b.Status()
}

// A Rig is a session whose simulated board gives samples only when told to, so
// that a test with real sockets need not depend on the machine's speed.
type Rig struct {
	running
	t     testing.TB
	gated *gated
}

type gated struct {
	*Source
	blocks chan struct{}
	outage atomic.Value
}

func (g *gated) Read(ctx context.Context, b *device.Block) error {
	select {
	case <-g.blocks:
		return g.Source.Read(ctx, b)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gated) Status() supervise.Status {
	outage, _ := g.outage.Load().(string)
	return supervise.Status{Outage: outage}
}

// Start runs a session until the test ends.
func Start(t testing.TB, o live.Options) *Rig {
	t.Helper()
	return StartWith(t, live.New, o)
}

// StartWith is Start for a session that is made in another way.
func StartWith(t testing.TB, newSession Maker, o live.Options) *Rig {
	t.Helper()
	r := &Rig{t: t}
	r.Source = Sim(t, &o, 0)
	r.gated = &gated{Source: r.Source, blocks: make(chan struct{})}
	r.run(t, newSession, r.gated, o)
	return r
}

// SetOutage makes the sensor report an outage, or with "" that it has ended.
func (r *Rig) SetOutage(cause string) { r.gated.outage.Store(cause) }

// Play gives the session at least that much signal, and waits for its decisions.
func (r *Rig) Play(d time.Duration) {
	r.t.Helper()
	status := r.Brief()
	for until := status.Seconds + d.Seconds(); status.Seconds < until; status = r.Brief() {
		const blocks = 8
		for range blocks {
			r.gated.blocks <- struct{}{}
		}
		Eventually(r.t, "the blocks to be read", func() bool { return r.Brief().Frames >= status.Frames+blocks*(Rate/8) })
		seconds := r.Brief().Seconds
		Eventually(r.t, "the model to catch up", func() bool {
			r.Log.mu.Lock()
			defer r.Log.mu.Unlock()
			return status.Model == nil || status.Model.Locked || seconds*Rate < Window || (seconds-r.Log.end)*Rate < Hop-0.5
		})
	}
}
