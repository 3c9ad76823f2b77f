package stream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/lsl"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/supervise"
)

func Example() {
	table := append(sensors.Wired(), LSL())
	_, err := table.Open(context.Background(), sensors.Config{Source: "lsl:"}, sensors.Options{})
	fmt.Println(err)
	// Output: a stream needs its name or type, as in source lsl:EEG
}

func TestStreamThatEndsIsAnOutage(t *testing.T) {
	outlet, err := lsl.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	signal, err := outlet.Signal("headset", device.Info{Rate: 250, Channels: []device.Channel{{Name: "TP9"}}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	config := sensors.Config{Source: "lsl:headset@" + outlet.Addr().String()}
	source, err := sensors.Table{LSL()}.Open(ctx, config, sensors.Options{OnChange: func(supervise.Status) { cancel() }})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for signal.Readers() == 0 {
		time.Sleep(time.Millisecond)
	}
	block := device.NewBlock(1, 3)
	samples, _ := block.Grow(3)
	copy(samples, []float32{1, 2, 3})
	signal.Push(block)
	if got := sourcetest.Collect(t, source, 3, 3).Samples; !slices.Equal(got, samples) {
		t.Errorf("got %v", got)
	}
	if err := errors.Join(outlet.Close(), source.Read(ctx, block)); !errors.Is(err, context.Canceled) || source.Status().Outage == "" {
		t.Errorf("got %v with the status %+v", err, source.Status())
	}
}
