package history

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	longestLine = 1 << 16
	mostLayers  = 10
)

type decision struct {
	Start    *float64  `json:"start"`
	State    string    `json:"state"`
	Marker   string    `json:"marker"`
	Value    *float64  `json:"value"`
	Model    string    `json:"model"`
	Health   string    `json:"health"`
	Cause    string    `json:"cause"`
	Entropy  []float64 `json:"entropy"`
	Distance *float64  `json:"distance"`
}

// A logReader draws each decision from its start until the next one's. The log
// does not state the hop, so a step that is far longer than one beside it is
// taken to be a hole, and the decision before it lasts that shorter step.
type logReader struct {
	*Run
	// waiting holds the last two decisions, whose steps are not yet known.
	waiting []decision
	// before is the step that led to the first of them.
	before  float64
	skipped int
}

// logOf is where the recorder keeps the decisions made on a file.
func logOf(recording string) string {
	recording = strings.TrimSuffix(recording, ".gz")
	return strings.TrimSuffix(recording, filepath.Ext(recording)) + ".jsonl"
}

func (r *Run) readLogs(ctx context.Context) error {
	l := logReader{Run: r, before: math.Inf(1)}
	missing := 0
	for _, path := range r.Files {
		if err := l.read(ctx, logOf(path)); errors.Is(err, fs.ErrNotExist) {
			missing++
		} else if err != nil {
			return err
		}
	}
	for len(l.waiting) > 0 {
		l.drawFirst()
	}
	if missing == len(r.Files) {
		r.Notes = append(r.Notes, "No .jsonl log lies beside "+filepath.Base(r.Files[0])+", so there is no health or entropy. A run writes one while it has a model.")
	} else if missing > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Files of this run with no .jsonl log beside them: %d of %d.", missing, len(r.Files)))
	}
	if l.skipped > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Lines of the log left out, as damaged, out of order or outside the recording: %d.", l.skipped))
	}
	return nil
}

func (l *logReader) read(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, longestLine)
	for ctx.Err() == nil {
		// A line that is too long comes in pieces, none of which is a decision.
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line = bytes.Trim(line, "\ufeff\x00 \t\r"); len(line) > 0 {
			l.take(line)
		}
	}
	return ctx.Err()
}

func (l *logReader) take(line []byte) {
	var d decision
	if json.Unmarshal(line, &d) != nil || !l.fits(d) {
		l.skipped++
		return
	}
	l.Decisions++
	if d.Model != "" && !slices.Contains(l.Models, d.Model) {
		l.Models = append(l.Models, d.Model)
	}
	if d.Marker != "" {
		l.drawLocked(d)
	} else if l.waiting = append(l.waiting, d); len(l.waiting) > 2 {
		l.drawFirst()
	}
}

// fits reports whether a line is a decision on this recording, in its turn. Markers may come out of turn.
func (l *logReader) fits(d decision) bool {
	if d.Start == nil || d.Health == "" || !l.grid.holds(*d.Start) {
		return false
	}
	return d.Marker != "" || len(l.waiting) == 0 || *d.Start > *l.waiting[len(l.waiting)-1].Start
}

// step is the time from one waiting decision to the next, or infinite if there is none.
func (l *logReader) step(i int) float64 {
	if i+1 >= len(l.waiting) {
		return math.Inf(1)
	}
	return *l.waiting[i+1].Start - *l.waiting[i].Start
}

func (l *logReader) drawFirst() {
	d, length := l.waiting[0], l.step(0)
	if usual := min(l.before, l.step(1)); length > 1.5*usual {
		length = usual
	}
	l.draw(d, *d.Start, min(*d.Start+length, l.grid.end))
	l.before, l.waiting = l.step(0), slices.Delete(l.waiting, 0, 1)
}

// drawLocked gives a decision no length, since it answers for its marker alone.
func (r *Run) drawLocked(d decision) {
	answer := Event{Kind: kindDecision, Start: *d.Start, Text: d.State, Marker: d.Marker}
	if d.Value != nil {
		answer.Text, answer.value = fmt.Sprint(*d.Value), true
	}
	r.events.add(answer)
	d.State = ""
	r.draw(d, *d.Start, *d.Start)
}

func (r *Run) draw(d decision, from, to float64) {
	if d.State != "" {
		r.events.extend(kindState, d.State, from, to)
	}
	r.health.extend(kindHealth, d.Health, from, to)
	if d.Cause != "" {
		r.events.extend(d.Health, d.Cause, from, to)
	}
	g := &r.grid
	to = max(to, from+instant)
	for layer, nats := range d.Entropy[:min(len(d.Entropy), mostLayers)] {
		if layer == len(r.entropy) {
			r.entropy = append(r.entropy, nil)
		}
		r.entropy[layer] = r.entropy[layer].with(g, from, to, nats)
	}
	if d.Distance != nil {
		r.distance = r.distance.with(g, from, to, *d.Distance)
	}
	if d.Value != nil {
		r.value = r.value.with(g, from, to, *d.Value)
	}
}
