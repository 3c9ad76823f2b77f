// Package livetest runs live sessions on the simulated board, for tests.
package livetest

import (
	"context"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/supervise"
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

// Listen opens a free port on loopback, until the test ends.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// WithoutOrigin drops from JSON lines the keys that differ between a run and its replay.
func WithoutOrigin(lines string) string {
	return regexp.MustCompile(`"(source|time)":"[^"]*",`).ReplaceAllString(lines, "")
}

// A Source is the simulated board under supervision.
type Source struct {
	device.Source
	Wearer *sim.Wearer

	supervisor *supervise.Source
}

// Status tells of outages.
func (s *Source) Status() supervise.Status { return s.supervisor.Status() }

// Sim opens the simulated board, and gives the options a folder.
func Sim(t testing.TB, o *live.Options, speed float64, faults ...string) *Source {
	t.Helper()
	source := simulate(speed, faults)
	t.Cleanup(func() { source.Close() })
	o.Folder = t.TempDir()
	return source
}

// sure is for what only a mistake in a test can make fail.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func simulate(speed float64, faults []string) *Source {
	names := sim.Names(8)
	wearer := sim.NewWearer(names, Rate, 0)
	setUp := ads1299sim.Options{Signal: wearer}
	for _, text := range faults {
		setUp.Faults = append(setUp.Faults, sure(sim.ParseFault(text, names)))
	}
	board := ads1299sim.New(setUp)
	driver := ads1299.Options{Name: "sim", Rate: Rate, Gain: 24, Names: names, LeadOff: true, Latency: sim.BlockSpan(speed), Clock: &board.Clock}
	supervisor := sure(supervise.New(context.Background(), func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, driver, board.Wiring())
	}, supervise.Options{Clock: &board.Clock, SameClock: true}))
	return &Source{board.Pace(supervisor, speed), wearer, supervisor}
}

// Fit trains a small network quickly.
func Fit(trials *dataset.Set) *model.Model {
	m, _, err := train.Fit(context.Background(), trials, train.Options{
		Pipeline: pipeline.Spec{Window: Window, Hop: Hop}, Folds: train.NoValidation,
		Recipe: train.Recipe{Model: train.MLP, Features: features.EEG, Hidden: []int{32, 16}, Epochs: 30, L2: new(1e-3)},
	})
	return sure(m, err)
}

// Eyes returns 80 s of the simulated wearer, who takes turns with eyes open and closed.
func Eyes() *dataset.Set {
	const turns, reaction = 8, 1.5
	turn := sim.Turn.Seconds()
	source := simulate(0, nil)
	defer source.Close()
	signal := dataset.Recording{Name: "sim", Group: "sim", Layout: source.Info().Layout()}
	var samples []float32
	for b := device.NewBlock(signal.Layout.Channels, Rate); float64(b.End()) < turns*turn*Rate; samples = append(samples, b.Samples...) {
		sure(b, source.Read(context.Background(), b))
	}
	signal.Play = func(_ context.Context, yield func(dataset.Chunk) error) error {
		return yield(dataset.Chunk{Samples: samples})
	}
	for i := range turns {
		signal.Spans = append(signal.Spans, dataset.Span{Start: float64(i)*turn + reaction, End: float64(i+1) * turn, Class: i % 2})
	}
	return &dataset.Set{Classes: []string{sim.Open, sim.Closed}, Recordings: []dataset.Recording{signal}}
}

var eyes = sync.OnceValue(func() *model.Model { return Fit(Eyes()) })

// Session returns a session of the simulated wearer and a model of their eyes,
// which runs as fast as it can. It suits an example, which has no test to fail.
func Session(d time.Duration, outputs ...live.Output) *live.Session {
	o := live.Options{Model: &live.ModelFile{Path: "eyes", Model: eyes()}, Lossless: true, Duration: d, Outputs: outputs}
	return sure(live.New(context.Background(), simulate(0, nil), o))
}

// Model returns a new file that holds a model of the simulated wearer's eyes.
// Its classes are "open" and "closed", unless two other names are given.
func Model(t testing.TB, names ...string) *live.ModelFile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "eyes.safetensors")
	m := *eyes()
	if names != nil {
		m.Classes = names
	}
	Must(t, m.Save(path))
	file := live.LoadModel(path)
	Must(t, file.Err)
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
