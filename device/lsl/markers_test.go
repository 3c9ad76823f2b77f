package lsl

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func mustOpenMarkers(t *testing.T, name string) *Markers {
	t.Helper()
	m, err := OpenMarkers(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

func TestMarkersComeBackWithTheirSender(t *testing.T) {
	var markers *Markers
	for address := private; ; {
		outlet := mustListen(t, address)
		address = outlet.Addr().String()
		sender, err := outlet.Text("cues")
		if err != nil {
			t.Fatal(err)
		}
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			for t.Context().Err() == nil && sender.Readers() == 0 {
				time.Sleep(time.Millisecond)
			}
			sender.Push([]byte("left"))
			outlet.Close()
		}()
		again := markers != nil
		if !again {
			markers = mustOpenMarkers(t, "cues@"+address)
		}
		if text, _, err := markers.Read(t.Context()); text != "left" {
			t.Fatalf("got %q, %v", text, err)
		}
		if _, _, err := markers.Read(t.Context()); !errors.Is(err, errEnded) {
			t.Fatalf("the end gave %v", err)
		}
		if again {
			return
		}
		<-closed // Its readers hear of the end before its port is free.
	}
}

func TestStoredFeedsOfLiblsl(t *testing.T) {
	var feeds map[format]string
	text, err := os.ReadFile("testdata/feeds.json")
	if err := errors.Join(err, json.Unmarshal(text, &feeds)); err != nil || len(feeds) != 7 {
		t.Fatal(len(feeds), err)
	}
	for kind, text := range feeds {
		sent, _ := hex.DecodeString(text)
		f, err := openFeed(bytes.NewReader(sent), description{Format: kind, ChannelCount: 3, Rate: 250})
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		stamp := 0.0
		for _, want := range []string{"5.500 [1 -2 3]", "5.504 [4 -5 6]"} {
			var texts []string
			if stamp, texts, err = f.texts(stamp); fmt.Sprintf("%.3f %v", stamp, texts) != want {
				t.Errorf("%s: got %v at %v, %v", kind, texts, stamp, err)
			}
		}
		if (kind == float32Format || kind == stringFormat) && !bytes.Contains(sent, appendPattern(nil, kind, 3)) {
			t.Errorf("%s: our opening samples are not liblsl's", kind)
		}
	}
}

// The sender sleeps through the first probes, and then answers them all.
func TestOffsetIsMeasuredDespiteLateAnswers(t *testing.T) {
	sender, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback.AsSlice()})
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	go func() {
		time.Sleep(probes * probeWait * 3 / 4)
		for probe := make([]byte, 256); ; {
			n, from, err := sender.ReadFromUDP(probe)
			if err != nil {
				return
			}
			ahead := now().Seconds() + 1000
			_, _ = sender.WriteToUDP(fmt.Appendf(nil, " %s %f %[2]f", strings.Split(string(probe[:n]), "\r\n")[1], ahead), from)
		}
	}()
	c, err := found{description{ServicePort: uint16(sender.LocalAddr().(*net.UDPAddr).Port)}, loopback}.followClock()
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	for c.offset.Load() == nil { // A busy machine may miss a round.
		time.Sleep(time.Millisecond)
	}
	// An answer that came in time is out by at most half of the wait for it.
	if offset := *c.offset.Load(); math.Abs(offset-1000) > probeWait.Seconds()/2 {
		t.Errorf("a clock 1000 s ahead is measured at %v", offset)
	}
}

func TestWallClockStampsKeepTheirSpacing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c senderClock
		c.offset.Store(new(0.0))
		first := c.time(1.8e9)
		time.Sleep(1300 * time.Millisecond)
		if apart := c.time(1.8e9 + 1).Sub(first); time.Since(first) != 1300*time.Millisecond || (apart-time.Second).Abs() > time.Millisecond {
			t.Errorf("stamps a second apart, of which one came late, are %v apart", apart)
		}
	})
}
