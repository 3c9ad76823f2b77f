package edf

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

func isTrigger(label string) bool {
	return slices.Contains([]string{"status", "trigger", "triggers", "trig", "dtrig", "dig dtrig", "sti 014"}, strings.ToLower(label))
}

// isStatus reports whether s is BioSemi's bit field, whose stated range means nothing.
func (f Format) isStatus(s Signal) bool { return f == BDF && strings.EqualFold(s.Name, "status") }

// statusInputs are the bits of Status that are trigger inputs. The rest describe the amplifier.
const statusInputs = 0xffff

var errTooManyTriggers = errors.New("too many triggers")

func (f *File) readTriggers() error {
	for i, s := range f.Signals {
		if !s.Trigger {
			continue
		}
		before := len(f.Triggers)
		if err := f.readTrigger(i); errors.Is(err, errTooManyTriggers) {
			f.Triggers = slices.Clone(f.Triggers[:before])
			f.warn("signal %q changes too often to be a trigger, so it gives no events", s.Name)
		} else if err != nil {
			return err
		}
	}
	dataset.SortByOnset(f.Triggers)
	return nil
}

// readTrigger adds an event wherever the code changes, unless to its resting value.
func (f *File) readTrigger(signal int) error {
	source, err := f.Source([]int{signal})
	if err != nil {
		return err
	}
	s := f.Signals[signal]
	status := f.Format.isStatus(s) && s.Scale == unscaled(BDF)
	block := device.NewBlock(1, 4096)
	var last, resting int64
	for started := false; ; started = true {
		if err := source.Read(context.Background(), block); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, count := range block.Counts {
			code := int64(count & statusInputs)
			if !status {
				code = int64(math.Round(float64(block.Samples[i])))
			}
			if !started && i == 0 {
				// Inputs with nothing plugged in are pulled high, a byte at a time.
				if last = code; code == 0x00ff || code == 0xff00 || code == 0xffff {
					resting = code
				}
			}
			if code != last && code != 0 && code != resting {
				onset := float64(block.Index+int64(i)) / s.Rate
				f.Triggers = append(f.Triggers, dataset.Event{Onset: onset, Text: strconv.FormatInt(code, 10)})
			}
			last = code
		}
		if len(f.Triggers) > maxAnnotations/4 {
			return errTooManyTriggers
		}
	}
}
