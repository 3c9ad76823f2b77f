// Package dashboard serves a station over HTTP: one page that shows and controls
// it, its stored files, /status for scripts, and /metrics and /healthz for monitoring.
//
// Handlers only ever copy from the session, so no client can hold it up.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"time"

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
	loginPage string
)

// Decide does nothing: handlers ask the session for its latest decision.
func (*Server) Decide(*live.Decision) {}

// Serve answers requests about the session until ctx is done.
func (s *Server) Serve(ctx context.Context, _ *live.Session) {
	s.station.Notef("the dashboard is at %s", s.URL)
	if s.guard.open {
		s.station.Notef("its recordings and models need this run's token: %s", s.guard.token)
	}
	s.guard.next = routes(s.station, &s.guard)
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
