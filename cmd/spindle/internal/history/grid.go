package history

import (
	"encoding/json"
	"math"
	"slices"
)

const (
	columns = 1024
	// finestColumn is in seconds.
	finestColumn = 0.25
	// mostNames bounds the Tallies. Further names share the last.
	mostNames = 24
	otherName = "all others"
)

// A grid cuts time into columns, which double in width whenever they are full.
// Times are in seconds from frame 0.
type grid struct {
	origin, end, width float64
	tracks             []*track
}

// A track holds, for each column, some value summed over its time.
type track [columns]float64

func (g *grid) newTrack() *track {
	g.tracks = append(g.tracks, new(track))
	return g.tracks[len(g.tracks)-1]
}

// reach moves the end on.
func (g *grid) reach(end float64) {
	for g.end = end; g.end > g.origin+columns*g.width; g.width *= 2 {
		for _, t := range g.tracks {
			for i := range columns / 2 {
				t[i] = t[2*i] + t[2*i+1]
			}
			clear(t[columns/2:])
		}
	}
}

func (g *grid) holds(time float64) bool { return time >= g.origin && time <= g.end }

// used counts the columns up to the end.
func (g *grid) used() int { return min(int(math.Ceil((g.end-g.origin)/g.width)), columns) }

func (g *grid) edge(column int) float64 { return g.origin + float64(column)*g.width }

// add gives a track a value for a stretch of time.
func (g *grid) add(t *track, from, to, value float64) {
	for i := max(0, int((from-g.origin)/g.width)); i < columns && g.edge(i) < to; i++ {
		t[i] += value * (min(to, g.edge(i+1)) - max(from, g.edge(i)))
	}
}

// A level is a figure that varies with time.
type level struct{ seconds, sum, squares *track }

func (g *grid) newLevel() *level { return &level{g.newTrack(), g.newTrack(), g.newTrack()} }

func (l *level) add(g *grid, from, to, value float64) {
	g.add(l.seconds, from, to, 1)
	g.add(l.sum, from, to, value)
	g.add(l.squares, from, to, value*value)
}

// at gives NaN for a column with no values.
func (l *level) at(column int) (mean, deviation float64) {
	mean = l.sum[column] / l.seconds[column]
	return mean, math.Sqrt(max(0, l.squares[column]/l.seconds[column]-mean*mean))
}

// A Tally is the time for which something with a name went on.
type Tally struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	// Times counts its unbroken stretches, of which the first began at First.
	Times int     `json:"times"`
	First float64 `json:"first"`

	last  float64
	track *track
}

// Tallies are in the order of their first appearance.
type Tallies []*Tally

// MarshalJSON gives a list even if there are none.
func (all Tallies) MarshalJSON() ([]byte, error) { return json.Marshal(append([]*Tally{}, all...)) }

func (all *Tallies) add(g *grid, name string, from, to float64) {
	// instant is both the rounding that times may have, and the length drawn for a marker.
	const instant = 1e-4
	i := slices.IndexFunc(*all, func(t *Tally) bool { return t.Name == name })
	if i < 0 {
		if i = min(len(*all), mostNames); i == mostNames {
			name = otherName
		}
		if i == len(*all) {
			*all = append(*all, &Tally{Name: name, First: from, last: math.Inf(-1), track: g.newTrack()})
		}
	}
	t := (*all)[i]
	if from > t.last+instant {
		t.Times++
	}
	t.Seconds, t.last = t.Seconds+to-from, to
	g.add(t.track, from, max(to, from+instant), 1)
}
