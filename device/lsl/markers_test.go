package lsl

import (
	"errors"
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
		go func() {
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
