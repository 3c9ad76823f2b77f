package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/monitor"
)

func routes(s *station.Station, g *guard) http.Handler {
	page, _ := fs.Sub(pageFiles, "page") // fails only for an invalid name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /events", newFeed(s))
	mux.Handle("GET /metrics", metricsHandler(s.Session.Status))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		status := s.Session.Status()
		if status.Health == monitor.Fault {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintln(w, console.Text(status.Verdict()))
	})
	mux.Handle("GET /status", handler(func(w http.ResponseWriter, _ *http.Request) error { return reply(w, s.Status(), nil) }))

	mux.Handle("POST /marker", control(func(r request) error { return s.Mark(r.Text) }))
	mux.Handle("POST /wearer", control(func(r request) error { return s.SetWearer(r.Code) }))
	mux.Handle("POST /record/start", control(func(request) error { return s.StartRecording() }))
	mux.Handle("POST /record/stop", control(func(request) error { return s.StopRecording() }))
	mux.Handle("POST /calibration/plan", query(func(r request) (any, error) { return s.Plan(r.protocol(s)), nil }))
	mux.Handle("POST /calibration/start", control(func(r request) error { return s.Calibrate(r.protocol(s)) }))
	mux.Handle("POST /calibration/stop", control(func(request) error {
		s.StopCalibration()
		return nil
	}))

	stored := &files{station: s, turn: make(chan struct{}, 1)}
	for pattern, serve := range map[string]handler{
		"GET /recordings":               stored.listRecordings,
		"GET /recordings/{name}":        stored.sendRecording,
		"GET /recordings/{name}/report": stored.sendReport,
		"GET /models":                   stored.listModels,
		"GET /models/{id}":              stored.sendModel,
		"POST /models":                  stored.receiveModel,
		"POST /models/use":              control(func(r request) error { return s.UseModel(r.ID) }),
	} {
		mux.Handle(pattern, g.private(serve))
	}
	return mux
}

// A handler's error is its answer.
type handler func(http.ResponseWriter, *http.Request) error

type httpError struct {
	code int
	error
}

func (serve handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := serve(w, r)
	if err == nil {
		return
	}
	code := http.StatusUnprocessableEntity
	if stated, ok := errors.AsType[httpError](err); ok {
		code = stated.code
	} else if errors.Is(err, station.ErrNotStored) {
		code = http.StatusNotFound
	}
	http.Error(w, console.Flags(err.Error()), code)
}

func reply(w http.ResponseWriter, value any, err error) error {
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // the client has gone
	}
	return err
}

// A request is the JSON body of any control.
type request struct {
	Text string `json:"text"`
	Code string `json:"code"`
	ID   string `json:"id"`

	Classes  []string `json:"classes"`
	Channels []string `json:"channels"`
	Trials   *int     `json:"trials"`
	Seconds  *float64 `json:"seconds"`
}

// protocol takes what the request leaves out from the station's.
func (r request) protocol(s *station.Station) station.Protocol {
	p := s.Protocol()
	p.Classes, p.Trials = r.Classes, *cmp.Or(r.Trials, &p.Trials)
	if len(r.Channels) > 0 {
		p.Channels = r.Channels
	}
	if r.Seconds != nil {
		const day = 86400 // far past what is allowed, and short of overflow
		p.Trial = time.Duration(max(0, min(*r.Seconds, day)) * float64(time.Second))
	}
	return p
}

// query answers a request with JSON, or with no content if the answer is nil.
func query(answer func(request) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			return httpError{http.StatusRequestEntityTooLarge, err}
		}
		var asked request
		if len(body) > 0 {
			if err := json.Unmarshal(body, &asked); err != nil {
				return httpError{http.StatusBadRequest, fmt.Errorf("the body is not the JSON expected: %w", err)}
			}
		}
		value, err := answer(asked)
		if value != nil || err != nil {
			return reply(w, value, err)
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
}

func control(act func(request) error) handler {
	return query(func(r request) (any, error) { return nil, act(r) })
}
