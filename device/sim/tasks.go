package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// A task is an endless run of trials.
type task struct {
	name string
	// labels is one round of trials, which is shuffled each time.
	labels []string
	// A trial lasts for seconds, or is an instant at 0. The next begins after a
	// pause of one to one and a half times pause.
	seconds, pause float64
}

var tasks = []task{
	{"p300", []string{"target", "nontarget", "nontarget", "nontarget", "nontarget"}, 0, 0.4},
	{"flicker", []string{"13", "17", "21", "rest"}, 4, 1},
	{"movement", []string{"left_hand", "right_hand", "left_hand", "right_hand"}, 4, 2},
	{"blinks", []string{"blink", "clench", "rest"}, 1, 1},
}

// A presenter gives a wearer the cues of a task.
type presenter struct {
	task
	rate     float64
	noise    Noise
	done     int   // trials
	nextAt   int64 // the frame of the next cue
	resting  bool
	schedule Schedule
}

// Perform has the wearer do the trials of a task for ever, with open eyes: "p300",
// "flicker", "movement" or "blinks". It must be called before Frame, which then
// adds a marker to the schedule for each trial.
func (w *Wearer) Perform(name string) (*Schedule, error) {
	i := slices.IndexFunc(tasks, func(t task) bool { return t.name == name })
	if i < 0 {
		return nil, fmt.Errorf("unknown task %q: use p300, flicker, movement or blinks", name)
	}
	const firstTrialSeconds = 3
	w.presenter = &presenter{task: tasks[i], rate: w.rate, noise: w.noise + 1, nextAt: int64(firstTrialSeconds * w.rate), resting: true}
	w.presenter.labels = slices.Clone(tasks[i].labels)
	w.responses.hasMu = name == "movement"
	w.responses.active = true
	return &w.presenter.schedule, nil
}

// next returns the cue that is due at nextAt.
func (p *presenter) next() cue {
	c, seconds := cue{from: p.nextAt}, 0.0
	if p.resting {
		// One step of a Fisher-Yates shuffle.
		left := p.labels[p.done%len(p.labels):]
		pick := int(p.noise.Uniform() * float32(len(left)))
		left[0], left[pick] = left[pick], left[0]
		p.done++
		c.action, c.hz = actionOf(left[0])
		p.schedule = append(p.schedule, dataset.Event{Onset: float64(c.from) / p.rate, Duration: p.seconds, Text: left[0]})
		seconds = p.seconds
	}
	if p.resting = seconds == 0; p.resting {
		seconds = p.pause * (1 + float64(p.noise.Uniform())/2)
	}
	p.nextAt += int64(math.Ceil(seconds * p.rate))
	return c
}
