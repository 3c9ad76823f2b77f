package station

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	// leadIn lets the wearer and the filters settle before the first cue.
	leadIn = 3 * time.Second
	// reaction is the time after a cue that is left unlabelled, while the wearer changes state.
	reaction = 1500 * time.Millisecond

	// In a trial under longTrial the wearer acts once, as in a blink, rather than holding a state.
	longTrial     = 4 * time.Second
	shortestTrial = time.Second
	// A short trial holds three windows, so that the model meets the action at
	// every offset at which it can come live.
	shortHop = 125 * time.Millisecond

	longestCalibration = time.Hour
	maxClasses         = 16
)

// A Protocol says how a wearer is cued. Its tags make it a command's flags.
type Protocol struct {
	Trials int           `default:"6" help:"Trials of each class in a calibration."`
	Trial  time.Duration `name:"trial-length" default:"10s" help:"How long each trial lasts. Under 4s, the wearer acts once at each cue, as in a blink."`

	Classes []string `kong:"-"`
	// Channels and Reference say what the model will take, as in a [pipeline.Spec].
	Channels  []string `kong:"-"`
	Reference string   `kong:"-"`
	// Locked is set if the model will decide once for each marker.
	Locked bool `kong:"-"`
	// Seed fixes the order of the cues. With 0 it differs every time.
	Seed uint64 `kong:"-"`
}

// Check reports what is wrong with the protocol.
func (p Protocol) Check() error {
	classes := p.classes()
	for i, class := range classes {
		if err := live.CheckMarker(class); err != nil {
			return fmt.Errorf("class %w", err)
		}
		if !(dataset.Event{Text: class}).IsLabel() || class == model.Unknown {
			return fmt.Errorf("%q cannot name a class", class)
		}
		if slices.Contains(classes[:i], class) {
			return fmt.Errorf("class %q is named twice", class)
		}
	}
	switch {
	case len(classes) < 2 || len(classes) > maxClasses:
		return fmt.Errorf("a calibration needs 2 to %d classes, such as open,closed", maxClasses)
	case p.Trials < 2:
		return errors.New("a calibration needs 2 or more trials of each class, so that one can be checked against another")
	case p.Trial < shortestTrial:
		return fmt.Errorf("a trial must last %v or more", shortestTrial)
	case float64(p.Trials)*float64(len(classes))*p.Trial.Hours() > longestCalibration.Hours():
		return errors.New("the calibration would take over an hour: ask for fewer or shorter trials")
	}
	return nil
}

// duration is how long the cueing takes.
func (p Protocol) duration() time.Duration {
	return leadIn + time.Duration(p.Trials*len(p.Classes))*p.Trial
}

// short reports whether the wearer acts once at each cue.
func (p Protocol) short() bool { return p.Trial < longTrial }

// Labelled is how much of each trial is trained on: its end, or all of a short one.
func (p Protocol) Labelled() time.Duration {
	if p.short() {
		return p.Trial
	}
	return p.Trial - reaction
}

// Epoch is what a trial covers from the start of its label, if windows are laid from there.
func (p Protocol) Epoch() dataset.Epoch {
	if p.short() || p.Locked {
		return dataset.Epoch{End: p.Labelled().Seconds()}
	}
	return dataset.Epoch{}
}

// Fill completes a spec of the given rate with the channels, and with a window
// and a hop that fit several times into each trial.
func (p Protocol) Fill(spec pipeline.Spec, rate float64) pipeline.Spec {
	spec.Names, spec.Reference = p.Channels, p.Reference
	if p.Locked {
		return spec
	}
	labelled, hop := int(math.Round(p.Labelled().Seconds()*rate)), max(1, int(shortHop.Seconds()*rate))
	if p.short() {
		spec.Window, spec.Hop = cmp.Or(spec.Window, labelled-2*hop), cmp.Or(spec.Hop, hop)
		return spec
	}
	// Windows fall anywhere in a trial that is held, so it takes two hops to spare to be sure of two.
	usual := pipeline.Spec{Rate: rate, Window: spec.Window}.WithDefaults(dataset.Layout{}, 0)
	if hop = max(hop, (labelled-usual.Window)/2); hop < usual.Hop {
		spec.Hop = cmp.Or(spec.Hop, hop)
	}
	return spec
}

func (p Protocol) classes() []string {
	classes := make([]string, len(p.Classes))
	for i, class := range p.Classes {
		classes[i] = strings.TrimSpace(class)
	}
	return classes
}

// summary tells a wearer what is coming.
func (p Protocol) summary() string {
	seconds := int(math.Ceil(p.duration().Seconds()))
	length := strings.TrimPrefix(fmt.Sprintf("%d min %d s", seconds/60, seconds%60), "0 min ")
	return fmt.Sprintf("%d trials in %s, then training. %s", p.Trials*len(p.Classes), length, p.instructions())
}

// instructions explain the task and the sounds.
func (p Protocol) instructions() string {
	task, classes := "Keep to each cue until the next", p.classes()
	if p.short() {
		task = "Act once at each cue"
	}
	sounds := "1 beep for " + classes[0]
	for i, class := range classes[1:] {
		sounds += fmt.Sprintf(", %d for %s", i+2, class)
	}
	return fmt.Sprintf("%s: %s and %d at the end.", task, sounds, len(classes)+1)
}

// order returns the class of each trial. Every round holds each class once, in
// random order, so that neither slow drift nor anticipation can pass for a class.
func (p Protocol) order() []int {
	seed := p.Seed
	if seed == 0 {
		seed = rand.Uint64()
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var order []int
	for range p.Trials {
		order = append(order, random.Perm(len(p.Classes))...)
	}
	return order
}
