package outputs

import (
	"context"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
)

// Systemd tells the service manager that the run is ready once samples arrive,
// and feeds its watchdog only while they go on arriving.
type Systemd struct{ live.Tally }

// NewSystemd returns nil unless a service manager is listening.
func NewSystemd() *Systemd {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return nil
	}
	return &Systemd{live.Tally{Name: "systemd"}}
}

// Decide does nothing: a service is alive whether or not it has a model.
func (*Systemd) Decide(*live.Decision) {}

// Serve reports until ctx is done.
func (d *Systemd) Serve(ctx context.Context, s *live.Session) {
	period := 500 * time.Millisecond
	if watchdog, _ := daemon.SdWatchdogEnabled(false); watchdog > 0 {
		period = max(time.Millisecond, min(period, watchdog/4))
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	defer d.notify(daemon.SdNotifyStopping)
	var frames int64
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		status := s.Status()
		message := "STATUS=" + console.Text(status.Verdict())
		if status.Frames > frames {
			message += "\n" + daemon.SdNotifyWatchdog
			if frames == 0 {
				message += "\n" + daemon.SdNotifyReady
			}
		}
		frames = status.Frames
		d.notify(message)
	}
}

func (d *Systemd) notify(message string) {
	_, err := daemon.SdNotify(false, message)
	d.SetProblem(err)
}
