package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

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
// acquires, between two reads, and must neither allocate nor wait.
type SignalOutput interface {
	Output
	Signal(b *device.Block)
}

// grace is how long an output may take to deliver what it holds at the end.
const grace = 2 * time.Second

// Overtime returns a context that ends a short while after ctx does, for an
// output to finish its deliveries in.
func Overtime(ctx context.Context) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}

// serveOutputs returns what ends them, and says which never worked.
func (s *Session) serveOutputs(ctx context.Context) (finish func() error) {
	// After an interrupt, an output that is stuck is first dismissed and then abandoned.
	dismissed, dismiss := Overtime(ctx)
	var serving sync.WaitGroup
	for _, output := range s.options.Outputs {
		serving.Go(func() { output.Serve(dismissed, s) })
	}
	return func() (err error) {
		dismiss()
		served := make(chan struct{})
		go func() { serving.Wait(); close(served) }()
		select {
		case <-served:
		case <-ctx.Done():
			select {
			case <-served:
			case <-time.After(grace + time.Second):
			}
		}
		for _, output := range s.options.Outputs {
			if status := output.Status(); status.NeverWorked {
				err = errors.Join(err, fmt.Errorf("%s never worked: %s", status.Name, status.Problem))
			}
		}
		return err
	}
}

// A Decision is valid only during the call that passes it.
type Decision struct {
	model.Decision
	// By is the model that made it.
	By *model.Model

	encoder *model.Encoder
}

// AppendJSON appends the decision's JSON line.
func (d *Decision) AppendJSON(line []byte) []byte { return d.encoder.AppendJSON(line, &d.Decision) }

// OutputStatus says how an output is faring.
type OutputStatus struct {
	Name string `json:"name"`
	// Dropped counts the decisions that it could not deliver.
	Dropped int64  `json:"dropped"`
	Problem string `json:"problem,omitempty"`
	// NeverWorked is set if it has had a problem ever since the start, which is a fault of the session.
	NeverWorked bool `json:"never_worked,omitempty"`
}

// A Tally keeps an output's status. It is safe for concurrent use.
type Tally struct {
	Name string
	// Unproven says that the output is not known to work until SetProblem(nil) says so.
	Unproven bool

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
	t.problem, t.Unproven = err, t.Unproven && err != nil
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
	return OutputStatus{t.Name, t.dropped, describe(t.problem), t.Unproven && t.problem != nil}
}

func describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
