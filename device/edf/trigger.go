package edf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// isStatus reports whether s is BioSemi's bit field, whose stated range means nothing.
func (f Format) isStatus(s Signal) bool { return f == BDF && strings.EqualFold(s.Name, "status") }

// statusInputs are the bits of Status that are trigger inputs. The rest describe the amplifier.
const statusInputs = 0xffff

const (
	maxTriggers = maxAnnotations / 4
	// A signal with more events than this, one in every other sample, is noise.
	noisyTriggers = 32
	// Sleep recorders have an analogue event button at this rate, in Hz. Its noise is no fault.
	slowestTrigger = 10
)

var errNoTrigger = errors.New("changes too often to be a trigger")

// readTriggers takes the events of the first trigger signal that has any. Two
// such signals often tell of the same events, by different codes.
func (f *File) readTriggers() error {
	for i, s := range f.Signals {
		if !s.Trigger {
			continue
		}
		events, err := f.Markers(i)
		if err != nil && !errors.Is(err, errNoTrigger) {
			return err
		} else if err != nil && s.Rate > slowestTrigger {
			f.warn("%v, so it gives no events", err)
		}
		if events != nil {
			f.Triggers, f.TriggerSignal = events, i
			break
		}
	}
	return nil
}

// Markers returns an event wherever a signal changes to a whole number other
// than its resting value. The text is that code in decimal.
func (f *File) Markers(signal int) ([]dataset.Event, error) {
	s := f.Signals[signal]
	status := f.Format.isStatus(s) && s.Scale == unscaled(BDF)
	tooOften := fmt.Errorf("signal %q %w", s.Name, errNoTrigger)
	var events []dataset.Event
	var last, resting, frames int64
	err := f.play(signal, func(b *device.Block) error {
		for i, count := range b.Counts {
			code := int64(count & statusInputs)
			if !status {
				code = int64(math.Round(float64(b.Samples[i])))
			}
			if frames++; frames == 1 {
				// Inputs with nothing plugged in are pulled high, a byte at a time.
				if last = code; code == 0x00ff || code == 0xff00 || code == 0xffff {
					resting = code
				}
			}
			if code != last && code != 0 && code != resting {
				events = append(events, dataset.Event{Onset: float64(b.Index+int64(i)) / s.Rate, Text: strconv.FormatInt(code, 10)})
			}
			last = code
		}
		if len(events) > maxTriggers {
			return tooOften
		}
		return nil
	})
	if err == nil && len(events) > noisyTriggers && int64(len(events)) > frames/2 {
		err = tooOften
	}
	if err != nil {
		return nil, err
	}
	return events, nil
}

// Levels returns an event for each stretch in which a signal keeps one value.
// The text is that value, to the signal's own precision.
func (f *File) Levels(signal int) ([]dataset.Event, error) {
	s := f.Signals[signal]
	step, _ := s.Scale.Line().Terms()
	step = math.Abs(step)
	var events []dataset.Event
	var last int32
	end := int64(-1)
	err := f.play(signal, func(b *device.Block) error {
		for i, count := range b.Counts {
			index := b.Index + int64(i)
			if index != end || count != last {
				events = append(events, dataset.Event{Onset: float64(index) / s.Rate, Text: shortest(float64(b.Samples[i]), step)})
			}
			last, end = count, index+1
			events[len(events)-1].Duration = float64(end)/s.Rate - events[len(events)-1].Onset
		}
		if len(events) > maxAnnotations {
			return fmt.Errorf("signal %q changes more often than the limit of %d times", s.Name, maxAnnotations)
		}
		return nil
	})
	return events, err
}

// shortest writes the simplest number that a value with the given step may have been rounded from.
func shortest(value, step float64) string {
	for scale := 1.0; scale*step < 10; scale *= 10 {
		if rounded := math.Round(value*scale) / scale; math.Abs(rounded-value) < step {
			return strconv.FormatFloat(rounded+0, 'f', -1, 64) // adding 0 turns -0 into 0
		}
	}
	return strconv.FormatFloat(value, 'f', -1, 32)
}

func (f *File) play(signal int, each func(*device.Block) error) error {
	source, err := f.Source([]int{signal})
	if err != nil {
		return err
	}
	return device.Play(context.Background(), source, each)
}
