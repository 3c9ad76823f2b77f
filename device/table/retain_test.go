package table

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// A data set may be thousands of files, all open at once on a small board.
func TestOpenRecordingHoldsNoRows(t *testing.T) {
	path := save(t, lines("Cz", 2*sheet.SampleRows, func(i int) string { return fmt.Sprint(wave(i)) }))
	heap := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	files, before := make([]*File, 100), heap()
	for i := range files {
		files[i] = mustOpen(t, path, Options{Rate: 250})
	}
	if each := (heap() - before) / int64(len(files)); each > 8<<10 {
		t.Errorf("each holds %d bytes", each)
	}
	runtime.KeepAlive(files)
}
