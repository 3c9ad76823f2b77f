package station

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	// leadIn lets the wearer and the filters settle before the first cue.
	leadIn = 3 * time.Second
	// reaction is the time after a cue that is left unlabelled, while the wearer responds.
	reaction = 1500 * time.Millisecond

	shortestTrial      = 4 * time.Second
	longestCalibration = time.Hour
	maxClasses         = 16
)

// A Protocol says how a wearer is cued. Its tags make it a command's flags.
type Protocol struct {
	Trials int           `default:"6" help:"Trials of each class in a calibration."`
	Trial  time.Duration `name:"trial-length" default:"10s" help:"How long each trial lasts."`

	Classes []string `kong:"-"`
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
		return errors.New("--trials must be 2 or more, so that one trial can be checked against another")
	case p.Trial < shortestTrial:
		return fmt.Errorf("--trial-length must be %v or more, since the first %v are left for the wearer to respond", shortestTrial, reaction)
	case float64(p.Trials)*float64(len(classes))*p.Trial.Hours() > longestCalibration.Hours():
		return errors.New("the calibration would take over an hour: lower --trials or --trial-length")
	}
	return nil
}

// Duration is how long the cueing takes.
func (p Protocol) Duration() time.Duration {
	return leadIn + time.Duration(p.Trials*len(p.Classes))*p.Trial
}

// Labelled is how much of each trial is trained on.
func (p Protocol) Labelled() time.Duration { return p.Trial - reaction }

func (p Protocol) classes() []string {
	classes := make([]string, len(p.Classes))
	for i, class := range p.Classes {
		classes[i] = strings.TrimSpace(class)
	}
	return classes
}

// legend explains the sounds.
func (p Protocol) legend() string {
	sounds := []string{"1 beep for " + p.Classes[0]}
	for i, class := range p.Classes[1:] {
		sounds = append(sounds, fmt.Sprintf("%d for %s", i+2, class))
	}
	return fmt.Sprintf("%s and %d at the end", strings.Join(sounds, ", "), len(p.Classes)+1)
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
