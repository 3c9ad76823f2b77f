package live_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/supervise"
)

const drift = 1.04

// A hasty sensor runs faster than its nominal rate, and has been found to.
type hasty struct{ device.Source }

func (hasty) Status() supervise.Status { return supervise.Status{Rate: drift * livetest.Rate} }

func TestSensorsDriftMovesNeitherALateMarkerNorALaterRecording(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := livetest.NewBenchWith(t, func(ctx context.Context, _ device.Source, o live.Options) (*live.Session, error) {
			return live.New(ctx, hasty{livetest.Sim(t, &live.Options{}, drift)}, o)
		}, live.Options{})
		b.At(100.5)
		began := time.Now()
		must(t, b.StartRecording())
		b.At(110.5)
		must(t, b.MarkAt(began.Add(5*time.Second), "late"))
		must(t, b.Stop())
		checkMarkers(t, b.Folder, dataset.Event{Onset: 105.5 * drift, Text: "late"})
		if name := filepath.Base(b.Status().Recording.File); !strings.HasPrefix(name, began.Format("20060102-150405-")) {
			t.Errorf("what began at %v is named %s", began, name)
		}
	})
}
