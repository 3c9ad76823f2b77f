// Package decisions writes a model's decisions as lines, for programs and for
// people, without allocating. Every command uses it, so a replay prints what
// was printed live.
package decisions

import (
	"encoding/json"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/model"
)

// An Encoder formats the decisions made on one source, on one goroutine.
type Encoder struct {
	classes []string
	source  string
	start   time.Time
	// The few texts that recur are escaped once.
	quoted, plain map[string]string
}

// NewEncoder returns an encoder for a model's classes. start is the wall-clock
// time of the source's frame 0, or the zero time if that is unknown.
func NewEncoder(classes []string, source string, start time.Time) *Encoder {
	e := &Encoder{classes: classes, quoted: map[string]string{}, plain: map[string]string{}}
	e.setSource(source, start)
	return e
}

func (e *Encoder) setSource(source string, start time.Time) {
	delete(e.quoted, e.source)
	e.source, e.start = source, start
}

// AppendJSON appends the decision as one line of JSON.
func (e *Encoder) AppendJSON(b []byte, d *model.Decision) []byte {
	b = e.appendQuoted(append(b, `{"source":`...), e.source)
	b = strconv.AppendFloat(append(b, `,"start":`...), d.Start, 'f', -1, 64)
	b = strconv.AppendInt(append(b, `,"sample":`...), d.Sample, 10)
	if !e.start.IsZero() {
		at := e.start.Add(time.Duration(d.Start * float64(time.Second))).Round(time.Millisecond)
		b = append(at.AppendFormat(append(b, `,"time":"`...), "2006-01-02T15:04:05.000Z07:00"), '"')
	}
	b = e.appendQuoted(append(b, `,"label":`...), d.Label)
	b = append(b, `,"probabilities":{`...)
	for class, p := range d.Probabilities {
		b = e.appendQuoted(comma(b, class), e.classes[class])
		b = strconv.AppendFloat(append(b, ':'), float64(p), 'g', -1, 32)
	}
	b = e.appendQuoted(append(b, `},"state":`...), d.State)
	b = append(b, `,"entropy":[`...)
	for i, nats := range d.Entropy {
		b = appendStatistic(comma(b, i), nats)
	}
	b = append(append(b, `],"health":"`...), d.Health.String()...)
	b = append(b, '"')
	if d.Cause != "" {
		b = e.appendQuoted(append(b, `,"cause":`...), d.Cause)
	}
	return append(appendMonitor(b, d), "}\n"...)
}

func appendMonitor(b []byte, d *model.Decision) []byte {
	if len(d.Layers) == 0 {
		return b
	}
	b = appendStatistic(append(b, `,"distance":`...), d.Distance)
	b = append(b, `,"layers":[`...)
	for i, layer := range d.Layers {
		b = appendStatistic(append(comma(b, i), `{"pooled":`...), layer.Pooled)
		b = appendStatistic(append(b, `,"kl":`...), layer.KL)
		b = appendStatistic(append(b, `,"dead":`...), layer.Dead)
		b = append(appendStatistic(append(b, `,"distance":`...), layer.Distance), '}')
	}
	return append(b, ']')
}

// AppendText appends the decision as one line for people.
func (e *Encoder) AppendText(b []byte, d *model.Decision) []byte {
	width := len(model.Unknown)
	for _, class := range e.classes {
		width = max(width, utf8.RuneCountInString(class))
	}
	if d.End > 0 {
		b = append(appendRight(b, d.Start, 2, 9), " s  "...)
	} else {
		b = append(appendRight(append(b, "row"...), float64(d.Sample+1), 0, 7), "  "...)
	}
	b = e.appendPlain(b, d.Label, width)
	b = appendRight(b, 100*float64(d.Probabilities[d.Class]), 0, 4)
	b = e.appendPlain(append(b, " %  state "...), d.State, width)
	b = append(b, "  entropy"...)
	for _, nats := range d.Entropy {
		b = appendRight(b, float64(nats), 2, 5)
	}
	b = append(append(b, "  "...), d.Health.String()...)
	if d.Cause != "" {
		b = e.appendPlain(append(b, ": "...), d.Cause, 0)
	}
	return append(b, '\n')
}

func (e *Encoder) appendQuoted(b []byte, text string) []byte {
	quoted, known := e.quoted[text]
	if !known {
		encoded, _ := json.Marshal(text) // any string can be marshalled
		quoted = string(encoded)
		e.quoted[text] = quoted
	}
	return append(b, quoted...)
}

func (e *Encoder) appendPlain(b []byte, text string, width int) []byte {
	plain, known := e.plain[text]
	if !known {
		plain = console.Text(text)
		e.plain[text] = plain
	}
	return appendSpaces(append(b, plain...), width-utf8.RuneCountInString(plain))
}

func comma(b []byte, index int) []byte {
	if index > 0 {
		return append(b, ',')
	}
	return b
}

// appendStatistic keeps five digits, which is more than any of them means.
func appendStatistic(b []byte, value float32) []byte {
	return strconv.AppendFloat(b, float64(value), 'g', 5, 32)
}

func appendRight(b []byte, value float64, decimals, width int) []byte {
	var room [32]byte
	digits := strconv.AppendFloat(room[:0], value, 'f', decimals, 64)
	return append(appendSpaces(b, width-len(digits)), digits...)
}

func appendSpaces(b []byte, count int) []byte {
	for range count {
		b = append(b, ' ')
	}
	return b
}
