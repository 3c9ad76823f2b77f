package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
)

const (
	maxViewers   = 8
	updatePeriod = 100 * time.Millisecond
)

// An update is one server-sent event.
type update struct {
	Status   station.Status `json:"status"`
	Traces   []trace        `json:"traces,omitempty"`
	Spectrum *spectrum      `json:"spectrum,omitempty"`
}

// A feed streams updates to each open page.
type feed struct {
	station  *station.Station
	analyser *analyser
	seats    chan struct{}
}

func newFeed(s *station.Station) *feed {
	return &feed{s, newAnalyser(s), make(chan struct{}, maxViewers)}
}

func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case f.seats <- struct{}{}:
		defer func() { <-f.seats }()
	default:
		http.Error(w, fmt.Sprintf("this device shows at most %d pages at once, and they are open already: close one.", maxViewers), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	client := http.NewResponseController(w)
	encoder := json.NewEncoder(w)
	view := newView(f.station)
	ticker := time.NewTicker(updatePeriod)
	defer ticker.Stop()
	for shown := (*spectrum)(nil); ; {
		next := update{Status: f.station.Brief(), Traces: view.traces()}
		if latest := f.analyser.spectrum(next.Status.Electrodes); latest != shown {
			next.Spectrum, shown = latest, latest
		}
		// A client that stops reading loses its seat when this deadline passes.
		if client.SetWriteDeadline(time.Now().Add(clientTimeout)) != nil {
			return
		}
		fmt.Fprint(w, "data: ")
		err := encoder.Encode(&next)
		fmt.Fprint(w, "\n")
		if err != nil || client.Flush() != nil {
			return
		}
		select {
		case <-ticker.C:
		case <-r.Context().Done():
			return
		}
	}
}
