package clock

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestPacing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for speed, want := range map[float64]time.Duration{0: 0, 0.5: 20 * time.Second, 4: 2500 * time.Millisecond} {
			var v Virtual
			v.Advance(time.Hour)
			v.Pace(speed)
			began := time.Now()
			for range 10 {
				v.Advance(400 * time.Millisecond)
				if err := v.Sleep(t.Context(), 600*time.Millisecond); err != nil {
					t.Fatal(err)
				}
			}
			if time.Since(began) != want || v.Now() != time.Hour+10*time.Second {
				t.Errorf("at speed %v, it took %v to reach %v", speed, time.Since(began), v.Now())
			}
		}
	})
}

func TestCancelledSleepLeavesNoStaleWakeUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := OrSystem(nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := c.Sleep(ctx, 2*time.Second); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		time.Sleep(2 * time.Second)
		if err := c.Sleep(t.Context(), time.Second); err != nil || c.Now() != 4*time.Second {
			t.Errorf("got %v at %v", err, c.Now())
		}
	})
}
