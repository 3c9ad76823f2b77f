// Package pin drives GPIO lines from a session: by its model's answer, or by its health.
package pin

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/live"
)

// A sensor that falls silent makes no decision to say so, so an active pin looks this often.
const activePoll = 100 * time.Millisecond

// A Line is a GPIO line that can be driven.
type Line interface {
	Out(gpio.Level) error
	Close() error
}

// A Rule says when a line is active.
type Rule struct {
	// Line names the line.
	Line string
	// Test is '=' for a state, and '<' or '>' for a regression's value.
	Test  byte
	State string
	Limit float32
}

// ParseRule reads LINE=STATE, LINE>NUMBER or LINE<NUMBER.
func ParseRule(text string) (Rule, error) {
	if at := strings.IndexAny(text, "=<>"); at > 0 && at < len(text)-1 {
		r := Rule{Line: text[:at], Test: text[at]}
		if r.Test == '=' {
			r.State = text[at+1:]
			return r, nil
		}
		if limit, err := strconv.ParseFloat(text[at+1:], 32); err == nil && !math.IsNaN(limit) {
			r.Limit = float32(limit)
			return r, nil
		}
	}
	return Rule{}, fmt.Errorf("pin %s must be LINE=STATE, or for a value LINE>NUMBER or LINE<NUMBER", text)
}

// Check says why the rule could never hold with a model.
func (r Rule) Check(m *model.Model) error {
	switch {
	case m.Target != "" && r.Test == '=':
		return fmt.Errorf("the model gives a value of %s, so pin %s must be LINE>NUMBER or LINE<NUMBER", m.Target, r.Line)
	case m.Target == "" && !slices.Contains(m.Classes, r.State):
		return fmt.Errorf("pin %s must be LINE=STATE, where STATE is one of %s", r.Line, strings.Join(m.Classes, ", "))
	}
	return nil
}

func (r Rule) holds(s *live.Session) bool {
	if r.Test == '=' {
		return r.State != model.Unknown && s.State() == r.State
	}
	value, ok := s.Value()
	return ok && (r.Test == '>' && value > r.Limit || r.Test == '<' && value < r.Limit)
}

// driver sets a line only when its level is to change.
type driver struct {
	live.Tally
	line     Line
	active   gpio.Level
	isActive bool
}

func (d *driver) set(active bool) error {
	if active == d.isActive {
		return nil
	}
	err := d.line.Out(d.active == gpio.Level(active))
	if err == nil {
		d.isActive = active
	}
	return err
}

// Close releases the line.
func (d *driver) Close() error { return d.line.Close() }

// An Output is a line that is active while a rule holds.
type Output struct {
	driver
	rule    Rule
	decided chan *model.Model
}

// New takes a line that is inactive.
func New(rule Rule, line Line, active gpio.Level) *Output {
	return &Output{driver{Tally: live.Tally{Name: rule.Line, Unproven: true}, line: line, active: active}, rule, make(chan *model.Model, 1)}
}

// Decide wakes Serve.
func (p *Output) Decide(d *live.Decision) {
	select {
	case p.decided <- d.By:
	default:
	}
}

// Serve makes the line follow the rule, and leaves it inactive.
func (p *Output) Serve(ctx context.Context, s *live.Session) {
	defer func() {
		if err := p.set(false); err != nil {
			p.SetProblem(err)
		}
	}()
	poll := time.NewTimer(activePoll)
	poll.Stop()
	defer poll.Stop()
	for misfit := error(nil); ; {
		select {
		case m := <-p.decided:
			misfit = p.rule.Check(m)
		case <-poll.C:
		case <-ctx.Done():
			return
		}
		p.SetProblem(cmp.Or(p.set(p.rule.holds(s)), misfit))
		if p.isActive {
			poll.Reset(activePoll)
		}
	}
}
