package lsl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/sourcetest"
)

// private is a port of the test's own, which takes no part in discovery.
const private = "127.0.0.1:0"

func mustListen(t testing.TB, address string) *Outlet {
	t.Helper()
	o, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { o.Close() })
	return o
}

func mustSignal(t testing.TB, o *Outlet, name string, channels int) *Signal {
	t.Helper()
	info := device.Info{Rate: 250}
	for c := range channels {
		info.Channels = append(info.Channels, device.Channel{Name: fmt.Sprint("<", c+1, ">")})
	}
	s, err := o.Signal(name, info)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustOpen(t testing.TB, name string) *Inlet {
	t.Helper()
	in, err := Open(t.Context(), name, InletOptions{Wait: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	return in
}

func connect(t testing.TB, channels int) (*Outlet, *Signal, *Inlet) {
	o := mustListen(t, private)
	s := mustSignal(t, o, "it's@home", channels)
	return o, s, mustOpen(t, "it's@home@"+o.Addr().String())
}

func ramp(channels int, index int64, frames int) *device.Block {
	b := device.NewBlock(channels, frames)
	b.Reset(index)
	samples, _ := b.Grow(frames)
	for i := range samples {
		samples[i] = float32(index) + float32(i)/float32(channels)
	}
	return b
}

func TestInletConforms(t *testing.T) {
	t.Parallel()
	sourcetest.Run(t, func(t *testing.T) device.Source {
		_, s, in := connect(t, 4)
		s.Push(ramp(4, 0, 1000))
		return in
	}, sourcetest.Options{Frames: 500, Repeatable: true, Allocates: true})
}

func TestNothingAllocates(t *testing.T) {
	o, s, in := connect(t, 8)
	text, err := o.Text("decisions")
	if err != nil {
		t.Fatal(err)
	}
	defer subscribe(t, text.stream).Close()
	sent, got, line := ramp(8, 0, 5), device.NewBlock(8, 5), []byte("{}")
	allocations := testing.AllocsPerRun(200, func() {
		s.Push(sent)
		text.Push(line)
		if sent.Index += 5; in.Read(t.Context(), got) != nil {
			t.Fatal("Read failed")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestReadEndsWithItsContextOrItsSender(t *testing.T) {
	t.Parallel()
	o, s, in := connect(t, 2)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	b := device.NewBlock(2, 8)
	if err := in.Read(ctx, b); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a silent stream gave %v", err)
	}
	sent := ramp(2, 0, 4)
	sent.Samples[3] = float32(math.NaN())
	s.Push(sent)
	o.Close()
	if got := sourcetest.Collect(t, in, 3, 8); !slices.Equal(got.Indexes, []int64{0, 2, 3}) {
		t.Errorf("the frames are %v", got.Indexes)
	}
	if err := in.Read(t.Context(), b); !errors.Is(err, errEnded) {
		t.Errorf("a closed stream gave %v", err)
	}
}

func dial(t *testing.T, s *stream, request string) net.Conn {
	conn, err := net.Dial("tcp4", netip.AddrPortFrom(loopback, s.description.DataPort).String())
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(conn, request) // a refusal shows when reading
	return conn
}

// subscribe returns a reader that reads no further than the answer's first byte.
func subscribe(t *testing.T, s *stream) net.Conn {
	conn := dial(t, s, "LSL:streamfeed/110\r\n\r\n")
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestStuckReaderCostsOthersNothing(t *testing.T) {
	t.Parallel()
	_, s, in := connect(t, 256)
	defer subscribe(t, s.stream).Close()
	b := device.NewBlock(256, 100)
	for index := int64(0); s.Dropped() == 0; index += 100 {
		s.Push(ramp(256, index, 100))
		for frames := 0; frames < 100; frames += b.Frames {
			if err := in.Read(t.Context(), b); err != nil || b.Samples[0] != float32(index+int64(frames)) {
				t.Fatalf("frame %d: %v", index, err)
			}
		}
	}
}

func TestReadersAreCappedAndTheirPlacesFreed(t *testing.T) {
	t.Parallel()
	s := mustSignal(t, mustListen(t, private), "A", 1)
	var conns []net.Conn
	for range maxConnections {
		conns = append(conns, subscribe(t, s.stream))
	}
	extra := dial(t, s.stream, "LSL:fullinfo\r\n")
	defer extra.Close()
	if answer, _ := io.ReadAll(extra); len(answer) > 0 {
		t.Errorf("one too many was told %q", answer)
	}
	for _, conn := range conns {
		conn.Close()
	}
	for deadline := time.Now().Add(time.Minute); s.Readers() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d readers stay", s.Readers())
		}
	}
}

func TestChoosingAStreamAndItsChannels(t *testing.T) {
	t.Parallel()
	o := mustListen(t, private)
	mustSignal(t, o, "A", 3)
	at := "@" + o.Addr().String()
	in, err := Open(t.Context(), "eeg"+at, InletOptions{Channels: []string{"<3>", "<1>"}, Wait: time.Minute})
	if err != nil || !slices.Equal(in.Info().Names(), []string{"<3>", "<1>"}) {
		t.Fatal(in, err)
	}
	in.Close()
	if _, err := Open(t.Context(), "A"+at, InletOptions{Channels: []string{"Cz"}, Wait: time.Minute}); err == nil || !strings.Contains(err.Error(), `no channel "Cz"`) {
		t.Error(err)
	}
	if _, err := Open(t.Context(), "B"+at, InletOptions{Wait: round}); err == nil || !strings.Contains(err.Error(), "no such stream") {
		t.Error(err)
	}
	in, _ = newInlet("", description{ChannelCount: 5, Rate: 1}, []string{"O1", "O2"})
	if !slices.Equal(in.Info().Names(), []string{"O1", "O2"}) {
		t.Errorf("an unlabelled stream has %v", in.Info())
	}
}

func TestChannelsKeepTheirUnitsAndKinds(t *testing.T) {
	t.Parallel()
	o := mustListen(t, private)
	sent := []device.Channel{{Name: "O1", Kind: dataset.EEG}, {Name: "Temp", Kind: dataset.Other, Unit: "celsius"}, {Name: "Marker", Kind: dataset.Trigger}}
	if _, err := o.Signal("mixed", device.Info{Rate: 250, Channels: sent}); err != nil {
		t.Fatal(err)
	}
	if got := mustOpen(t, "mixed@"+o.Addr().String()).Info().Channels; !slices.Equal(got, sent) {
		t.Errorf("got %v", got)
	}
}

// BenchmarkLoopback sends 16 channels from an outlet to an inlet, 100 frames at a time.
func BenchmarkLoopback(b *testing.B) {
	_, s, in := connect(b, 16)
	sent, got := ramp(16, 0, 100), device.NewBlock(16, 100)
	for ; b.Loop(); sent.Index += 100 {
		s.Push(sent)
		for frames := 0; frames < 100; frames += got.Frames {
			if err := in.Read(b.Context(), got); err != nil {
				b.Fatal(err)
			}
		}
	}
}
