package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const objdump, mca, clang = "llvm-objdump-19", "llvm-mca-19", "clang-19"

//go:embed testdata/plain.c
var plainC string

// A program holds functions by short name, such as "kernel.tile".
type program map[string]function

// A function is a list of instructions, which starts at its entry.
type function []instruction

type instruction struct {
	op, operands string
	// callee names the function that is called, if any.
	callee string
	// next holds the indices of the instructions that may follow.
	next []int
}

// compile builds the packages for an architecture, and disassembles them. It
// builds their tests, which keep every kernel from being dropped by the linker.
func compile(arch string, packages ...string) (program, error) {
	dir, err := os.MkdirTemp("", "loopcheck")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	p := program{}
	for _, pkg := range packages {
		binary := filepath.Join(dir, path.Base(pkg))
		build := exec.Command("go", "test", "-c", "-vet=off", "-ldflags=", "-o", binary, pkg)
		build.Env = append(os.Environ(), "GOARCH="+arch, "GOOS=linux", "GOEXPERIMENT=simd", "CGO_ENABLED=0")
		if _, err := output(build); err != nil {
			return nil, err
		}
		listing, err := output(exec.Command(objdump, "--disassemble", "--no-show-raw-insn", binary))
		if err != nil {
			return nil, err
		}
		maps.Copy(p, parse(strings.ReplaceAll(listing, "<"+path.Dir(pkg)+"/", "<"), path.Base(pkg)+"."))
	}
	return p, nil
}

// compilePlain builds the plain loops for each core, as fast as clang can make them.
func compilePlain() (programs [len(cores)]program, err error) {
	for i, core := range cores {
		build := exec.Command(clang, "--target=aarch64-linux-gnu", "-mcpu="+core, "-O3", "-ffast-math", "-ffreestanding", "-xc", "-c", "-o-", "-")
		build.Stdin = strings.NewReader(plainC)
		object, err := output(build)
		if err != nil {
			return programs, err
		}
		list := exec.Command(objdump, "--disassemble", "--no-show-raw-insn", "--mcpu="+core, "-")
		list.Stdin = strings.NewReader(object)
		listing, err := output(list)
		if err != nil {
			return programs, err
		}
		programs[i] = parse(listing, "")
	}
	return programs, nil
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(out), nil
}

var (
	instructionLine = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+(\S+)[ \t]*(.*?)\s*(?:(?:# |//).*)?$`)
	branchTarget    = regexp.MustCompile(`0x([0-9a-f]+) <(.*)>$`)
)

// parse returns the functions of a listing whose names have a prefix.
func parse(listing, prefix string) program {
	p := program{}
	for text := range strings.SplitSeq(listing, "\n\n") {
		heading, body, _ := strings.Cut(text, ">:\n")
		if _, name, ok := strings.Cut(heading, "<"+prefix); ok {
			p[prefix+name] = parseFunction(body)
		}
	}
	return p
}

func parseFunction(body string) (f function) {
	lines := instructionLine.FindAllStringSubmatch(body, -1)
	for i, line := range lines {
		in := instruction{op: line[2], operands: line[3]}
		target := branchTarget.FindStringSubmatch(in.operands)
		if target != nil {
			in.operands = strings.TrimSuffix(in.operands, target[0]) + "."
			if in.isCall() {
				in.callee = target[2]
			} else if to := slices.IndexFunc(lines, func(l []string) bool { return l[1] == target[1] }); to >= 0 {
				in.next = append(in.next, to)
			}
		}
		ends := slices.Contains([]string{"b", "jmp", "ret", "retq", "int3", "udf"}, in.op)
		if !ends && !neverReturns(in.callee) && i+1 < len(lines) {
			in.next = append(in.next, i+1)
		}
		f = append(f, in)
	}
	return f
}

// neverReturns includes growing the stack, after which the function starts afresh.
func neverReturns(callee string) bool {
	return slices.ContainsFunc([]string{"panic", "gopanic", "goPanic", "morestack"}, func(prefix string) bool {
		return strings.HasPrefix(callee, "runtime."+prefix)
	})
}

func (in instruction) isCall() bool {
	return slices.Contains([]string{"bl", "blr", "callq"}, in.op)
}

func (in instruction) String() string { return strings.TrimSpace(in.op + " " + in.operands) }

// loops returns every path round a loop that passes through no other loop.
func (f function) loops() (paths []function) {
	heads := f.loopHeads()
	var walk func(head, at int, path function)
	walk = func(head, at int, path function) {
		path = append(path, f[at])
		for _, to := range f[at].next {
			if to == head {
				paths = append(paths, slices.Clone(path))
			} else if !heads[to] {
				walk(head, to, path)
			}
		}
	}
	for i, isHead := range heads {
		if isHead {
			walk(i, i, nil)
		}
	}
	return paths
}

// loopHeads marks the instructions that a depth-first search comes back to.
func (f function) loopHeads() []bool {
	heads, seen, open := make([]bool, len(f)), make([]bool, len(f)), make([]bool, len(f))
	var visit func(i int)
	visit = func(i int) {
		if heads[i] = heads[i] || open[i]; seen[i] {
			return
		}
		seen[i], open[i] = true, true
		for _, to := range f[i].next {
			visit(to)
		}
		open[i] = false
	}
	visit(0)
	return heads
}

// count returns how many instructions match.
func (f function) count(pattern *regexp.Regexp) (n int) {
	for _, in := range f {
		if pattern.MatchString(in.String()) {
			n++
		}
	}
	return n
}

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// cycles models one turn of an arm64 loop, with its data in the first cache and
// every branch predicted.
func (f function) cycles(core string) (float64, error) {
	const turns = 500
	var source strings.Builder
	for _, in := range f {
		fmt.Fprintln(&source, in)
	}
	cmd := exec.Command(mca, "-mtriple=aarch64", "-mcpu="+core, "-iterations="+strconv.Itoa(turns), "-all-views=false", "-summary-view")
	cmd.Stdin = strings.NewReader(source.String())
	summary, err := output(cmd)
	if err != nil {
		return 0, err
	}
	match := totalCycles.FindStringSubmatch(summary)
	if match == nil {
		return 0, fmt.Errorf("%s gave no count of cycles:\n%s", mca, summary)
	}
	total, err := strconv.ParseFloat(match[1], 64)
	return total / turns, err
}
