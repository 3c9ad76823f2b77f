package sim

import (
	"math"
	"math/cmplx"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
)

// Turn is how long a wearer who has had no cue keeps the eyes open, then closed.
const Turn = 10 * time.Second

// The states of a wearer who has had no cue.
const (
	Open   = "open"
	Closed = "closed"
)

var taskHz = []float64{20, 6, 35, 10, 2.5, 15}

// Amplitudes, in microvolts.
const (
	backgroundRMS = 10
	floorRMS      = 1
	alphaOpen     = 3
	alphaClosed   = 26
	blinkPeak     = 110
	humPeak       = 5
	taskPeak      = 14
	largestOffset = 20000
)

const (
	blinkSeconds    = 0.3
	reactionSeconds = 0.15
	mainsHz         = 50
)

// A Wearer is a Signal like a resting person's EEG: a 1/f background, alpha at
// the back of the head while the eyes are closed, blinks at the front while
// they are open, mains hum, and an offset on each electrode.
//
// Cue and State may be called from any goroutine.
type Wearer struct {
	rate       float64
	turn       int64
	noise      Noise
	electrodes []electrode
	frame      []float32

	poles      [3]pole
	shared     pink // the reference electrode, which every channel sees
	alpha      [2]rhythm
	alphaLevel float32
	hum        complex128
	humTurn    complex128
	blinkAt    int64
	responses  responses
	presenter  *presenter // nil without a task
	begun      int        // cues that have a response

	mu    sync.Mutex
	index int64 // of frame
	cues  []cue
	tasks []string
}

type electrode struct {
	background                pink
	offset, alpha, blink, hum float32
	shares                    [numSources]float32
}

type cue struct {
	from   int64
	label  string
	closed bool
	taskHz float64
	action action
	hz     float64
}

// NewWearer returns a wearer with the named electrodes. One whose name is not
// in the 10-20 system is placed by its number instead.
func NewWearer(names []string, rate float64, seed uint64) *Wearer {
	w := &Wearer{
		rate: rate, turn: int64(Turn.Seconds() * rate), noise: Noise(seed),
		frame: make([]float32, len(names)), poles: pinkPoles(rate), index: -1,
		alphaLevel: alphaOpen, humTurn: cmplx.Rect(1, 2*math.Pi*mainsHz/rate), hum: 1,
		blinkAt: int64(2 * rate), responses: newResponses(rate, seed),
	}
	alphaHz := 9.5 + float64(w.noise.Uniform())
	for side := range w.alpha {
		w.alpha[side] = newRhythm(alphaHz, rate)
	}
	for c, name := range names {
		site := siteOf(name, c)
		w.electrodes = append(w.electrodes, electrode{
			offset: largestOffset * (2*w.noise.Uniform() - 1),
			hum:    humPeak * (0.5 + w.noise.Uniform()),
			alpha:  site.alpha, blink: site.blink, shares: site.shares(),
		})
	}
	return w
}

// Cue tells the wearer what to do until the next cue, and returns the index of
// the first frame for which that holds. It goes by the words in the label:
//
//   - "closed" closes the eyes, and "open" and "rest" leave them open;
//   - "target" and "nontarget" are a flash, with and without a P300;
//   - a number from 5 to 60 is a light that flickers at that many hertz;
//   - "left hand" and "right hand" are imagined movement;
//   - "blink" and "clench" are one blink and one clench of the jaw.
//
// Any other label is a mental task, and the first six each have a rhythm of their
// own. The empty label goes back to taking turns.
func (w *Wearer) Cue(label string) int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	next, lower := cue{from: w.index + 1, label: label}, strings.ToLower(label)
	next.action, next.hz = actionOf(lower)
	switch {
	case strings.Contains(lower, Closed):
		next.closed = true
	case next.action == nothing && label != "" && lower != "rest" && !strings.Contains(lower, Open):
		if !slices.Contains(w.tasks, label) {
			w.tasks = append(w.tasks, label)
		}
		next.taskHz = taskHz[slices.Index(w.tasks, label)%len(taskHz)]
	}
	w.cues = append(w.cues, next)
	return next.from
}

// State gives the truth about a frame: the label of the cue that held, or else
// Open or Closed.
func (w *Wearer) State(index int64) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.doing(index).label
}

func (w *Wearer) doing(index int64) cue {
	n := sort.Search(len(w.cues), func(i int) bool { return w.cues[i].from > index })
	switch {
	case n > 0 && w.cues[n-1].label != "":
		return w.cues[n-1]
	case index/w.turn%2 == 1 && w.presenter == nil:
		return cue{label: Closed, closed: true}
	}
	return cue{label: Open}
}

// Frame returns the microvolts at a frame index.
func (w *Wearer) Frame(index int64) []float32 {
	// Only this goroutine writes the index, so it needs no lock to read it.
	if index <= w.index {
		return w.frame
	}
	w.mu.Lock()
	w.index = index
	doing := w.doing(index)
	for ; w.begun < len(w.cues); w.begun++ {
		w.responses.begin(w.cues[w.begun])
	}
	w.mu.Unlock()
	for w.presenter != nil && w.presenter.nextAt <= index {
		w.responses.begin(w.presenter.next())
	}

	level := float32(alphaOpen)
	if doing.closed {
		level = alphaClosed
	}
	w.alphaLevel += (level - w.alphaLevel) / float32(reactionSeconds*w.rate)
	left, right := w.alpha[0].next(&w.noise), w.alpha[1].next(&w.noise)
	alpha := [2]float32{w.alphaLevel * (0.8*left + 0.2*right), w.alphaLevel * (0.2*left + 0.8*right)}
	w.hum *= w.humTurn
	hum, blink := float32(real(w.hum)), w.blink(index, doing.closed)
	shared := 0.5 * w.shared.next(&w.poles, w.noise.Normal())
	if doing.taskHz != 0 {
		shared += float32(taskPeak * math.Sin(2*math.Pi*doing.taskHz*float64(index)/w.rate))
	}

	noise := w.noise
	for c := range w.electrodes {
		e, white := &w.electrodes[c], noise.Normal()
		w.frame[c] = e.offset + (shared + e.background.next(&w.poles, white) + floorRMS*white +
			e.alpha*alpha[c%2] + e.blink*blink + e.hum*hum)
	}
	w.noise = noise
	if w.responses.active {
		w.addResponses(index)
	}
	return w.frame
}

func (w *Wearer) addResponses(index int64) {
	w.responses.advance(index)
	for c := range w.electrodes {
		for source, share := range &w.electrodes[c].shares {
			w.frame[c] += share * w.responses.sources[source]
		}
	}
}

// blink returns the height of the blink under way, if one is.
func (w *Wearer) blink(index int64, closed bool) float32 {
	if index < w.blinkAt {
		return 0
	}
	progress := float64(index-w.blinkAt) / (blinkSeconds * w.rate)
	if progress >= 1 || closed && index == w.blinkAt {
		w.blinkAt = index + int64((2+4*float64(w.noise.Uniform()))*w.rate)
		return 0
	}
	return float32(blinkPeak * (1 - math.Cos(2*math.Pi*progress)) / 2)
}
