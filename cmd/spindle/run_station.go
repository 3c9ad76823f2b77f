package main

import (
	"context"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/dashboard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/device/live"
)

// stationFlags are those of run that concern the dashboard.
type stationFlags struct {
	Dashboard dashboard.Flags  `group:"Dashboard" embed:""`
	Folder    string           `group:"Dashboard" placeholder:"DIR" help:"Where the page's recordings go without --record (default: recordings)."`
	Protocol  station.Protocol `group:"Dashboard" embed:""`
}

func (r *liveRig) addDashboard(f stationFlags) error {
	if f.Dashboard.Listen == "" {
		return nil
	}
	r.stationOptions = station.Options{Protocol: f.Protocol, Resume: true}
	return r.options.Add(live.Opener{Name: "dashboard", Open: func() (live.Output, error) {
		return dashboard.Listen(f.Dashboard, r.station)
	}})
}

// openStation makes the session, once the source and the outputs are open.
func (r *liveRig) openStation(ctx context.Context) (*live.Session, error) {
	o := r.stationOptions
	o.Replay = r.source.File
	if wearer := r.source.Wearer; wearer != nil {
		o.Cue = func(class string) { wearer.Cue(class) }
	}
	err := r.station.Open(ctx, r.source, r.options, o)
	return r.station.Session, err
}
