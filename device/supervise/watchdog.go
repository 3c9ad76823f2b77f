package supervise

import (
	"context"
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/device"
)

// A watchdog cuts short a Read that blocks too long. It keeps its context and
// its timer from one call to the next, so that it allocates nothing.
type watchdog struct {
	parent, ctx context.Context
	cancel      context.CancelFunc
	timer       *time.Timer
}

func (w *watchdog) read(ctx context.Context, sensor device.Source, b *device.Block, limit time.Duration) error {
	if limit == 0 {
		return sensor.Read(ctx, b)
	}
	if w.parent != ctx || w.ctx.Err() != nil {
		w.stop()
		w.parent = ctx
		w.ctx, w.cancel = context.WithCancel(ctx)
		w.timer = time.AfterFunc(limit, w.cancel)
	}
	w.timer.Reset(limit)
	err := sensor.Read(w.ctx, b)
	if fired := !w.timer.Stop(); fired && err != nil {
		return fmt.Errorf("the sensor has sent nothing for %v", limit)
	}
	return err
}

func (w *watchdog) stop() {
	if w.cancel != nil {
		w.cancel()
	}
}
