package dsp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// The anti-alias filter is a Kaiser-windowed sinc. In terms of the lower of the
// two rates, it is flat to 0.46 of the rate and 80 dB down from 0.54, so nothing
// folds into the flat part. A lower cut-off would leave a hole at the top of the
// spectrum, which a signal recorded at the new rate does not have.
const (
	resampleReach  = 32 // samples on each side
	resampleCutoff = 0.5
	resampleBeta   = 8.0
	resamplePhases = 128 // tabulated positions between two samples

	// resampleSlack is how many frames the history holds beyond one filter's
	// length, so that it is seldom moved.
	resampleSlack = 256
)

// A Resampler converts between any two rates. Output frame k is the signal at
// k/to seconds from the first input frame: there is no phase shift, so a frame
// is ready only once Reach later input frames have come. Beyond its ends the
// signal is taken to stay at its first and last values.
type Resampler struct {
	channels int
	step     float64 // input frames per output frame
	reach    int
	phases   int
	table    []float32 // phases+1 rows of 2*reach taps
	taps     []float32

	history  []float32 // a row for each channel
	capacity int       // the length of a row
	held     int       // frames in each row
	first    int64     // input index of the oldest frame held
	written  int64     // input frames, without padding
	read     int64     // output frames
	ended    bool
}

// NewResampler returns a resampler from one rate to another. Its memory grows
// with from/to.
func NewResampler(from, to float64, channels int) *Resampler {
	stretch := max(1, from/to)
	r := &Resampler{
		channels: channels,
		step:     from / to,
		reach:    int(math.Ceil(resampleReach * stretch)),
		phases:   int(math.Ceil(resamplePhases / stretch)),
	}
	r.taps = make([]float32, 2*r.reach)
	r.table = make([]float32, 0, (r.phases+1)*len(r.taps))
	for phase := range r.phases + 1 {
		for i := range r.taps {
			distance := float64(i-r.reach+1) - float64(phase)/float64(r.phases)
			r.table = append(r.table, float32(kaiserSinc(distance/stretch)/stretch))
		}
	}
	r.capacity = 2*len(r.taps) + resampleSlack
	r.history = make([]float32, channels*r.capacity)
	return r
}

// kaiserSinc is the filter's response at t samples from its centre.
func kaiserSinc(t float64) float64 {
	edge := t / resampleReach
	if math.Abs(edge) >= 1 {
		return 0
	}
	sinc := 2 * resampleCutoff
	if t != 0 {
		sinc = math.Sin(2*math.Pi*resampleCutoff*t) / (math.Pi * t)
	}
	return sinc * besselI0(resampleBeta*math.Sqrt(1-edge*edge)) / besselI0(resampleBeta)
}

func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-12*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

// Reset forgets the past, as after a gap.
func (r *Resampler) Reset() { r.held, r.written, r.read, r.ended = 0, 0, 0, false }

// Write takes as many frames as there is room for, and returns the number of
// values taken. Calling Read until it returns 0 always makes room.
func (r *Resampler) Write(frames []float32) int {
	if len(frames) == 0 {
		return 0
	}
	if r.written == 0 {
		r.first, r.held = int64(-r.reach), r.reach
		for c := range r.channels {
			fill(r.row(c)[:r.reach], frames[c])
		}
	}
	// The end of each row is kept free for End's padding.
	room := r.capacity - r.reach
	if r.held == room {
		r.discard()
	}
	n := min(len(frames)/r.channels, room-r.held)
	for c := range r.channels {
		row := r.row(c)[r.held:][:n]
		for i := range row {
			row[i] = frames[i*r.channels+c]
		}
	}
	r.held += n
	r.written += int64(n)
	return n * r.channels
}

// End says that no more input follows, so that Read can give the last frames.
// Only Read and Reset may follow it.
func (r *Resampler) End() {
	if r.written == 0 || r.ended {
		return
	}
	for c := range r.channels {
		row := r.row(c)
		fill(row[r.held:][:r.reach], row[r.held-1])
	}
	r.held += r.reach
	r.ended = true
}

// Read fills dst with the whole frames that are ready, and returns the number
// of values written.
func (r *Resampler) Read(dst []float32) int {
	n := 0
	for ; n+r.channels <= len(dst) && r.written > 0; n += r.channels {
		start, fraction := r.next()
		if start+len(r.taps) > r.held {
			break
		}
		r.interpolateTaps(fraction)
		for c := range r.channels {
			// Summing about a nearby sample keeps an electrode's offset out of
			// the rounding, and leaves a flat signal exactly flat.
			x := r.row(c)[start:][:len(r.taps)]
			centre := x[r.reach-1]
			dst[n+c] = centre + kernel.DotAbout(r.taps, x, centre)
		}
		r.read++
	}
	return n
}

// next returns where in the history the next output frame's taps start, and how
// far that frame lies between two input frames.
func (r *Resampler) next() (start int, fraction float64) {
	whole, fraction := math.Modf(float64(r.read) * r.step)
	return int(int64(whole)-r.first) - r.reach + 1, fraction
}

func (r *Resampler) interpolateTaps(fraction float64) {
	phase, between := math.Modf(fraction * float64(r.phases))
	rows := r.table[int(phase)*len(r.taps):]
	kernel.Rescale(r.taps, rows[:len(r.taps)], 0, float32(1-between))
	kernel.Axpy(r.taps, float32(between), rows[len(r.taps):][:len(r.taps)])
}

// discard drops the frames that no output needs any more.
func (r *Resampler) discard() {
	start, _ := r.next()
	for c := range r.channels {
		row := r.row(c)
		copy(row, row[start:r.held])
	}
	r.first += int64(start)
	r.held -= start
}

func (r *Resampler) row(c int) []float32 { return r.history[c*r.capacity:][:r.capacity] }

func fill(dst []float32, v float32) {
	for i := range dst {
		dst[i] = v
	}
}
