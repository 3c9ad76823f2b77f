// Package doctor checks a computer, a sensor and its electrodes, and says how to
// fix what fails. It sends nothing down a bus unless it is given a source.
package doctor

import (
	"fmt"
	"slices"
)

// A Status is the outcome of a check.
type Status string

// The outcomes. Recording works despite a warning, but not despite a failure.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix is set unless all is well.
	Fix string `json:"fix,omitempty"`
}

func passed(name, format string, args ...any) Check {
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func (c Check) but(status Status, fix string) Check {
	c.Status, c.Fix = status, fix
	return c
}

// Failures counts the checks that failed.
func Failures(checks []Check) int {
	return len(slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Status != Fail }))
}
