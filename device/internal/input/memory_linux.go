package input

import (
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// memoryLimit is the least of the machine's memory, the process's limits and its container's.
var memoryLimit = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt)
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) == nil {
		limit = min(limit, (uint64(system.Totalram)+uint64(system.Totalswap))*uint64(system.Unit)) //nolint:unconvert // narrower on 32 bits
	}
	for _, resource := range []int{unix.RLIMIT_DATA, unix.RLIMIT_AS} {
		var r unix.Rlimit
		if unix.Getrlimit(resource, &r) == nil {
			limit = min(limit, r.Cur)
		}
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // absent, or "max", where there is no limit
	if most, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		limit = min(limit, most)
	}
	return int64(limit)
})
