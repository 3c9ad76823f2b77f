// Package cold times work that finds the processor's data caches empty, as a live
// window does when it comes a second after the last.
package cold

import (
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"
)

// calls is how many calls are timed. It leaves two beyond the 99th percentile.
const calls = 200

// Latency is the time of one call, in nanoseconds. It includes reading the clock.
type Latency struct {
	Median float64 `json:"median_ns"`
	P99    float64 `json:"p99_ns"`
}

// FlushBytes is how much memory is passed through the caches before each call:
// twice the last of them, which on a Raspberry Pi is at most 2 MB.
func FlushBytes() int { return min(2*max(cpuid.CPU.Cache.L3, 4<<20), 128<<20) }

// Time calls work again and again, each time after flushing the caches.
func Time(work func(call int)) Latency {
	const line = 64
	memory, times := make([]byte, FlushBytes()), make([]time.Duration, calls)
	for call := range times {
		for i := 0; i < len(memory); i += line {
			memory[i]++
		}
		_ = time.Now() // So that the clock's own data are warm.
		start := time.Now()
		work(call)
		times[call] = time.Since(start)
	}
	slices.Sort(times)
	return Latency{float64(times[calls/2]), float64(times[calls*99/100-1])}
}
