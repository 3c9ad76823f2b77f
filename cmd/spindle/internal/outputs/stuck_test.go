package outputs

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/dashboard"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live/livetest"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
)

// The session is not lossless, and its source yields the next second only once
// the last has been classified. So if anything below held up either acquisition
// or the model, Play would never return.
func TestStuckClientsAndDeadBrokersCostNoSample(t *testing.T) {
	t.Parallel()
	silent, rude := listen(t), brokenCable(t)
	unread, stdout := io.Pipe()
	o := live.Options{Model: livetest.Model(t), Outputs: []live.Output{NewLines(stdout, LineOptions{JSON: true, Spare: true})}}
	for _, broker := range []net.Listener{silent, rude} {
		output, err := NewMQTT(MQTTFlags{Broker: "mqtt://" + broker.Addr().String()})
		must(t, err)
		o.Outputs = append(o.Outputs, output)
	}
	server, err := dashboard.Listen(dashboard.Flags{Listen: "0"}, live.Protocol{})
	must(t, err)
	o.Outputs, o.Recorder.Wait = append(o.Outputs, server), true
	rig := livetest.Start(t, o)
	must(t, rig.StartRecording())

	address := strings.Trim(strings.TrimPrefix(server.URL, "http:"), "/")
	for i := range 100 {
		conn, err := net.Dial("tcp", address)
		must(t, err)
		defer conn.Close()
		must(t, conn.(*net.TCPConn).SetReadBuffer(1))
		requests := []string{"GET /events HTTP/1.1\r\nHost: %s\r\n\r\n", "POST /marker HTTP/1.1\r\nHost: %s\r\nContent-Length: 9\r\n\r\n", "GET /%s"}
		fmt.Fprintf(conn, requests[i%len(requests)], address)
	}
	rig.Play(15 * time.Minute)

	s := rig.Status()
	for _, output := range s.Outputs[:3] {
		if output.Dropped == 0 {
			t.Errorf("%s never filled its queue, so the test shows nothing", output.Name)
		}
	}
	unread.Close()
	silent.Close()
	must(t, rig.Stop())
	recording, err := files.Open(rig.Folder, files.Options{})
	must(t, err)
	defer recording.Close()
	var recorded int64
	must(t, device.Play(t.Context(), recording, func(b *device.Block) error { recorded += int64(b.Frames); return nil }))
	if decisions := (s.Frames-livetest.Window)/livetest.Hop + 1; recorded != s.Frames || s.Lost != 0 || s.Model.Decisions != decisions {
		t.Errorf("%d of %d frames recorded, %d lost, %d of %d decisions", recorded, s.Frames, s.Lost, s.Model.Decisions, decisions)
	}
}
