package history

import "math"

const (
	// columns gives each 8 s of an eight-hour night its own.
	columns = 4096
	// finestColumn is in seconds.
	finestColumn = 0.25
)

// A grid cuts time into columns, which double in width whenever they are full.
// Times are in seconds from frame 0.
type grid struct {
	origin, end, width float64
	tracks             []*track
}

// A track holds, for each column, some value summed over its time.
type track [columns]float32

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
		t[i] += float32(value * (min(to, g.edge(i+1)) - max(from, g.edge(i))))
	}
}

// A level is a figure that varies with time.
type level struct{ seconds, sum, squares *track }

// with adds a value for a stretch of time, to a new level if l is nil.
func (l *level) with(g *grid, from, to, value float64) *level {
	if l == nil {
		l = &level{g.newTrack(), g.newTrack(), g.newTrack()}
	}
	g.add(l.seconds, from, to, 1)
	g.add(l.sum, from, to, value)
	g.add(l.squares, from, to, value*value)
	return l
}

// at gives NaN for a column with no values.
func (l *level) at(column int) (mean, deviation float64) {
	seconds := float64(l.seconds[column])
	mean = float64(l.sum[column]) / seconds
	return mean, math.Sqrt(max(0, float64(l.squares[column])/seconds-mean*mean))
}
