package lines

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/recent"
)

// bandsPerSecond is often enough for feedback to feel immediate.
const bandsPerSecond = 4

// A bandWriter makes a JSON line of every channel's band powers, at a steady rate.
type bandWriter struct {
	rate   float64
	second *recent.Second
	meter  *recent.Meter
	window []float32
	// opening begins a line, and names holds each channel's key.
	opening []byte
	names   [][]byte
	// end follows the latest frame, and due is the frame that ends the next window.
	end, due int64
	line     []byte
}

func newBandWriter(info device.Info) *bandWriter {
	second := recent.NewSecond(info.Rate, len(info.Channels))
	w := &bandWriter{
		rate: info.Rate, second: second, meter: recent.NewMeter(info.Rate, second.Len()), window: make([]float32, second.Len()),
		opening: fmt.Appendf(nil, `{"source":%s,"start":`, quote(info.Name)), end: -1,
	}
	for c, channel := range info.Channels {
		w.names = append(w.names, quote(cmp.Or(channel.Name, "ch"+strconv.Itoa(c+1))))
	}
	return w
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // any string can be marshalled
	return quoted
}

// write emits a line for each window that the block completes. No window spans a gap that a model's would not.
func (w *bandWriter) write(b *device.Block, emit func([]byte)) {
	if w.end < 0 || b.Break || b.Index != w.end && !pipeline.Bridges(b.Index-w.end, w.rate) {
		w.due = b.Index + int64(len(w.window))
	}
	w.end = b.End()
	for at, channels := b.Index, len(w.names); at < w.end; {
		until := min(max(w.due, at+1), w.end)
		w.second.Write(b.Samples[int(at-b.Index)*channels:int(until-b.Index)*channels], b.LeadOff)
		if at = until; at >= w.due {
			emit(w.format(at - int64(len(w.window))))
			w.due += int64(max(1, len(w.window)/bandsPerSecond))
		}
	}
}

func (w *bandWriter) format(first int64) []byte {
	b := strconv.AppendFloat(append(w.line[:0], w.opening...), float64(first)/w.rate, 'f', -1, 64)
	b = strconv.AppendInt(append(b, `,"sample":`...), first, 10)
	b = append(b, `,"bands":{`...)
	for c, name := range w.names {
		b = append(append(b, name...), ":{"...)
		w.second.Channel(w.window, c)
		for i, power := range w.meter.Powers(w.window) {
			b = append(append(append(b, '"'), recent.Bands[i].Name...), `":`...)
			b = append(strconv.AppendFloat(b, float64(power), 'g', 4, 32), ',')
		}
		b = append(b[:len(b)-1], "},"...)
	}
	w.line = append(b[:len(b)-1], "}}\n"...)
	return w.line
}
