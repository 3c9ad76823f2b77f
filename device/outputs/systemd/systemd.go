// Package systemd reports a session to the service manager.
package systemd

import (
	"context"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/spindle-eeg/spindle/device/live"
)

// An Output tells the service manager that the run is ready once samples arrive,
// and feeds its watchdog only while they go on arriving.
type Output struct{ live.Tally }

// New returns nil unless a service manager is listening.
func New() *Output {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return nil
	}
	return &Output{live.Tally{Name: "systemd"}}
}

// Decide does nothing: a service is alive whether or not it has a model.
func (*Output) Decide(*live.Decision) {}

// Serve reports until ctx is done.
func (d *Output) Serve(ctx context.Context, s *live.Session) {
	period := time.Second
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
		status := s.Brief()
		message := "STATUS=" + oneLine(status.Verdict())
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

func (d *Output) notify(message string) {
	_, err := daemon.SdNotify(false, message)
	d.SetProblem(err)
}

// oneLine keeps a name from a file from becoming an instruction to the service manager.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
