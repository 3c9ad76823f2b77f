package sampler

import (
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/spindle-eeg/spindle/device/port"
)

const ms = time.Millisecond

func TestCounting(t *testing.T) {
	for name, c := range map[string]struct {
		edges [][2]float64 // number and milliseconds
		want  int64
	}{
		"steady":               {[][2]float64{{7, 4}, {8, 8}, {9, 12}}, 3},
		"queue overflow":       {[][2]float64{{1, 4}, {101, 414}}, 101},
		"numbers wrap":         {[][2]float64{{math.MaxUint32, 4}, {0, 8}, {2, 16}}, 4},
		"edges with no number": {[][2]float64{{1, 4}, {2, 16}}, 4},
		"ringing":              {[][2]float64{{1, 4}, {2, 4.001}, {3, 8}}, 2},
		"a late interrupt":     {[][2]float64{{1, 4}, {2, 10}, {3, 12}}, 3},
		"a very late one":      {[][2]float64{{1, 4}, {2, 11.5}, {3, 12}, {4, 16}}, 4},
	} {
		line := timing{period: 4 * ms}
		for _, edge := range c.edges {
			line.add(port.Edge{Sequence: uint32(edge[0]), Time: time.Duration(edge[1] * 1e6)})
		}
		if line.count != c.want {
			t.Errorf("%s: counted %d conversions, want %d", name, line.count, c.want)
		}
	}
}

func TestPeriodIsLearnt(t *testing.T) {
	const period = 3900 * time.Microsecond
	line := timing{period: 4 * ms}
	for n := range uint32(500) {
		line.add(port.Edge{Sequence: n + 1, Time: time.Duration(n+1) * period})
	}
	if off := line.of(512) - 512*period; off.Abs() > 10*time.Microsecond {
		t.Errorf("twelve conversions ahead, the forecast is out by %v", off)
	}
}

func TestLateInterruptDoesNotHideTheNextConversion(t *testing.T) {
	line := timing{period: 4 * ms}
	line.add(port.Edge{Sequence: 1, Time: 4 * ms})
	line.add(port.Edge{Sequence: 2, Time: 10 * ms})
	if got := line.possible(12*ms + ms/10); got != 3 {
		t.Errorf("just after the third conversion, %d are thought possible", got)
	}
}

func TestCountingRecoversFromNoiseOnTheLine(t *testing.T) {
	const period = 4 * time.Millisecond
	clock, edge := newTiming(period), port.Edge{}
	count := func(edges int, apart time.Duration) int64 {
		before := clock.count
		for range edges {
			edge.Sequence, edge.Time = edge.Sequence+1, edge.Time+apart
			clock.add(edge)
		}
		return clock.count - before
	}
	count(500, period/3)
	if got := count(1000, period); got != 1000 || (clock.period-period).Abs() > period/100 {
		t.Errorf("1000 conversions counted as %d, with a period of %v", got, clock.period)
	}
}

// A counter is a raw converter with a clock of its own, so that a busy machine
// cannot make it lose a conversion. Each read gives the conversion's number.
type counter struct {
	now, readTime time.Duration
	edge          [1]port.Edge
	answer        [1]byte
	failAt, done  uint32
	failure       port.Error
}

//go:nosplit
func (c *counter) Now() time.Duration { return c.now }

//go:nosplit
func (c *counter) Wait(time.Duration) (uint, error) {
	pause := syscall.Timespec{Nsec: 1000}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pause)), 0, 0, 0, 0, 0)
	return 1, nil
}

//go:nosplit
func (c *counter) Take(int) ([]port.Edge, error) {
	for edge := &c.edge[0]; edge.Time <= c.now; edge.Time += 4 * ms {
		edge.Sequence++
	}
	c.now = c.edge[0].Time
	return c.edge[:], nil
}

//go:nosplit
func (c *counter) Do() error {
	if c.answer[0], c.now = byte(c.edge[0].Sequence), c.now+c.readTime; c.edge[0].Sequence == c.failAt {
		return c.failure.From(syscall.EIO)
	}
	atomic.AddUint32(&c.done, 1)
	return nil
}

func (*counter) Raw() bool { return true }

func sample(t *testing.T, c *counter) *Sampler {
	s, err := New(c, 4*ms, ms, Chip{Read: Request{Transfer: c, Answer: c.answer[:]}})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Stop)
	return s
}

// next outlasts a machine that is too busy to run the thread.
func next(s *Sampler) (got *Sample, err error) {
	for err = ErrSilent; errors.Is(err, ErrSilent); {
		got, err = s.Next(true)
	}
	return got, err
}

func TestThreadRunsThroughCollectionsUntilItFails(t *testing.T) {
	s := sample(t, &counter{failAt: 402})
	for want := int64(2); want <= 400; want++ {
		if want%50 == 0 {
			runtime.GC()
		}
		if got, err := next(s); err != nil || got.Number != want || got.Data[0] != byte(want+1) {
			t.Fatalf("conversion %d gives %v, %v", want, got, err)
		}
	}
	if _, err := next(s); !errors.Is(err, syscall.EIO) {
		t.Errorf("got %v", err)
	}
}

func TestFullRingIsAGap(t *testing.T) {
	c := new(counter)
	s := sample(t, c)
	for room := uint32(len(s.loop.ring)); atomic.LoadUint32(&c.done) < room+10; {
		time.Sleep(ms)
	}
	for i := range len(s.loop.ring) + 1 {
		got, err := next(s)
		if err != nil || (got.Number == int64(i+2)) != (i < len(s.loop.ring)) || got.Data[0] != byte(got.Number+1) {
			t.Fatalf("answer %d is %v, %v", i, got, err)
		}
	}
}

func TestGivesUpIfEveryReadIsOvertaken(t *testing.T) {
	s := sample(t, &counter{readTime: 9 * ms})
	if got, err := next(s); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v, %v", got, err)
	}
}
