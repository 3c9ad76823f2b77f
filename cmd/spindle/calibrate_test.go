package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

func TestCalibrationIsRefusedOnADiskThatWouldFill(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "unshare"), "-rm", "sh", "-c", `mount -t tmpfs -o size=512k tmpfs "$0" && exec "$@"`, folder,
		"spindle", "calibrate", "--source", "sim", "--speed", "0", "-o", filepath.Join(folder, "eyes.safetensors")).CombinedOutput()
	if !strings.Contains(string(out), "spindle") {
		t.Skipf("a private mount is not allowed: %s", out)
	}
	if err == nil || !strings.Contains(string(out), "the disk is full: the trials and the model need") || strings.Contains(string(out), "trial 1") {
		t.Errorf("%v: %s", err, out)
	}
}
