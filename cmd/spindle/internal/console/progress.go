package console

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Quick work shows no progress, and a log gets a line only now and then.
const (
	barDelay  = 300 * time.Millisecond
	logPeriod = 10 * time.Second
)

// Progress shows how far long work has come: as a bar on a terminal, and as
// occasional lines elsewhere. It is safe for concurrent use.
type Progress struct {
	console *Console
	mu      sync.Mutex
	due     time.Time
	bar     *progressbar.ProgressBar
}

// Progress starts a display. The caller must Close it before printing.
func (c *Console) Progress() *Progress {
	delay := logPeriod
	if IsTerminal(c.Err) {
		delay = barDelay
	}
	return &Progress{console: c, due: time.Now().Add(delay)}
}

// Set reports that done of the total steps of a stage are finished.
func (p *Progress) Set(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.due) {
		return
	}
	if !IsTerminal(p.console.Err) {
		p.console.Notef("%s: %d of %d", stage, done, total)
		p.due = time.Now().Add(logPeriod)
		return
	}
	// A bar that has reached its end draws no more, so the next stage needs a new one.
	if p.bar == nil || p.bar.IsFinished() {
		p.bar = progressbar.NewOptions(max(total, 1),
			progressbar.OptionSetWriter(p.console.Err),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionShowCount(),
			progressbar.OptionClearOnFinish())
	}
	p.bar.ChangeMax(max(total, 1))
	p.bar.Describe(Text(stage))
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop the work
}

// Close removes the bar.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
