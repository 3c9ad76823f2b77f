package main

import (
	"runtime/debug"
	"slices"
	"time"
)

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// timeOnce returns the seconds that work takes from a cold heap, so that it pays
// for its own memory as it would in a new process.
func timeOnce(work func() error) (float64, error) {
	debug.FreeOSMemory()
	debug.FreeOSMemory() // Pools empty at the second collection.
	start := time.Now()
	err := work()
	return time.Since(start).Seconds(), err
}

// timeRuns returns the median of so many cold runs.
func timeRuns(runs int, work func() error) (float64, error) {
	times := make([]float64, runs)
	for i := range times {
		var err error
		if times[i], err = timeOnce(work); err != nil {
			return 0, err
		}
	}
	return median(times), nil
}

// A runner is any of Spindle's classifiers, ready to run.
type runner interface{ Probabilities(dst, x []float32) }

// batchRows is the size of a batch, and the number of rows that single calls cycle through.
const batchRows = 256

// timeRows returns the median seconds a row, with so many rows to a call. It
// matches the loop in peers/timer.c.
func timeRows(r runner, x []float32, width, classes, batch int) float64 {
	const samples, sampleTime = 15, 10 * time.Millisecond
	dst, times := make([]float32, batch*classes), make([]float64, samples)
	for i := range times {
		rows, start := 0, time.Now()
		for ; time.Since(start) < sampleTime; rows += batchRows {
			for at := 0; at < batchRows; at += batch {
				r.Probabilities(dst, x[at*width:(at+batch)*width])
			}
		}
		times[i] = time.Since(start).Seconds() / float64(rows)
	}
	return median(times)
}
