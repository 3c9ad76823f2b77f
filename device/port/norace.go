//go:build !race

package port

const leavesScheduler = true
