package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkSSE finds SSE instructions that can run while the upper halves of the AVX
// registers are in use. On Zen 3 one such change of mode takes about 100 ns, which
// in a loop is fifty times the work. It also finds kernels that return in that
// state, to callers whose floats are all SSE.
func checkSSE(p program) error {
	called := map[string]bool{}
	for _, f := range p {
		for _, in := range f {
			called[in.callee] = true
		}
	}
	t := tracer{program: p, exits: map[entry]bool{}, faults: map[string]bool{}}
	for name := range p {
		if !called[name] && t.trace(entry{name, false}) {
			t.faults[name+" can return without clearing the upper halves of the registers"] = true
		}
	}
	var all []error
	for _, fault := range slices.Sorted(maps.Keys(t.faults)) {
		all = append(all, errors.New(fault))
	}
	return errors.Join(all...)
}

// An entry is a call to a function. Dirty says that the upper halves are in use.
type entry struct {
	name  string
	dirty bool
}

type tracer struct {
	program program
	// exits says whether each call that was traced can return dirty.
	exits  map[entry]bool
	faults map[string]bool
}

// trace follows every path through a call, and says whether it can return dirty.
func (t *tracer) trace(e entry) bool {
	f, ours := t.program[e.name]
	if !ours {
		return e.dirty
	}
	if dirty, traced := t.exits[e]; traced {
		return dirty
	}
	t.exits[e] = false
	type state struct {
		at    int
		dirty bool
	}
	seen := map[state]bool{}
	for todo := []state{{0, e.dirty}}; len(todo) > 0; todo = todo[1:] {
		s := todo[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		in := f[s.at]
		if s.dirty && in.op[0] != 'v' && strings.Contains(in.operands, "%xmm") {
			t.faults[fmt.Sprintf("%s has the SSE instruction %s among AVX ones", e.name, in.op)] = true
		}
		dirty := t.step(e, in, s.dirty)
		for _, to := range in.next {
			todo = append(todo, state{to, dirty})
		}
	}
	return t.exits[e]
}

// step says whether the registers are dirty after an instruction.
func (t *tracer) step(e entry, in instruction, dirty bool) bool {
	switch {
	case in.op == "vzeroupper":
		return false
	case in.callee != "":
		return t.trace(entry{in.callee, dirty})
	case in.op == "retq" && dirty:
		t.exits[e] = true
	}
	return dirty || strings.Contains(in.operands, "%ymm") || strings.Contains(in.operands, "%zmm")
}
