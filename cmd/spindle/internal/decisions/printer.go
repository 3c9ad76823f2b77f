package decisions

import (
	"bufio"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
)

// A Printer writes the decisions on a whole data set.
type Printer struct {
	*bufio.Writer
	set       *dataset.Set
	json      bool
	encoder   *Encoder
	recording int
	line      []byte
}

// NewPrinter returns a printer of JSON lines, or of lines for people under each
// file's name. The caller must Flush it.
func NewPrinter(w *bufio.Writer, classes []string, set *dataset.Set, json bool) *Printer {
	return &Printer{Writer: w, set: set, json: json, encoder: NewEncoder(classes, "", time.Time{}), recording: -1}
}

// Print writes one decision.
func (p *Printer) Print(v *model.Visit) error {
	p.line = p.line[:0]
	if v.Recording != p.recording {
		if !p.json && v.Source != p.encoder.Source {
			p.line = append(append(p.line, console.Text(v.Source)...), '\n')
		}
		var start time.Time
		if p.set.Table == nil {
			start = p.set.Recordings[v.Recording].Start
		}
		p.recording = v.Recording
		p.encoder.Source, p.encoder.Start = v.Source, start
	}
	if p.json {
		p.line = p.encoder.AppendJSON(p.line, v.Decision)
	} else {
		p.line = p.encoder.AppendText(p.line, v.Decision)
	}
	_, err := p.Write(p.line)
	return err
}
