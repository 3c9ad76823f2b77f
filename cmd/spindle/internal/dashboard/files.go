package dashboard

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/history"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
)

const (
	// An upload is held in memory several times over while it is checked.
	maxModelBytes = 32 << 20
	// A report is one file of inline script and style. The sandbox keeps it from acting as the dashboard.
	reportPolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)

// files serves what a station stores.
type files struct {
	station *station.Station
	// turn is held for a report or an upload, which a small board can afford only one at a time.
	turn chan struct{}
}

func (f *files) listRecordings(w http.ResponseWriter, _ *http.Request) error {
	recordings, err := f.station.Recordings()
	return reply(w, recordings, err)
}

func (f *files) listModels(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, f.station.Models(), nil)
}

func (f *files) sendRecording(w http.ResponseWriter, r *http.Request) error {
	file, err := f.station.OpenRecording(r.PathValue("name"))
	if err != nil {
		return err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	attach(w, stat.Name())
	http.ServeContent(steadyWriter{w}, r, "", stat.ModTime(), file)
	return nil
}

func (f *files) sendModel(w http.ResponseWriter, r *http.Request) error {
	m, name, err := f.station.LoadModel(r.PathValue("id"))
	if err != nil {
		return err
	}
	attach(w, name)
	_, _ = m.WriteTo(steadyWriter{w}) // the client has gone
	return nil
}

func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (f *files) sendReport(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	paths, err := f.station.RunFiles(name)
	if err != nil {
		return err
	}
	var report bytes.Buffer
	if err := f.inTurn(w, r, func() error { return history.WriteReport(r.Context(), &report, "Report on "+name, paths) }); err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", reportPolicy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.Copy(steadyWriter{w}, struct{ io.Reader }{&report}) // in pieces; it fails if the client has gone
	return nil
}

func (f *files) receiveModel(w http.ResponseWriter, r *http.Request) error {
	tooLarge := httpError{http.StatusRequestEntityTooLarge, fmt.Errorf("a model may have at most %d MB", maxModelBytes>>20)}
	if r.ContentLength > maxModelBytes {
		return tooLarge
	}
	var added station.Model
	err := f.inTurn(w, r, func() (err error) {
		body := &io.LimitedReader{R: steadyReader{w, r.Body}, N: maxModelBytes + 1}
		if added, err = f.station.AddModel(r.URL.Query().Get("name"), body); err != nil && body.N == 0 {
			return tooLarge
		}
		return err
	})
	return reply(w, added, err)
}

// inTurn does slow work, and then gives the client its usual time to take the answer.
func (f *files) inTurn(w http.ResponseWriter, r *http.Request, work func() error) error {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	client := http.NewResponseController(w)
	_ = client.SetWriteDeadline(time.Time{}) // a deadline cannot be set once the client has gone
	defer func() { _ = client.SetWriteDeadline(time.Now().Add(clientTimeout)) }()
	return work()
}

// A steadyWriter and a steadyReader let a transfer take any time, so long as it keeps moving.
type (
	steadyWriter struct{ http.ResponseWriter }
	steadyReader struct {
		client http.ResponseWriter
		body   io.Reader
	}
)

func (w steadyWriter) Write(p []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(clientTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

func (r steadyReader) Read(p []byte) (int, error) {
	if err := http.NewResponseController(r.client).SetReadDeadline(time.Now().Add(clientTimeout)); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}
