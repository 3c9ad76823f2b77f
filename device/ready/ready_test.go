package ready

import (
	"errors"
	"math"
	"testing"
	"time"
)

// script gives one event for each Take.
type script []Event

func (s *script) Take(time.Duration) (events []Event, _ error) {
	n := min(1, len(*s))
	events, *s = (*s)[:n], (*s)[n:]
	return events, nil
}

func (*script) Now() time.Duration { return 0 }

func TestCounting(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		events script
		want   int64
	}{
		"steady":               {script{{7, 4 * ms}, {8, 8 * ms}, {9, 12 * ms}}, 3},
		"queue overflow":       {script{{1, 4 * ms}, {101, 414 * ms}}, 101},
		"numbers wrap":         {script{{math.MaxUint32, 4 * ms}, {0, 8 * ms}, {2, 16 * ms}}, 4},
		"edges with no number": {script{{1, 4 * ms}, {2, 16 * ms}}, 4},
		"ringing":              {script{{1, 4 * ms}, {2, 4*ms + 1000}, {3, 8 * ms}}, 2},
		"a late interrupt":     {script{{1, 4 * ms}, {2, 10 * ms}, {3, 12 * ms}}, 3},
		"a very late one":      {script{{1, 4 * ms}, {2, 11500 * time.Microsecond}, {3, 12 * ms}, {4, 16 * ms}}, 4},
	} {
		var queue script
		line := FromQueue(&queue)
		if err := line.Reset(4 * ms); err != nil {
			t.Fatal(err)
		}
		var edge Edge
		for queue = c.events; len(queue) > 0; {
			edge, _ = line.Latest(time.Second)
		}
		if edge.Count != c.want {
			t.Errorf("%s: counted %d conversions, want %d", name, edge.Count, c.want)
		}
	}
}

type torrent struct{ edge Edge }

func (*torrent) Reset(time.Duration) error { return nil }

func (t *torrent) Latest(time.Duration) (Edge, error) {
	t.edge = Edge{t.edge.Count + 1, t.edge.Time + time.Millisecond}
	return t.edge, nil
}

func TestReadGivesUpIfEveryFetchIsOvertaken(t *testing.T) {
	if _, err := Read(new(torrent), Edge{}, time.Second, func() error { return nil }); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v", err)
	}
}
