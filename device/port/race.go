//go:build race

package port

// The race detector works only inside the scheduler.
const leavesScheduler = false
