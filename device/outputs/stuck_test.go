package outputs_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
	"github.com/spindle-eeg/spindle/device/outputs/mqtt"
)

// The session is not lossless, and its source yields the next second only once
// the last has been classified. So if anything below held up either acquisition
// or the model, Play would never return.
func TestStuckReadersAndDeadBrokersCostNoSample(t *testing.T) {
	t.Parallel()
	silent, rude := livetest.Listen(t), rudeServer(t)
	unread, stdout := io.Pipe()
	o := live.Options{Model: livetest.Model(t), Outputs: []live.Output{lines.New(stdout, lines.Options{Spare: true})}}
	for _, broker := range []net.Listener{silent, rude} {
		output, err := mqtt.New(mqtt.Options{Broker: "mqtt://" + broker.Addr().String()})
		livetest.Must(t, err)
		o.Outputs = append(o.Outputs, output)
	}
	o.Recorder.Wait = true
	rig := livetest.Start(t, o)
	livetest.Must(t, rig.StartRecording())

	rig.Play(15 * time.Minute)

	s := rig.Status()
	for _, output := range s.Outputs[:3] {
		if output.Dropped == 0 {
			t.Errorf("%s never filled its queue, so the test shows nothing", output.Name)
		}
	}
	unread.Close()
	silent.Close()
	_ = rig.Stop() // the brokers never worked
	recording, err := files.Open(rig.Folder, files.Options{})
	livetest.Must(t, err)
	defer recording.Close()
	var recorded int64
	livetest.Must(t, device.Play(t.Context(), recording, func(b *device.Block) error { recorded += int64(b.Frames); return nil }))
	if decisions := (s.Frames-livetest.Window)/livetest.Hop + 1; recorded != s.Frames || s.Lost != 0 || s.Model.Decisions != decisions {
		t.Errorf("%d of %d frames recorded, %d lost, %d of %d decisions", recorded, s.Frames, s.Lost, s.Model.Decisions, decisions)
	}
}

// rudeServer hangs up on every connection.
func rudeServer(t *testing.T) net.Listener {
	listener := livetest.Listen(t)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener
}
