package console

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// Quick work shows no progress, and a log gets a line only now and then.
	barPeriod = 200 * time.Millisecond
	logPeriod = 10 * time.Second

	barWidth = 24
)

// Escape codes for rows that are redrawn in place, which a wrapped row would upset.
const (
	WrapOff  = "\x1b[?7l"
	WrapOn   = "\x1b[?7h"
	ClearRow = "\x1b[K"
)

// Bar gives the two parts of a bar that shows a share from 0 to 1.
func Bar(share float64) (full, empty string) {
	n := max(0, min(barWidth, int(share*barWidth+0.5)))
	return strings.Repeat("█", n), strings.Repeat("·", barWidth-n)
}

// Progress shows how far long work has come: as a bar on a terminal, and as
// occasional lines elsewhere. It is safe for concurrent use.
type Progress struct {
	console *Console
	period  time.Duration

	mu    sync.Mutex
	last  time.Time
	drawn bool
}

// Progress starts a display. The caller must Close it before printing.
func (c *Console) Progress() *Progress {
	p := &Progress{console: c, period: logPeriod, last: time.Now()}
	if IsTerminal(c.Err) {
		p.period = barPeriod
	}
	return p
}

// Set reports that done of the total steps of a stage are finished.
func (p *Progress) Set(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.last) < p.period {
		return
	}
	p.last = time.Now()
	if p.period == logPeriod {
		p.console.Notef("%s: %d of %d", stage, done, total)
		return
	}
	full, empty := Bar(float64(done) / float64(max(total, 1)))
	fmt.Fprintf(p.console.Err, "\r%s%s%s %s: %d of %d%s%s", WrapOff, full, empty, Text(stage), done, total, ClearRow, WrapOn)
	p.drawn = true
}

// Close removes the bar.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.console.Err, "\r", ClearRow)
		p.drawn = false
	}
}
