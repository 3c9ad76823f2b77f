package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The cores of a Raspberry Pi 3 and 4, and the nearest model to a Pi 5's.
var cores = [...]string{"cortex-a53", "cortex-a72", "neoverse-n1"}

// perCore holds a figure for each of the cores.
type perCore = [len(cores)]float64

const (
	// The matrix kernel must reach peakShare of the cores' multiply-adds a cycle,
	// and any other loop must be gainTarget times as fast as its scalar form.
	peakShare  = 0.9
	gainTarget = 3
)

// A loop names the hottest loop of a function.
type loop struct {
	function string
	// marker matches the instructions that count the work done, so that the
	// figures follow any unrolling. Each stands for as many values as this.
	marker string
	values float64
}

// A pair is the two forms of a kernel.
type pair struct {
	job            string
	vector, scalar loop
	// peak, where set, is a core's limit, and the target is a share of it.
	peak perCore
	// floor, where set, is a gain under the target that must not fall further.
	floor perCore
}

// checkSpeeds prints a Markdown table of the modelled speeds, and returns those
// that are too low.
func checkSpeeds(out io.Writer, p program, pairs []pair) error {
	var slow []error
	fmt.Fprintf(out, "| Loop | %s |\n|---%s|\n", strings.Join(cores[:], " | "), strings.Repeat("|---", len(cores)))
	for _, k := range pairs {
		fmt.Fprintf(out, "| %s |", k.job)
		for i, core := range cores {
			vector, err := k.vector.rate(p, core)
			scalar, err2 := k.scalar.rate(p, core)
			if err := cmp.Or(err, err2); err != nil {
				return err
			}
			cell, ok := k.judge(i, vector, scalar)
			if fmt.Fprintf(out, " %s |", cell); !ok {
				slow = append(slow, fmt.Errorf("%s is too slow on %s: %s", k.vector.function, core, cell))
			}
		}
		fmt.Fprintln(out)
	}
	return errors.Join(slow...)
}

// judge describes the values a cycle on one core, and says whether they will do.
func (k pair) judge(core int, vector, scalar float64) (string, bool) {
	gain := vector / scalar
	switch {
	case k.peak[core] > 0:
		share := vector / k.peak[core]
		return fmt.Sprintf("%.2f (%.1f×, %.0f %% of peak)", vector, gain, 100*share), share >= peakShare
	case gain < gainTarget:
		return fmt.Sprintf("%.2f (%.1f×, **miss**)", vector, gain), gain >= cmp.Or(k.floor[core], gainTarget)
	}
	return fmt.Sprintf("%.2f (%.1f×)", vector, gain), true
}

var arithmetic = regexp.MustCompile(`^f(n?m(ul|add|sub|l)|add|sub|div|sqrt)`)

// rate models the values done in a cycle. Of the paths round the function's loops
// it takes the shortest that skips no work.
func (l loop) rate(p program, core string) (float64, error) {
	f, ok := p[l.function]
	if !ok {
		return 0, fmt.Errorf("there is no function %s", l.function)
	}
	marker := regexp.MustCompile("^(" + l.marker + ")")
	paths := slices.DeleteFunc(f.loops(), func(path function) bool {
		return path.count(marker) == 0 || slices.ContainsFunc(path, instruction.isCall)
	})
	if len(paths) == 0 {
		return 0, fmt.Errorf("%s has no loop that holds %q and is free of calls", l.function, l.marker)
	}
	path := slices.MaxFunc(paths, func(a, b function) int {
		return cmp.Or(a.count(marker)-b.count(marker), a.count(arithmetic)-b.count(arithmetic), len(b)-len(a))
	})
	cycles, err := path.cycles(core)
	return float64(path.count(marker)) * l.values / cycles, err
}

var vectorArithmetic = regexp.MustCompile(`^(f|smull|smax|zip).* v\d+\.(2d|4s|8h)`)

// checkCoverage finds vector loops that nobody has listed.
func checkCoverage(p program, pairs []pair) error {
	var missing []error
	for _, name := range slices.Sorted(maps.Keys(p)) {
		listed := slices.ContainsFunc(pairs, func(k pair) bool { return k.vector.function == name })
		if !listed && slices.ContainsFunc(p[name].loops(), func(path function) bool { return path.count(vectorArithmetic) > 0 }) {
			missing = append(missing, fmt.Errorf("%s has a vector loop that is not modelled: add it to hotLoops", name))
		}
	}
	return errors.Join(missing...)
}
