package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The cores of a Raspberry Pi 3 and 4, and the nearest model to a Pi 5's.
var cores = [...]string{"cortex-a53", "cortex-a72", "neoverse-n1"}

// perCore holds a figure for each of the cores.
type perCore = [len(cores)]float64

const (
	// The matrix kernel must reach peakShare of the cores' multiply-adds a cycle.
	peakShare = 0.9
	// level is the ratio from which a loop counts as being as fast as C.
	level = 0.975
)

// A marker matches the instructions that count the work done, so that the figures
// follow any unrolling. Each stands for the values in its first operand.
type marker string

// A loop names the hottest loop of a function.
type loop struct {
	function string
	marker   marker
}

// A pair is a kernel, and its definition in C.
type pair struct {
	job         string
	ours, plain loop
	// peak, where set, is a core's limit, of which the kernel must reach a share.
	peak perCore
	// floor, where set, is a ratio to C under 1 that must not fall further.
	floor perCore
}

// checkSpeeds prints a Markdown table of the modelled speeds, and returns those
// that are too low. plain holds the C, as built for each core.
func checkSpeeds(out io.Writer, ours program, plain [len(cores)]program, pairs []pair) error {
	var slow []error
	fmt.Fprintf(out, "| Loop | %s |\n|---%s|\n", strings.Join(cores[:], " | "), strings.Repeat("|---", len(cores)))
	for _, k := range pairs {
		fmt.Fprintf(out, "| %s |", k.job)
		for i, core := range cores {
			rate, err := k.ours.rate(ours, core)
			plainRate, err2 := k.plain.rate(plain[i], core)
			if err := cmp.Or(err, err2); err != nil {
				return err
			}
			ratio := rate / plainRate
			fmt.Fprintf(out, " %.2f (%.1f×) |", rate, ratio)
			if ratio < cmp.Or(k.floor[i], level) {
				slow = append(slow, fmt.Errorf("%s is too slow on %s: %.3f of C", k.ours.function, core, ratio))
			}
			if rate < peakShare*k.peak[i] {
				slow = append(slow, fmt.Errorf("%s is too slow on %s: %.2f of peak", k.ours.function, core, rate/k.peak[i]))
			}
		}
		fmt.Fprintln(out)
	}
	return errors.Join(slow...)
}

var firstOperand = regexp.MustCompile(`^(?:(q)\d+|v\d+\.(\d+)[bhsd])`)

// values counts the work of the instructions that match.
func (f function) values(marker *regexp.Regexp) (total int) {
	for _, in := range f {
		if !marker.MatchString(in.String()) {
			continue
		}
		lanes := 1
		if match := firstOperand.FindStringSubmatch(in.operands); match != nil {
			lanes, _ = strconv.Atoi(cmp.Or(match[2], "4")) // It is digits.
		}
		switch in.op {
		case "stp":
			lanes *= 2
		case "sdot":
			lanes *= 4
		}
		total += lanes
	}
	return total
}

var arithmetic = regexp.MustCompile(`^f(n?m(ul|add|sub|l)|add|sub|div|sqrt)`)

// rate models the values done in a cycle. Of the paths round the function's loops
// it takes the shortest that skips no work.
func (l loop) rate(p program, core string) (float64, error) {
	f, ok := p[l.function]
	if !ok {
		return 0, fmt.Errorf("there is no function %s", l.function)
	}
	marker := regexp.MustCompile("^(" + string(l.marker) + ")")
	paths := slices.DeleteFunc(f.loops(), func(path function) bool {
		return path.count(marker) == 0 || slices.ContainsFunc(path, instruction.isCall)
	})
	if len(paths) == 0 {
		return 0, fmt.Errorf("%s has no loop that holds %q and is free of calls", l.function, l.marker)
	}
	path := slices.MaxFunc(paths, func(a, b function) int {
		return cmp.Or(a.values(marker)-b.values(marker), a.count(arithmetic)-b.count(arithmetic), len(b)-len(a))
	})
	cycles, err := path.cycles(core)
	return float64(path.values(marker)) / cycles, err
}

var vectorArithmetic = regexp.MustCompile(`^(f|smull|smax|zip).* v\d+\.(2d|4s|8h)`)

// checkCoverage finds vector loops that nobody has listed.
func checkCoverage(p program, pairs []pair) error {
	var missing []error
	for _, name := range slices.Sorted(maps.Keys(p)) {
		listed := slices.ContainsFunc(pairs, func(k pair) bool { return k.ours.function == name })
		if !listed && slices.ContainsFunc(p[name].loops(), func(path function) bool { return path.count(vectorArithmetic) > 0 }) {
			missing = append(missing, fmt.Errorf("%s has a vector loop that is not modelled: add it to hotLoops", name))
		}
	}
	return errors.Join(missing...)
}
