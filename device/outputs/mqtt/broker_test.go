package mqtt

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

// A broker is a real Mosquitto on loopback, and all that was published to it.
type broker struct {
	// open takes anyone; guarded has the settings that the test gave.
	open, guarded string

	mu       sync.Mutex
	messages map[string][]string
}

func startBroker(t *testing.T, guardedSettings string) *broker {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a real broker")
	}
	program := testenv.Program(t, "mosquitto")
	first, second := livetest.Listen(t), livetest.Listen(t)
	b := &broker{open: first.Addr().String(), guarded: second.Addr().String(), messages: map[string][]string{}}
	me, err := user.Current()
	must(t, err)
	settings := fmt.Sprintf("user %s\nper_listener_settings true\nmax_queued_messages 0\nlistener %d 127.0.0.1\n%s\nlistener %d 127.0.0.1\nallow_anonymous true\n",
		me.Username, second.Addr().(*net.TCPAddr).Port, guardedSettings, first.Addr().(*net.TCPAddr).Port)
	path := filepath.Join(t.TempDir(), "mosquitto.conf")
	must(t, os.WriteFile(path, []byte(settings), 0o600))
	first.Close()
	second.Close()
	server := exec.CommandContext(t.Context(), program, "-c", path)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	b.subscribe(t)
	return b
}

func (b *broker) subscribe(t *testing.T) {
	t.Helper()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(b.open).SetAutoReconnect(false))
	livetest.Eventually(t, "the broker", func() bool { return await(t.Context(), client.Connect()) == nil })
	t.Cleanup(func() { client.Disconnect(0) })
	must(t, await(t.Context(), client.Subscribe("#", atLeastOnce, func(_ mqtt.Client, m mqtt.Message) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.messages[m.Topic()] = append(b.messages[m.Topic()], string(m.Payload())+"\n")
	})))
}

func (b *broker) received(topic string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages[topic])
}

// expect waits until the latest message on a topic holds the text.
func (b *broker) expect(t *testing.T, topic, text string) {
	t.Helper()
	livetest.Eventually(t, text+" on "+topic, func() bool {
		got := b.received(topic)
		return len(got) > 0 && strings.Contains(got[len(got)-1], text)
	})
}

// A cable carries connections to the broker, until it is cut.
type cable struct {
	net.Listener
	mu    sync.Mutex
	isCut bool
	ends  []net.Conn
}

func layCable(t *testing.T, to string) *cable {
	c := &cable{Listener: livetest.Listen(t)}
	t.Cleanup(func() { c.setCut(true) })
	go func() {
		for near, err := c.Accept(); err == nil; near, err = c.Accept() {
			c.join(near, to)
		}
	}()
	return c
}

func (c *cable) join(near net.Conn, to string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	far, err := net.Dial("tcp", to)
	if err != nil || c.isCut {
		near.Close()
		if err == nil {
			far.Close()
		}
		return
	}
	c.ends = append(c.ends, near, far)
	go func() { _, _ = io.Copy(near, far); near.Close() }()
	go func() { _, _ = io.Copy(far, near); far.Close() }()
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCut = cut
	for _, end := range c.ends {
		end.Close()
	}
	c.ends = nil
}
