//go:build !linux

package input

import "math"

func memoryLimit() int64 { return math.MaxInt }
