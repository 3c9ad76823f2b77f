package systemd

import (
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

func TestSystemdIsFedOnlyWhileSamplesArrive(t *testing.T) {
	address := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(t.TempDir(), "s")}
	manager, err := net.ListenUnixgram(address.Net, address)
	must(t, err)
	defer manager.Close()
	t.Setenv("NOTIFY_SOCKET", address.Name)
	t.Setenv("WATCHDOG_USEC", "20000")
	rig := livetest.Start(t, live.Options{Lossless: true, Outputs: []live.Output{New()}})
	next := func() string {
		buffer := make([]byte, 1000)
		n, err := manager.Read(buffer)
		must(t, err)
		return string(buffer[:n])
	}
	for range 3 {
		if got := next(); got != "STATUS=ok" {
			t.Fatalf("before any sample: %q", got)
		}
	}
	rig.Play(time.Second)
	for got := next(); got != "STATUS=ok\nWATCHDOG=1\nREADY=1"; got = next() {
		if got != "STATUS=ok" {
			t.Fatalf("at the first samples: %q", got)
		}
	}
	for unfed := 0; unfed < 20; unfed++ {
		if strings.Contains(next(), "WATCHDOG") {
			unfed = 0
		}
	}
	rig.Play(time.Second)
	livetest.Eventually(t, "the watchdog", func() bool { return next() == "STATUS=ok\nWATCHDOG=1" })
	rig.Session.Stop()
	livetest.Eventually(t, "the goodbye", func() bool { return next() == "STOPPING=1" })
}
