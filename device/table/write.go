package table

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// flushBytes is how much text gathers before it is written.
const flushBytes = 64 << 10

func appendCell(dst []byte, text string) []byte {
	return cell.AppendQuoted(dst, dataset.GuardFormula(text))
}

// appendFloat appends the shortest text that reads back as the same float32.
func appendFloat(dst []byte, value float32) []byte {
	if size := math.Abs(float64(value)); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.AppendFloat(dst, float64(value), 'e', -1, 32)
	}
	return strconv.AppendFloat(dst, float64(value), 'f', -1, 32)
}

// appendSeconds appends a time to the nanosecond.
func appendSeconds(dst []byte, seconds float64) []byte {
	return strconv.AppendFloat(dst, math.Round(seconds*1e9)/1e9, 'f', -1, 64)
}

// flush writes text once there is enough of it, and returns what is left.
func flush(w io.Writer, text []byte) ([]byte, error) {
	if len(text) < flushBytes {
		return text, nil
	}
	_, err := w.Write(text)
	return text[:0], err
}

// WriteSignal writes a source as CSV: the time in seconds, and each channel in
// microvolts or its own unit. A gap is a jump in the time. Events, which must be in order of
// onset, go in three more columns, each on the first free row from its onset.
func WriteSignal(ctx context.Context, w io.Writer, source device.Source, events []dataset.Event) error {
	info := source.Info()
	text := []byte("time")
	if info.Rate < 2/timeline.LongestBareStep {
		text = append(text, " (s)"...)
	}
	for c, channel := range info.Channels {
		text = appendCell(append(text, ','), channelHeading(channel, c))
	}
	noNote := "\n"
	if len(events) > 0 {
		text, noNote = append(text, ",annotation_text,annotation_onset,annotation_duration"...), ",,,\n"
	}
	text = append(text, '\n')
	channels, started := len(info.Channels), false
	err := device.Play(ctx, source, func(b *device.Block) (err error) {
		if !started && b.Index > 0 { // the first row is frame 0, even if that is missing
			text = append(append(append(text, '0'), strings.Repeat(",", channels)...), noNote...)
		}
		started = true
		for frame := range b.Frames {
			time := float64(b.Index+int64(frame)) / info.Rate
			text = appendSeconds(text, time)
			for _, value := range b.Samples[frame*channels:][:channels] {
				text = appendFloat(append(text, ','), value)
			}
			if len(events) > 0 && events[0].Onset <= time+0.5/info.Rate {
				text, events = appendNote(text, events[0]), events[1:]
			} else {
				text = append(text, noNote...)
			}
		}
		text, err = flush(w, text)
		return err
	})
	if err != nil {
		return err
	}
	for _, a := range events {
		text = appendNote(append(text, strings.Repeat(",", channels)...), a)
	}
	_, err = w.Write(text)
	return err
}

// channelHeading keeps a channel from being read back as anything else.
func channelHeading(channel device.Channel, c int) string {
	name := cmp.Or(channel.Name, fmt.Sprint("ch", c+1))
	if channel.Unit != "" || !schema.ReadsAsChannel(name) {
		return fmt.Sprintf("%s (%s)", name, cmp.Or(channel.Unit, "uV"))
	}
	return name
}

func appendNote(dst []byte, a dataset.Event) []byte {
	dst = appendCell(append(dst, ','), a.Text)
	dst = appendSeconds(append(dst, ','), a.Onset)
	return append(appendSeconds(append(dst, ','), a.Duration), '\n')
}

// WriteEvents writes a BIDS table of events, as ReadEvents takes it.
func WriteEvents(w io.Writer, events []dataset.Event) error {
	seconds := func(v float64) string { return strconv.FormatFloat(math.Round(v*1e7)/1e7, 'f', -1, 64) } // as finely as EDF+
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "onset\tduration\ttrial_type")
	for _, e := range events {
		// mne-bids takes quotes as they stand, so only a text that opens with one is quoted.
		text := dataset.GuardFormula(strings.Join(strings.Fields(e.Text), " "))
		if strings.HasPrefix(text, `"`) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		fmt.Fprintf(out, "%s\t%s\t%s\n", seconds(e.Onset), seconds(e.Duration), text)
	}
	return out.Flush()
}
