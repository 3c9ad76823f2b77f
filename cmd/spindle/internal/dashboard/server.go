// Package dashboard serves a live session over HTTP: one page that shows and
// controls it, /status for scripts, and /metrics and /healthz for monitoring.
//
// Handlers only ever copy from the session, so no client can hold it up.
package dashboard

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	clientTimeout  = 10 * time.Second
	maxHeaderBytes = 16 << 10
)

var (
	//go:embed page
	pageFiles embed.FS
	//go:embed login.html
	loginPage []byte
)

// Decide does nothing: handlers ask the session for its latest decision.
func (*Server) Decide(*live.Decision) {}

// Serve answers requests about the session until ctx is done.
func (s *Server) Serve(ctx context.Context, _ *live.Session) {
	session := s.station
	session.Notef("the dashboard is at %s", s.URL)
	s.guard.next = routes(session, s.protocol)
	server := &http.Server{
		Handler:        &s.guard,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    clientTimeout,
		WriteTimeout:   clientTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		// Otherwise any stranger could scribble on the terminal with failed handshakes.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		s.SetProblem(err)
	}
}

// A request is the JSON body of any control.
type request struct {
	Text    string   `json:"text"`
	Classes []string `json:"classes"`
}

func routes(session *station.Station, protocol station.Protocol) http.Handler {
	page, _ := fs.Sub(pageFiles, "page") // fails only for an invalid name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /events", newFeed(session))
	mux.Handle("GET /metrics", metricsHandler(session.Status))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		status := session.Status()
		if status.Health == monitor.Fault {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintln(w, console.Text(status.Verdict()))
	})
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(session.Status()) // the client has gone
	})
	mux.Handle("POST /marker", control(func(r request) error { return session.Mark(r.Text) }))
	mux.Handle("POST /record/start", control(func(request) error { return session.StartRecording() }))
	mux.Handle("POST /record/stop", control(func(request) error { return session.StopRecording() }))
	mux.Handle("POST /calibration/start", control(func(r request) error {
		chosen := protocol
		chosen.Classes = r.Classes
		return session.Calibrate(chosen)
	}))
	mux.Handle("POST /calibration/stop", control(func(request) error {
		session.StopCalibration()
		return nil
	}))
	return mux
}

type control func(request) error

func (act control) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	var asked request
	if len(body) > 0 {
		if err := json.Unmarshal(body, &asked); err != nil {
			http.Error(w, "the body is not the JSON expected: "+err.Error(), http.StatusBadRequest)
			return
		}
	}
	if err := act(asked); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
