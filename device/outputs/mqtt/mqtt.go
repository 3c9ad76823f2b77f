// Package mqtt publishes a session's decisions and health to an MQTT broker.
package mqtt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/spindle-eeg/spindle/device/internal/queue"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	queuedDecisions = 4096
	queuedBytes     = 1 << 20
	mostInFlight    = 20
	atLeastOnce     = 1

	// A goodbye that is not sent within disconnectWait makes the broker publish the will.
	disconnectWait  = 2 * time.Second
	healthPoll      = time.Second
	healthHeartbeat = 10 * time.Second
	firstRetry      = 250 * time.Millisecond
	longestRetry    = 30 * time.Second

	willMessage    = `{"health":"offline","cause":"connection lost"}`
	stoppedMessage = `{"health":"offline","cause":"stopped"}`
)

// An Output publishes each decision to TOPIC/decision, and keeps the session's
// health retained at TOPIC/health.
//
// It reconnects and resends by itself, because the client library would keep
// messages without bound during an outage.
type Output struct {
	live.Tally
	options *mqtt.ClientOptions
	topic   string
	queue   *queue.Queue[struct{}, byte]
	line    []byte
	queued  atomic.Int64

	// The rest belongs to Serve.
	unconfirmed []message
	confirmed   int64
}

type message struct {
	payload []byte
	token   mqtt.Token
}

// New checks the options. It does not connect, since a run must start whether
// or not the broker is there.
func New(o Options) (*Output, error) {
	options, topic, err := o.clientOptions()
	if err != nil {
		return nil, err
	}
	options.SetWill(topic+"/health", willMessage, atLeastOnce, true)
	return &Output{
		Tally: live.Tally{Name: "mqtt", Unproven: true}, options: options, topic: topic,
		queue: queue.New[struct{}, byte](queuedDecisions, queuedBytes),
	}, nil
}

// Decide queues a decision.
func (m *Output) Decide(d *live.Decision) {
	m.line = d.AppendJSON(m.line[:0])
	if m.queue.Put(struct{}{}, bytes.TrimSuffix(m.line, []byte("\n")), false) {
		m.queued.Add(1)
	} else {
		m.Drop(1)
	}
}

// Serve keeps a connection until ctx is done, and then delivers what it can.
func (m *Output) Serve(ctx context.Context, s *live.Session) {
	late, cancel := live.Overtime(ctx)
	defer cancel()
	context.AfterFunc(ctx, m.queue.Close)
	payloads := make(chan []byte)
	go m.unqueue(late, payloads)
	defer func() { m.Drop(m.queued.Load() - m.confirmed) }()

	for pause := firstRetry; ; pause = min(2*pause, longestRetry) {
		began := time.Now()
		err := m.connectAndPublish(late, s, payloads)
		m.SetProblem(err)
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestRetry {
			pause = firstRetry
		}
		// The jitter keeps a fleet from storming a broker that has just come back.
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
		}
	}
}

func (m *Output) unqueue(ctx context.Context, payloads chan<- []byte) {
	defer close(payloads)
	for batch := range m.queue.Batches() {
		for i := range batch.Len() {
			_, line := batch.At(i)
			select {
			case payloads <- bytes.Clone(line):
			case <-ctx.Done():
				return
			}
		}
	}
}

// connectAndPublish returns nil once payloads is closed and all are confirmed.
func (m *Output) connectAndPublish(ctx context.Context, s *live.Session, payloads <-chan []byte) error {
	ctx, lost := context.WithCancelCause(ctx)
	defer lost(nil)
	client := mqtt.NewClient(m.options.SetConnectionLostHandler(func(_ mqtt.Client, err error) { lost(err) }))
	defer client.Disconnect(uint(disconnectWait.Milliseconds()))
	if err := await(ctx, client.Connect()); err != nil {
		return err
	}
	m.SetProblem(nil)
	if err := m.publish(ctx, client, s, payloads); err != nil {
		return err
	}
	// A clean disconnection cancels the will.
	return await(ctx, client.Publish(m.topic+"/health", atLeastOnce, true, stoppedMessage))
}

func (m *Output) publish(ctx context.Context, client mqtt.Client, s *live.Session, payloads <-chan []byte) error {
	send := func(payload []byte) message {
		return message{payload, client.Publish(m.topic+"/decision", atLeastOnce, false, payload)}
	}
	for i, old := range m.unconfirmed {
		m.unconfirmed[i] = send(old.payload)
	}
	health := healthReporter{client: client, topic: m.topic + "/health"}
	health.report(s.Brief())
	ticker := time.NewTicker(healthPoll)
	defer ticker.Stop()

	for payloads != nil || len(m.unconfirmed) > 0 {
		next, oldest := payloads, (<-chan struct{})(nil)
		if len(m.unconfirmed) >= mostInFlight {
			next = nil
		}
		if len(m.unconfirmed) > 0 {
			oldest = m.unconfirmed[0].token.Done()
		}
		select {
		case payload, more := <-next:
			if more {
				m.unconfirmed = append(m.unconfirmed, send(payload))
			} else {
				payloads = nil
			}
		case <-oldest:
			if err := m.unconfirmed[0].token.Error(); err != nil {
				return err
			}
			m.unconfirmed, m.confirmed = m.unconfirmed[1:], m.confirmed+1
		case <-ticker.C:
			health.report(s.Brief())
		case <-ctx.Done():
			client.Publish(health.topic, atLeastOnce, true, stoppedMessage)
			return silence(ctx)
		}
	}
	return nil
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return silence(ctx)
	}
}

func silence(ctx context.Context) error {
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New("the broker did not answer in time")
}

// A healthReporter publishes health when it changes, and now and then besides.
type healthReporter struct {
	client  mqtt.Client
	topic   string
	verdict string
	sent    time.Time
}

func (h *healthReporter) report(s live.Status) {
	if s.Verdict() == h.verdict && time.Since(h.sent) < healthHeartbeat {
		return
	}
	h.verdict, h.sent = s.Verdict(), time.Now()
	payload, _ := json.Marshal(struct { // plain values cannot fail
		Health    string `json:"health"`
		Cause     string `json:"cause,omitempty"`
		Source    string `json:"source"`
		Frames    int64  `json:"frames"`
		Lost      int64  `json:"lost"`
		Recording bool   `json:"recording"`
	}{s.Health.String(), s.Cause, s.Source, s.Frames, s.Lost + s.Recording.Lost, s.Recording.On})
	h.client.Publish(h.topic, atLeastOnce, true, payload)
}
