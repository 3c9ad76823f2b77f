package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	maxClasses = 8
	clearEnd   = "\x1b[J"
)

// A style is an SGR parameter.
type style string

const (
	plain, bold, faint style = "0", "1", "2"
	red, green, yellow style = "31", "32", "33"
	blue               style = "34"
)

// A panel is a few rows at the bottom of a terminal, redrawn in place.
type panel struct {
	screen io.Writer
	color  bool
	shown  []string
}

// newPanel returns nil unless the stream is a terminal that can move its cursor.
func newPanel(screen io.Writer) *panel {
	if !inForeground(screen) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &panel{screen: screen, color: os.Getenv("NO_COLOR") == ""}
}

// draw lets notes scroll away above the panel.
func (p *panel) draw(notes []string, s station.Status, prompt string) {
	rows := p.rows(s)
	if prompt != "" && (s.Recording.On || s.Model != nil && s.Model.Locked) {
		rows = append(rows, p.row("marker", p.paint(faint, prompt)))
	}
	if file, ok := p.screen.(*os.File); ok {
		if _, height, err := term.GetSize(int(file.Fd())); err == nil && height > 1 {
			rows = rows[:min(len(rows), height-1)]
		}
	}
	if len(notes) == 0 && slices.Equal(rows, p.shown) {
		return
	}
	text := "\r"
	if len(p.shown) > 0 {
		text += fmt.Sprintf("\x1b[%dA", len(p.shown))
	}
	for _, note := range notes {
		// Clearing from the screen's corner would put a copy of the panel into the
		// scrollback. The space saves a last character that stands in the last column.
		text += console.Text(note) + " " + console.ClearRow + "\r\n"
	}
	text += console.WrapOff + strings.Join(rows, console.ClearRow+"\r\n") + console.ClearRow + "\r\n" + clearEnd + console.WrapOn
	_, _ = io.WriteString(p.screen, text) // a terminal that has gone is no reason to stop
	p.shown = rows
}

// close leaves the last picture standing, without the prompt.
func (p *panel) close(s station.Status) { p.draw(nil, s, "") }

// paint is the only way onto the screen for text from outside.
func (p *panel) paint(s style, text string) string {
	if !p.color || s == plain {
		return console.Text(text)
	}
	return "\x1b[" + string(s) + "m" + console.Text(text) + "\x1b[0m"
}

func (p *panel) row(label string, parts ...string) string {
	return p.paint(faint, fmt.Sprintf("%-10s", label)) + strings.Join(parts, "  ")
}

func (p *panel) rows(s station.Status) []string {
	lost, lostStyle := s.Lost+s.Recording.Lost, plain
	if lost > 0 {
		lostStyle = yellow
	}
	healthStyle := map[monitor.Health]style{monitor.OK: green, monitor.Drift: yellow, monitor.Fault: red}[s.Health]
	rows := []string{
		p.row("source", p.paint(bold, s.Source), fmt.Sprintf("%d ch at %g Hz", len(s.Electrodes), s.Rate),
			console.Clock(s.Seconds), p.paint(lostStyle, fmt.Sprintf("%d lost", lost))),
		p.row("health", p.paint(healthStyle, s.Verdict())),
		p.row("contact", p.contact(s.Electrodes)...),
	}
	if r := s.Recording; r.On {
		parts := []string{p.paint(red, "●") + " " + console.Clock(r.Seconds)}
		if s.Patient != "" {
			parts = append(parts, p.paint(plain, s.Patient))
		}
		if r.FreeBytes >= 0 {
			parts = append(parts, fmt.Sprintf("%.1f GB left", float64(r.FreeBytes)/1e9))
		}
		rows = append(rows, p.row("recording", append(parts, p.paint(faint, r.File))...))
	}
	if c := s.Calibration; c.Stage == station.Cueing {
		cue := p.paint(bold, "get ready")
		if c.Trial > 0 {
			cue = p.paint(bold+";7", " "+c.Cue+" ")
		}
		return append(rows, p.row("trial", p.bar(c.Progress), fmt.Sprintf("%d of %d", c.Trial, c.Trials)), p.row("cue", cue))
	}
	if s.Model != nil {
		rows = append(rows, p.model(s.Model)...)
	}
	return rows
}

func (p *panel) contact(electrodes []live.Electrode) []string {
	var poor []string
	good := 0
	for _, e := range electrodes {
		switch {
		case e.Contact == "ok":
			good++
		case e.Fault() != "":
			poor = append(poor, p.paint(red, e.Name+" "+e.Contact))
		case e.Contact != "unknown":
			poor = append(poor, p.paint(yellow, e.Name+" "+e.Contact))
		}
	}
	if good+len(poor) == 0 {
		return []string{"waiting for signal"}
	}
	return append([]string{fmt.Sprintf("%d of %d good", good, len(electrodes))}, poor...)
}

// model leaves out the figures of a decision that a fault has voided.
func (p *panel) model(m *live.ModelStatus) []string {
	rows := []string{p.decision(m)}
	if !m.Stands {
		return rows
	}
	// Of many classes, only the likeliest are shown.
	ranked := slices.Sorted(slices.Values(m.Probabilities))
	for i, class := range m.Classes {
		if share := m.Probabilities[i]; share >= ranked[max(0, len(ranked)-maxClasses)] && len(rows) <= maxClasses {
			rows = append(rows, p.row("", p.bar(float64(share)), fmt.Sprintf("%3.0f %%", 100*share), p.paint(plain, class)))
		}
	}
	var layers []string
	for _, l := range m.Layers {
		tone := plain
		if l.Entropy < l.Low || l.Entropy > l.High {
			tone = yellow
		}
		layers = append(layers, p.paint(tone, fmt.Sprintf("%.2f", l.Entropy))+p.paint(faint, fmt.Sprintf(" (usually %.2f–%.2f)", l.Low, l.High)))
	}
	if layers != nil {
		rows = append(rows, p.row("entropy", layers...))
	}
	return rows
}

func (p *panel) decision(m *live.ModelStatus) string {
	title, parts := "state", []string{p.paint(bold, m.State)}
	switch {
	case m.Value != nil:
		title, parts = "value", []string{p.paint(bold, console.Figure(float64(*m.Value), 4)), p.paint(plain, m.Target)}
	case m.Target != "":
		title = "value"
	case m.Locked && m.Stands:
		title, parts = "trial", []string{p.paint(bold, m.Label)}
	case m.Locked && !m.Decided:
		title, parts = "trial", []string{"waiting for a marker"}
	}
	if m.Locked && m.Decided {
		parts = append(parts, p.paint(faint, "after the marker "+m.Marker))
	}
	if m.Stands && m.ExpectedAccuracy > 0 {
		parts = append(parts, p.paint(faint, fmt.Sprintf("about %.0f %% right", 100*m.ExpectedAccuracy)))
	}
	return p.row(title, parts...)
}

func (p *panel) bar(share float64) string {
	full, empty := console.Bar(share)
	return p.paint(blue, full) + p.paint(faint, empty)
}
