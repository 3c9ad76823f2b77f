package supervise

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/sim"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// stopwatch is a signal whose count, at gain 1, is its frame's index.
type stopwatch [1]float32

func (s *stopwatch) Frame(index int64) []float32 {
	s[0] = float32(float64(index) * 4.5e6 / (1 << 23))
	return s[:]
}

type change struct {
	Status
	at time.Duration
}

// superviseChip keeps SameClock off, as it is on hardware.
func superviseChip(t *testing.T, setUp ads1299sim.Options) (*Source, *[]change) {
	t.Helper()
	setUp.Signal = new(stopwatch)
	board, changes := ads1299sim.New(setUp), new([]change)
	source, err := New(t.Context(), func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, ads1299.Options{Names: []string{"O1"}, Clock: &board.Clock}, board.Wiring())
	}, Options{Clock: &board.Clock, OnChange: func(s Status) {
		*changes = append(*changes, change{s, board.Since(board.Clock.Now())})
	}})
	if err != nil {
		t.Fatal(err)
	}
	return source, changes
}

func TestOutagesAreReportedAndKeepTime(t *testing.T) {
	const at = 20*time.Second + 9*time.Millisecond
	for kind, cause := range map[sim.FaultKind]string{
		sim.Unplug: "unplugged", sim.Brownout: "browned out", sim.Silence: "DRDY", sim.Garble: "damaged",
	} {
		fault := sim.Fault{Kind: kind, At: at, For: time.Minute}
		source, changes := superviseChip(t, ads1299sim.Options{Faults: []sim.Fault{fault}, Drift: []float64{0.02}})
		got := sourcetest.Collect(t, source, 6000, 16)
		if len(*changes) != 2 || len(got.Gaps) != 1 {
			t.Fatalf("%s: changes %v, gaps %v", kind, *changes, got.Gaps)
		}
		down, up := (*changes)[0], (*changes)[1]
		if !strings.Contains(down.Outage, cause) || down.at > at+2*time.Second || got.Gaps[0].Cause != down.Outage {
			t.Errorf("%s: reported %v, and the gap %v", kind, down, got.Gaps[0])
		}
		if up.Outage != "" || up.Down != 0 || up.Lost != got.Gaps[0].Lost || up.at > fault.End()+7*time.Second {
			t.Errorf("%s: came back as %v", kind, up)
		}
		// At the nominal rate, a minute's outage would put the index 300 frames out.
		if slip := got.Indexes[5999] - int64(got.Counts[5999]); max(slip, -slip) > 1 {
			t.Errorf("%s: after the outage the index is %d frames out", kind, slip)
		}
		if rate := source.Status().Rate; math.Abs(rate-255) > 0.001 {
			t.Errorf("%s: 255 Hz measures as %v", kind, rate)
		}
	}
}

// A stream is a sensor with no sense of its own silence, and a jittery clock.
type stream struct {
	rate   float64
	left   int
	next   int64
	jitter *rand.Rand
}

func (s *stream) Info() device.Info {
	return device.Info{Name: "stream", Rate: s.rate, Channels: make([]device.Channel, 1)}
}

func (s *stream) Close() error { return nil }

func (s *stream) Read(ctx context.Context, b *device.Block) error {
	if s.left--; s.left < 0 {
		<-ctx.Done()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	b.Reset(s.next)
	b.Grow(1)
	s.next++
	if s.jitter != nil {
		time.Sleep(10 * time.Millisecond)
		b.Clock = time.Duration(s.next)*10*time.Millisecond + time.Duration(s.jitter.Int64N(9e6))
	}
	return nil
}

func TestConforms(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) device.Source {
		open := func(context.Context) (device.Source, error) { return &stream{rate: 100, left: 1000}, nil }
		source, err := New(t.Context(), open, Options{Silence: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		return source
	}, sourcetest.Options{Frames: 100, Repeatable: true})
}

func TestSilenceBackOffAndAnotherSensor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts []time.Time
		began := time.Now()
		source, err := New(t.Context(), func(context.Context) (device.Source, error) {
			attempts = append(attempts, time.Now())
			sensor := &stream{rate: 100, left: 1000, jitter: rand.New(rand.NewPCG(1, 2))}
			switch n := len(attempts); {
			case n == 9:
				sensor.rate = 200
			case n > 1 && n < 9:
				return nil, errors.New("not there")
			}
			return sensor, nil
		}, Options{Silence: 1500 * time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		during := make(chan Status, 2)
		time.AfterFunc(12*time.Second, func() { during <- source.Status() })
		time.AfterFunc(30*time.Second, func() { during <- source.Status() })

		got := sourcetest.Collect(t, source, 1100, 8)
		if s := <-during; !strings.Contains(s.Outage, "nothing for 1.5s") || math.Abs(s.Rate-100) > 0.02 {
			t.Errorf("while Read was blocked, the status was %+v", s)
		}
		if s := <-during; s.Outage != errChanged.Error() {
			t.Errorf("with another sensor there, the status was %+v", s)
		}
		var pauses []int64
		for i := 2; i < len(attempts); i++ {
			pauses = append(pauses, attempts[i].Sub(attempts[i-1]).Milliseconds())
		}
		if !slices.Equal(pauses, []int64{200, 400, 800, 1600, 3200, 5000, 5000, 5000}) {
			t.Errorf("pauses %v", pauses)
		}
		if want := time.Since(began).Seconds() * 100; math.Abs(float64(got.Indexes[1099]+1)-want) > 1 {
			t.Errorf("after %v the index is %d", time.Since(began), got.Indexes[1099])
		}
	})
}

func TestCancelEndsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		open := func(context.Context) (device.Source, error) { return &stream{}, nil }
		source, err := New(t.Context(), open, Options{Silence: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := errors.Join(source.Read(ctx, device.NewBlock(1, 1)), source.Close()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBackOffStartsAfreshAfterASteadyConnection(t *testing.T) {
	faults := []sim.Fault{{Kind: sim.Unplug, At: time.Second, For: 10 * time.Second}, {Kind: sim.Brownout, At: 30 * time.Second}}
	board := ads1299sim.New(ads1299sim.Options{Faults: faults})
	source, err := New(t.Context(), func(ctx context.Context) (device.Source, error) {
		return ads1299.New(ctx, ads1299.Options{Clock: &board.Clock}, board.Wiring())
	}, Options{Clock: &board.Clock, SameClock: true})
	if err != nil {
		t.Fatal(err)
	}
	if gaps := sourcetest.Collect(t, source, 6000, 64).Gaps; len(gaps) != 2 || gaps[1].Lost > 2*250 {
		t.Errorf("got the gaps %v", gaps)
	}
}
