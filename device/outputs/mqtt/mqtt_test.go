package mqtt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func startDevice(t *testing.T, f Options, o live.Options) (*livetest.Rig, *Output) {
	t.Helper()
	output, err := New(f)
	must(t, err)
	o.Lossless, o.Outputs = true, []live.Output{output}
	return livetest.Start(t, o), output
}

func lastLine(rig *livetest.Rig) string {
	lines := rig.Log.Lines()
	return lines[len(lines)-1]
}

func TestMQTTCarriesDecisionsAndHealthAcrossAnOutage(t *testing.T) {
	b := startBroker(t, "")
	cable := layCable(t, b.open)
	rig, output := startDevice(t, Options{Broker: "mqtt://" + cable.Addr().String(), Topic: "ward/1"},
		live.Options{Model: livetest.Model(t, "a/+/#", `"<b>"`)})
	rig.Play(2 * time.Second)
	b.expect(t, "ward/1/health", `"health":"ok"`)
	rig.SetOutage("unplugged")
	b.expect(t, "ward/1/health", `"health":"fault","cause":"sensor: unplugged"`)
	rig.SetOutage("")

	cable.setCut(true)
	b.expect(t, "ward/1/health", willMessage)
	livetest.Eventually(t, "the problem to show", func() bool { return output.Err() != nil })
	rig.Play(20 * time.Second)
	cable.setCut(false)
	b.expect(t, "ward/1/decision", lastLine(rig))
	must(t, rig.Stop())
	b.expect(t, "ward/1/health", stoppedMessage)
	if got := b.received("ward/1/decision"); !slices.Equal(got, rig.Log.Lines()) || output.Status().Dropped != 0 {
		t.Errorf("the broker got %d of %d decisions; %+v", len(got), len(rig.Log.Lines()), output.Status())
	}
	if len(b.messages) != 2 {
		t.Errorf("class names have made topics: there are %d", len(b.messages))
	}
	late := &broker{open: b.open, messages: map[string][]string{}}
	late.subscribe(t)
	late.expect(t, "ward/1/health", stoppedMessage)
}

func TestMQTTQueueIsBoundedAndCountsWhatItDrops(t *testing.T) {
	t.Parallel()
	b := startBroker(t, "")
	cable := layCable(t, b.open)
	cable.setCut(true)
	rig, output := startDevice(t, Options{Broker: "mqtt://" + cable.Addr().String(), Topic: "t"}, live.Options{Model: livetest.Model(t)})
	for output.Status().Dropped == 0 {
		rig.Play(time.Minute)
	}
	cable.setCut(false)
	made := rig.Log.Lines()
	livetest.Eventually(t, "the backlog", func() bool { return int64(len(b.received("t/decision")))+output.Status().Dropped == int64(len(made)) })
	got := b.received("t/decision")
	if len(got) < 1000 || len(got) > 2*queuedDecisions {
		t.Fatalf("the broker got %d of %d decisions", len(got), len(made))
	}
	// Lines differ in length, so one more may fit in the room that the first to be dropped left.
	if last := len(got) - 1; !slices.Equal(got[:last], made[:last]) || !slices.Contains(made[last:], got[last]) {
		t.Errorf("the %d decisions that the broker got are not the oldest", len(got))
	}
	rig.Play(time.Second)
	b.expect(t, "t/decision", lastLine(rig))
}

func TestMQTTWithTLSAndCredentials(t *testing.T) {
	cert, key := livetest.Certificate(t)
	stranger, _ := livetest.Certificate(t)
	passwords := filepath.Join(t.TempDir(), "passwords")
	testenv.Run(t, testenv.Program(t, "mosquitto_passwd"), "-b", "-c", passwords, "nurse", "right horse")
	b := startBroker(t, fmt.Sprintf("certfile %s\nkeyfile %s\ncafile %[1]s\nrequire_certificate true\npassword_file %[3]s", cert, key, passwords))
	good := Options{Broker: "mqtts://" + b.guarded, Topic: "t", User: "nurse", Password: "right horse", CA: cert, Cert: cert, Key: key}

	wrongPassword, wrongAuthority := good, good
	wrongPassword.Password, wrongAuthority.CA = "wrong horse", stranger
	for want, flags := range map[string]Options{"not Authorized": wrongPassword, "unknown authority": wrongAuthority} {
		rig, output := startDevice(t, flags, live.Options{})
		livetest.Eventually(t, "a refusal", func() bool { return output.Err() != nil })
		if got := output.Status().Problem; !strings.Contains(got, want) || strings.Contains(got, "horse") {
			t.Errorf("got %q, want %s", got, want)
		}
		if s := rig.Status(); !strings.HasPrefix(s.Verdict(), "fault: mqtt: ") || rig.Stop() == nil {
			t.Errorf("a broker that never took the device leaves it %s, and the run no failure", s.Verdict())
		}
	}
	if got := b.received("t/health"); got != nil {
		t.Errorf("a refused device published %q", got)
	}
	startDevice(t, good, live.Options{})
	b.expect(t, "t/health", `"health":"ok"`)
}

func TestHundredDevicesOnOneBroker(t *testing.T) {
	b := startBroker(t, "")
	file := livetest.Model(t)
	rigs := map[string]*livetest.Rig{}
	for i := range 100 {
		topic := fmt.Sprintf("fleet/%d", i)
		rigs[topic], _ = startDevice(t, Options{Broker: "mqtt://" + b.open, Topic: topic}, live.Options{Model: file})
	}
	for topic := range rigs {
		b.expect(t, topic+"/health", `"health":"ok"`)
	}
	for range 3 {
		for _, rig := range rigs {
			rig.Play(3 * time.Second)
		}
	}
	for topic, rig := range rigs {
		// A device that stops has only moments to deliver, which a hundred on one machine may overrun.
		b.expect(t, topic+"/decision", lastLine(rig))
		rig.Play(time.Second)
		must(t, rig.Stop())
	}
	for topic, rig := range rigs {
		b.expect(t, topic+"/health", stoppedMessage)
		if got := b.received(topic + "/decision"); !slices.Equal(got, rig.Log.Lines()) {
			t.Errorf("%s: the broker got %d of %d decisions", topic, len(got), len(rig.Log.Lines()))
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, f := range map[string]Options{
		"must be mqtts://":  {Broker: "user:horse@127.0.0.1:1"},
		"or mqtt://":        {Broker: "http://127.0.0.1:1"},
		"without +, #":      {Broker: "mqtt://127.0.0.1:1", Topic: "ward/#"},
		"needs a user name": {Broker: "mqtt://127.0.0.1:1", Password: "horse"},
		"asks for no TLS":   {Broker: "mqtt://127.0.0.1:1", CA: "ca.pem"},
		"no PEM":            {Broker: "mqtts://127.0.0.1:1", CA: "mqtt.go"},
	} {
		if _, err := New(f); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "horse") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
