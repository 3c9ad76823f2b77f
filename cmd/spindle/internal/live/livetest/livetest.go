// Package livetest runs live sessions on the simulated board, for tests.
package livetest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
)

// The simulator's rate, and the model's window and hop, in frames.
const (
	Rate   = 250
	Window = 250
	Hop    = 50
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition, for far longer than any machine should need.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := 100 * time.Microsecond; !holds(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// Sim opens the simulated board, and fits the options to it.
func Sim(t testing.TB, o *live.Options, speed float64, faults ...string) *sources.Source {
	t.Helper()
	source, err := sources.Open(t.Context(), sources.Flags{Source: "sim", Speed: speed, SimFault: faults}, sources.Options{})
	Must(t, err)
	t.Cleanup(func() { source.Close() })
	o.Folder, o.Cue = t.TempDir(), func(class string) { source.Wearer.Cue(class) }
	if o.Outage == nil {
		o.Outage = func() string { return source.Status().Outage }
	}
	return source
}

// Train fits a small network quickly. It suits [live.Options].
func Train(ctx context.Context, trials *dataset.Set, path string) (*model.Model, string, error) {
	m, _, err := train.Fit(ctx, trials, train.Options{
		Pipeline: pipeline.Spec{Window: Window, Hop: Hop}, Folds: train.NoValidation,
		Recipe: train.Recipe{Model: train.MLP, Features: features.EEG, Hidden: []int{32, 16}, Epochs: 30, L2: new(1e-3)},
	})
	if err != nil {
		return nil, "", err
	}
	return m, "trained", Save(path, m)
}

// Save replaces a model file in one step.
func Save(path string, m *model.Model) error {
	var file bytes.Buffer
	if _, err := m.WriteTo(&file); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", file.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

var eyes struct {
	sync.Mutex
	model *model.Model
}

// Model returns a new file that holds a model of the simulated wearer's eyes.
// Its classes are "open" and "closed", unless two other names are given.
func Model(t testing.TB, names ...string) *live.ModelFile {
	t.Helper()
	eyes.Lock()
	defer eyes.Unlock()
	path := filepath.Join(t.TempDir(), "eyes.safetensors")
	if eyes.model == nil {
		o := live.Options{Lossless: true}
		source := Sim(t, &o, 0)
		s, err := live.New(source, o)
		Must(t, err)
		trials, err := s.RunCalibration(t.Context(), live.Protocol{Classes: []string{"open", "closed"}, Trials: 4, Trial: 8 * time.Second, Seed: 1})
		Must(t, err)
		eyes.model, _, err = Train(t.Context(), trials, path)
		Must(t, err)
	}
	m := *eyes.model
	if names != nil {
		m.Classes = names
	}
	Must(t, Save(path, &m))
	file, err := live.LoadModel(path)
	Must(t, err)
	return file
}

// A Log is an output that keeps every decision's JSON line.
type Log struct {
	live.Tally
	mu    sync.Mutex
	lines []string
	end   float64
}

// Decide keeps a decision.
func (l *Log) Decide(d *live.Decision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines, l.end = append(l.lines, string(d.AppendJSON(nil))), d.End
}

// Serve has nothing to do.
func (*Log) Serve(context.Context, *live.Session) {}

// Lines returns the decisions so far.
func (l *Log) Lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

// A Rig is a session whose simulated board gives samples only when told to, so
// that a test with real sockets need not depend on the machine's speed.
type Rig struct {
	*live.Session
	Log    *Log
	Folder string
	// Stop ends the session, and returns what Run did.
	Stop func() error

	t      testing.TB
	blocks chan struct{}
}

type gated struct {
	device.Source
	blocks <-chan struct{}
}

func (g gated) Read(ctx context.Context, b *device.Block) error {
	select {
	case <-g.blocks:
		return g.Source.Read(ctx, b)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Start runs a session until the test ends.
func Start(t testing.TB, o live.Options) *Rig {
	t.Helper()
	r := &Rig{Log: &Log{Tally: live.Tally{Name: "log"}}, t: t, blocks: make(chan struct{})}
	o.Outputs, o.Train = append(o.Outputs, r.Log), Train
	source := Sim(t, &o, 0)
	session, err := live.New(gated{source, r.blocks}, o)
	Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- session.Run(ctx) }()
	r.Session, r.Folder = session, o.Folder
	r.Stop = sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() { _ = r.Stop() })
	return r
}

// Play gives the session at least that much signal, and waits for its decisions.
func (r *Rig) Play(d time.Duration) {
	r.t.Helper()
	status := r.Status()
	for until := status.Seconds + d.Seconds(); status.Seconds < until; status = r.Status() {
		const blocks = 8
		for range blocks {
			r.blocks <- struct{}{}
		}
		Eventually(r.t, "the blocks to be read", func() bool { return r.Status().Frames >= status.Frames+blocks*(Rate/8) })
		seconds := r.Status().Seconds
		Eventually(r.t, "the model to catch up", func() bool {
			r.Log.mu.Lock()
			defer r.Log.mu.Unlock()
			return status.Model == nil || seconds*Rate < Window || (seconds-r.Log.end)*Rate < Hop-0.5
		})
	}
}
