// Package decisions writes a model's decisions as lines, for programs and for
// people, without allocating. Every command uses it, so a replay prints what
// was printed live.
package decisions

import (
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/model"
)

// An Encoder adds lines for people to the library's JSON. It serves one goroutine.
type Encoder struct {
	model.Encoder
	// The few texts that recur are made safe for a terminal once.
	plain map[string]string
}

// maxPlain bounds the texts remembered, since markers may all differ.
const maxPlain = 1024

// NewEncoder returns an encoder for a model's classes. start is the wall-clock
// time of the source's frame 0, or the zero time if that is unknown.
func NewEncoder(classes []string, source string, start time.Time) *Encoder {
	return &Encoder{model.Encoder{Classes: classes, Source: source, Start: start}, map[string]string{}}
}

// AppendText appends the decision as one line for people.
func (e *Encoder) AppendText(b []byte, d *model.Decision) []byte {
	width := len(model.Unknown)
	for _, class := range e.Classes {
		width = max(width, utf8.RuneCountInString(class))
	}
	if d.End > 0 {
		b = append(appendRight(b, d.Start, 2, 9), " s  "...)
	} else {
		b = append(appendRight(append(b, "row"...), float64(d.Sample+1), 0, 7), "  "...)
	}
	if d.Marker != "" {
		b = append(e.appendPlain(append(b, "at "...), d.Marker, width), "  "...)
	}
	if len(e.Classes) == 0 {
		b = strconv.AppendFloat(append(b, "value "...), float64(d.Value), 'g', 5, 32)
	} else {
		b = e.appendPlain(b, d.Label, width)
		b = appendRight(b, 100*float64(d.Probabilities[d.Class]), 0, 4)
		b = e.appendPlain(append(b, " %  state "...), d.State, width)
	}
	b = append(b, "  entropy"...)
	for _, nats := range d.Entropy {
		b = appendRight(b, float64(nats), 2, 5)
	}
	b = append(append(b, "  "...), d.Health.String()...)
	if d.Cause != "" {
		b = e.appendPlain(append(b, ": "...), d.Cause, 0)
	}
	if d.Contact != "" && d.Cause == "" {
		b = append(e.appendPlain(append(b, " ("...), d.Contact, 0), ')')
	}
	return append(b, '\n')
}

func (e *Encoder) appendPlain(b []byte, text string, width int) []byte {
	plain, known := e.plain[text]
	if !known {
		if len(e.plain) == maxPlain {
			clear(e.plain)
		}
		plain = console.Text(text)
		e.plain[text] = plain
	}
	return appendSpaces(append(b, plain...), width-utf8.RuneCountInString(plain))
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
