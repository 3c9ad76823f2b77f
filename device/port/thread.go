package port

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe" // Also for go:linkname.

	"golang.org/x/sys/unix"
)

// The kernel's interrupt threads have priority 50, and must come first.
const priority = 40

// A Loop is work for a real-time thread. Run is raw, as a raw port's methods are.
type Loop interface{ Run() error }

// RunRealTime runs a loop on a thread of its own, at real-time priority where that
// is allowed, and returns when the loop does.
//
// To Go's scheduler the loop is one long system call. An ordinary goroutine would
// not do, even one locked to its thread: each preemption and each collection makes
// it wait for threads of ordinary priority, and it spins if it meets one of their
// locks, which on one core stops both for a second.
func RunRealTime(loop Loop) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine.
		done <- outsideScheduler(loop, allowedPriority())
	}()
	return <-done
}

//go:nosplit
func outsideScheduler(loop Loop, priority int32) error {
	if leavesScheduler {
		entersyscallblock()
	}
	setPolicy(unix.SCHED_FIFO, priority) // CheckRealTime reports a refusal.
	err := loop.Run()
	setPolicy(unix.SCHED_NORMAL, 0)
	if leavesScheduler {
		exitsyscall()
	}
	return err
}

//go:nosplit
func setPolicy(policy uintptr, priority int32) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_SCHED_SETSCHEDULER, 0, policy, uintptr(unsafe.Pointer(&priority)), 0, 0, 0)
}

func allowedPriority() int32 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_RTPRIO, &limit) == nil && limit.Cur > 0 {
		return int32(min(limit.Cur, priority))
	}
	return priority // Root has no limit.
}

// CheckRealTime returns an error unless RunRealTime would get real-time priority.
func CheckRealTime() error { return RunRealTime(new(probe)) }

var errOrdinary = errors.New("this program may not use real-time priority")

type probe struct{}

//go:nosplit
func (*probe) Run() error {
	if policy, _, _ := syscall.RawSyscall6(syscall.SYS_SCHED_GETSCHEDULER, 0, 0, 0, 0, 0, 0); policy != unix.SCHED_FIFO {
		return errOrdinary
	}
	return nil
}

// Go keeps these two for programs that need them: see go.dev/issue/67401.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
