// Package testenv finds the real data and the outside programs that Spindle's
// tests use, and skips a test when they are absent.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Data returns the path of a file or folder under $SPINDLE_DATA.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("SPINDLE_DATA")
	if root == "" {
		t.Skip("SPINDLE_DATA is not set")
	}
	return filepath.Join(root, filepath.Join(elem...))
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not on PATH", name)
	}
	return path
}

// Python returns the path of python3, if it has the given top-level modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	const probe = "import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	python := Program(t, "python3")
	if exec.Command(python, append([]string{"-c", probe}, modules...)...).Run() != nil {
		t.Skipf("python3 lacks one of %v", modules)
	}
	return python
}

// Run runs a program and returns its standard output. A failure ends the test.
func Run(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return out
}

// ReadText returns what a file holds. A failure ends the test.
func ReadText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Allocated returns the bytes that the whole process allocated while work ran.
func Allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
