package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

const isolatedVariable = "SPINDLE_TEST_ISOLATED"

// Isolated reports whether the test is in a network namespace with nothing but
// loopback. If it is not, it runs the test again in one. Only there may a test
// use the standard ports, multicast or liblsl.
func Isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		if links := Run(t, "ip", "-oneline", "link"); bytes.Count(links, []byte("\n")) != 1 || !bytes.Contains(links, []byte("LOOPBACK")) {
			t.Fatalf("the interfaces are\n%s", links)
		}
		Run(t, "ip", "link", "set", "lo", "up")
		return true
	}
	if testing.Short() {
		t.Skip("an emulated test cannot start itself")
	}
	Program(t, "ip")
	unshare := Program(t, "unshare")
	if out, err := exec.Command(unshare, "-rn", "true").CombinedOutput(); err != nil {
		t.Skipf("network namespaces are not allowed: %s", out)
	}
	t.Parallel()
	again := exec.CommandContext(t.Context(), unshare, "-rn", os.Args[0], "-test.v", "-test.timeout=3m", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), isolatedVariable+"=1")
	if out, err := again.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// IsolatedWithLiblsl is Isolated, for tests that need that library too.
func IsolatedWithLiblsl(t *testing.T) bool {
	t.Helper()
	const probe = "import sys, os, ctypes.util as u; sys.exit(not (os.path.exists(sys.prefix + '/lib/liblsl.so') or u.find_library('lsl')))"
	if exec.Command(Python(t), "-c", probe).Run() != nil {
		t.Skip("liblsl is not installed")
	}
	return Isolated(t)
}
