package lsl

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// allowMulticast lets loopback stand in for a network, on which this machine is 192.0.2.1.
func allowMulticast(t *testing.T) {
	testenv.Run(t, "ip", "link", "set", "lo", "multicast", "on")
	testenv.Run(t, "ip", "address", "add", "192.0.2.1/24", "dev", "lo")
	testenv.Run(t, "ip", "route", "add", "224.0.0.0/4", "dev", "lo", "src", "192.0.2.1")
}

func startSender(t *testing.T, formats ...string) {
	startPeer(t, append([]string{testenv.Python(t), "testdata/peer.py", "send"}, formats...)...)
}

// startPeer returns what the peer prints once it is ready.
func startPeer(t *testing.T, command ...string) *bufio.Reader {
	sender := exec.CommandContext(t.Context(), command[0], command[1:]...)
	in, _ := sender.StdinPipe()
	out, _ := sender.StdoutPipe()
	if err := sender.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close(); _ = sender.Wait() })
	printed := bufio.NewReader(out)
	if line, _ := printed.ReadString('\n'); line != "ready\n" {
		t.Fatalf("liblsl said %q", line)
	}
	return printed
}

func TestTimestampsOfAnotherMachineAreCorrected(t *testing.T) {
	if !testenv.IsolatedWithLiblsl(t) {
		return
	}
	// A time namespace puts the sender's clock half a minute ahead.
	printed := startPeer(t, "unshare", "--time", "--monotonic=30", "--fork", testenv.Python(t), "testdata/peer.py", "mark")
	if _, err := OpenMarkers(t.Context(), "float32"); err == nil || !strings.Contains(err.Error(), "not markers") {
		t.Errorf("a signal gave %v", err)
	}
	signal, texts, numbers := mustOpen(t, "float32"), mustOpenMarkers(t, "string-markers"), mustOpenMarkers(t, "int32-markers")
	var wall float64
	if _, err := fmt.Fscan(printed, &wall); err != nil {
		t.Fatal(err)
	}
	// Arrival would be out by a second or more. The margin is for a busy machine.
	check := func(at time.Time, ago float64) {
		if off := float64(at.UnixNano())/1e9 - (wall - ago); math.Abs(off) > 0.2 {
			t.Errorf("a time is out by %.4f s", off)
		}
	}
	for markers, want := range map[*Markers][]string{texts: {"target", strings.Repeat("é", 100), strings.Repeat("x", 300)}, numbers: {"-1", "0", "1"}} {
		for i := range want {
			text, at, err := markers.Read(t.Context())
			if check(at, 2-float64(i)/2); text != want[i] {
				t.Errorf("got %q, %v", text, err)
			}
		}
	}
	block := device.NewBlock(3, 1)
	if err := signal.Read(t.Context(), block); err != nil {
		t.Fatal(err)
	}
	check(block.Time, 1)
}

func TestInletReadsLiblsl(t *testing.T) {
	if !testenv.IsolatedWithLiblsl(t) {
		return
	}
	formats := []string{"float32", "double64", "int32", "int16", "int8", "int64"}
	startSender(t, append(formats, "string")...)
	for _, name := range formats {
		in := mustOpen(t, name)
		got := sourcetest.Collect(t, in, 97, 16)
		if info := in.Info(); info.Rate != 250 || !slices.Equal(info.Names(), []string{"TP9", "A&B", "Cz"}) {
			t.Errorf("%s is %+v", name, info)
		}
		for i, index := range got.Indexes {
			if v := float32(index); index != int64(i+3*(i/50)) || !slices.Equal(got.Samples[3*i:][:3], []float32{v, -1000 * v, 7}) {
				t.Fatalf("%s: frame %d has the index %d and the values %v", name, i, index, got.Samples[3*i:][:3])
			}
		}
	}
	for name, want := range map[string]string{"string": "not samples", "eeg": "could be any of", "absent": `only "double64"`} {
		if _, err := Open(t.Context(), name, InletOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

type received struct {
	XML                        string
	Correction, RoundTrip, Now float64
	Error                      int
	Stamps                     []float64
	Samples                    [][]string
}

// receive has liblsl read samples that push sends once it is connected.
func receive(t *testing.T, name string, count int, readers func() int, push func()) (got received) {
	go func() {
		for t.Context().Err() == nil && readers() == 0 {
			time.Sleep(time.Millisecond)
		}
		push()
	}()
	if err := json.Unmarshal(testenv.Run(t, testenv.Python(t), "testdata/peer.py", "receive", name, fmt.Sprint(count)), &got); err != nil {
		t.Fatal(err)
	}
	// The clocks are one, so liblsl should see stamps from the recent past, and no
	// offset beyond what its probe's round trip can explain.
	unexplained := math.Abs(got.Correction) - got.RoundTrip/2
	if age := got.Now - got.Stamps[count-1]; got.Error != 0 || unexplained > 1e-6 || age < 0 || age > 100 || !slices.IsSorted(got.Stamps) {
		t.Errorf("liblsl got %+v", got)
	}
	return got
}

func TestLiblslReadsOutlet(t *testing.T) {
	if !testenv.IsolatedWithLiblsl(t) {
		return
	}
	signal := mustSignal(t, mustListen(t, ""), "Spindle", 2)
	// This one takes the discovery port, so the first is found only if queries are relayed.
	text, err := mustListen(t, "").Text("Spindle decisions")
	if err != nil {
		t.Fatal(err)
	}
	got := receive(t, "Spindle", 3, signal.Readers, func() { signal.Push(ramp(2, 0, 3)) })
	if values := fmt.Sprint(got.Samples); values != "[[0.0000000 0.50000000] [1.0000000 1.5000000] [2.0000000 2.5000000]]" || !strings.Contains(got.XML, "<label>&lt;1&gt;</label>") {
		t.Errorf("liblsl got %s from %s", values, got.XML)
	}
	long := strings.Repeat("é", 400)
	got = receive(t, "Spindle decisions", 2, text.Readers, func() { text.Push([]byte(`{"label":"rest"}`)); text.Push([]byte(long)) })
	if got.Samples[0][0] != `{"label":"rest"}` || got.Samples[1][0] != long {
		t.Errorf("liblsl got %q", got.Samples)
	}
}

func TestDiscoveryOnANetwork(t *testing.T) {
	if !testenv.IsolatedWithLiblsl(t) {
		return
	}
	allowMulticast(t)
	// Bound to this address, the outlet can be found by multicast alone.
	signal := mustSignal(t, mustListen(t, "192.0.2.1"), "Public", 1)
	receive(t, "Public", 1, signal.Readers, func() { signal.Push(ramp(1, 0, 1)) })
	mustOpen(t, "Public@"+lan)
	mustOpen(t, "Public@192.0.2.1")
	startSender(t, "int16")
	sourcetest.Collect(t, mustOpen(t, "int16@"+lan), 97, 16)
}

func TestDefaultsKeepToThisMachine(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	allowMulticast(t)
	mustSignal(t, mustListen(t, ""), "Private", 1)
	mustOpen(t, "Private")
	if _, err := Open(t.Context(), "Private@192.0.2.1", InletOptions{Wait: round}); err == nil {
		t.Error("the outlet answered on the network")
	}
	for line := range strings.Lines(string(testenv.Run(t, "ss", "-Hlntu"))) {
		if !strings.HasPrefix(strings.Fields(line)[4], "127.0.0.1:") {
			t.Errorf("a socket listens at %s", line)
		}
	}
}
