package outputs

import (
	"bytes"
	"errors"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live/livetest"
)

var must = livetest.Must

// run starts a session in real time, for a synctest bubble.
func run(t *testing.T, o live.Options, faults ...string) (s *live.Session, wait func()) {
	t.Helper()
	source := livetest.Sim(t, &o, 1, faults...)
	s, err := live.New(source, o)
	must(t, err)
	ended := make(chan error)
	go func() { ended <- s.Run(t.Context()) }()
	return s, func() { must(t, <-ended) }
}

type wire struct{ high atomic.Bool }

func (w *wire) Out(level gpio.Level) error { w.high.Store(bool(level)); return nil }
func (w *wire) Read() gpio.Level           { return gpio.Level(w.high.Load()) }

func TestPinFollowsTheStateAndRestsOnAFaultAndAtTheEnd(t *testing.T) {
	file := livetest.Model(t)
	for _, active := range []gpio.Level{gpio.High, gpio.Low} {
		synctest.Test(t, func(t *testing.T) {
			line, began := &wire{}, time.Now()
			must(t, line.Out(!active))
			s, wait := run(t, live.Options{Model: file, Outputs: []live.Output{NewPin("GPIO17", line, "closed", active)}},
				"lead-off:O1@13s+1s", "unplug@18s+2s")
			for _, want := range []struct {
				at    time.Duration
				level gpio.Level
			}{{9000, !active}, {12900, active}, {13500, !active}, {17900, active}, {19500, !active}, {35000, active}} {
				time.Sleep(time.Until(began.Add(want.at * time.Millisecond)))
				if got := line.Read(); got != want.level {
					t.Errorf("at %d ms the pin is %v, with state %s", want.at, got, s.State())
				}
			}
			s.Stop()
			if wait(); line.Read() == active {
				t.Error("the pin was left active")
			}
		})
	}
}

func TestLosslessLinesWaitForTheirReader(t *testing.T) {
	file := livetest.Model(t)
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log, lines := &livetest.Log{}, NewLines(writer, LineOptions{JSON: true, Wait: true})
		_, wait := run(t, live.Options{Model: file, Lossless: true, Duration: 5 * time.Minute, Outputs: []live.Output{lines, log}})
		time.Sleep(time.Hour)
		if n := len(log.Lines()); n > 1450 {
			t.Fatalf("%d lines fitted the queue, so the test shows nothing", n)
		}
		var got bytes.Buffer
		var reading sync.WaitGroup
		reading.Go(func() { _, _ = got.ReadFrom(reader) })
		wait()
		writer.Close()
		if reading.Wait(); got.String() != strings.Join(log.Lines(), "") || len(log.Lines()) != 1496 {
			t.Errorf("read %d lines of %d", strings.Count(got.String(), "\n"), len(log.Lines()))
		}
	})
}

func TestBrokenPipeEndsOnlyARunThatHasNoOtherUse(t *testing.T) {
	file := livetest.Model(t)
	for spare, want := range map[bool]float64{false: 1, true: 5} {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			reader.Close()
			lines := NewLines(writer, LineOptions{Spare: spare})
			s, wait := run(t, live.Options{Model: file, Duration: 5 * time.Second, Outputs: []live.Output{lines}})
			if wait(); int(s.Status().Seconds) != int(want) || !errors.Is(lines.Err(), io.ErrClosedPipe) {
				t.Errorf("ended at %v s with %v", s.Status().Seconds, lines.Err())
			}
		})
	}
}

func TestSystemdIsFedOnlyWhileSamplesArrive(t *testing.T) {
	address := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(t.TempDir(), "s")}
	manager, err := net.ListenUnixgram(address.Net, address)
	must(t, err)
	defer manager.Close()
	t.Setenv("NOTIFY_SOCKET", address.Name)
	t.Setenv("WATCHDOG_USEC", "20000")
	rig := livetest.Start(t, live.Options{Lossless: true, Outputs: []live.Output{NewSystemd()}})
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
