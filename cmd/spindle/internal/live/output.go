package live

import (
	"context"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/decisions"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device"
)

// An Output takes a session's decisions somewhere.
type Output interface {
	// Decide is called for each decision, on the goroutine that classifies. It
	// must not allocate, nor wait unless the session is lossless.
	Decide(d *Decision)
	// Serve does the work that may block, on a goroutine of its own. Its context
	// is done after the last decision.
	Serve(ctx context.Context, s *Session)
	// Status may be called from any goroutine. An embedded Tally provides it.
	Status() OutputStatus
}

// A SignalOutput also takes the samples. Signal is called on the goroutine that
// acquires, and must neither allocate nor wait.
type SignalOutput interface {
	Output
	Signal(b *device.Block)
}

// farewell is how long an output may take to deliver what it holds at the end.
const farewell = 2 * time.Second

// Overtime returns a context that ends a short while after ctx does, for an
// output to finish its deliveries in.
func Overtime(ctx context.Context) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })
	return late, func() { stop(); cancel() }
}

// A Decision is valid only during the call that passes it.
type Decision struct {
	model.Decision
	encoder *decisions.Encoder
}

// AppendJSON appends the decision's JSON line.
func (d *Decision) AppendJSON(line []byte) []byte { return d.encoder.AppendJSON(line, &d.Decision) }

// AppendText appends the decision's line for people.
func (d *Decision) AppendText(line []byte) []byte { return d.encoder.AppendText(line, &d.Decision) }

// OutputStatus says how an output is faring.
type OutputStatus struct {
	Name string `json:"name"`
	// Dropped counts the decisions that it could not deliver.
	Dropped int64  `json:"dropped"`
	Problem string `json:"problem,omitempty"`
}

// A Tally keeps an output's status. It is safe for concurrent use.
type Tally struct {
	Name    string
	mu      sync.Mutex
	dropped int64
	problem error
}

// Drop counts decisions that were not delivered.
func (t *Tally) Drop(decisions int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropped += decisions
}

// SetProblem records why the output is not working, or with nil that it is.
func (t *Tally) SetProblem(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.problem = err
}

// Err returns the problem.
func (t *Tally) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.problem
}

// Status returns what has been recorded.
func (t *Tally) Status() OutputStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return OutputStatus{t.Name, t.dropped, describe(t.problem)}
}

func describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
