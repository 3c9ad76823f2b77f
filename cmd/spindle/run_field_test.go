package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/lsl"
)

func TestOnlyARunThatRecordsOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	withoutNohup := []string{"env", "--default-signal=HUP"} // whatever the tests were started with
	startRun(t, withoutNohup, "--folder", t.TempDir()).end(syscall.SIGHUP, exitDone)

	p := startRun(t, withoutNohup, "--speed", "20", "--record", t.TempDir())
	livetest.Must(t, p.Process.Signal(syscall.SIGHUP))
	p.goesOn(5)
	p.end(syscall.SIGTERM, exitDone)
}

func TestDeletedFolderIsSaidAndFailsTheRun(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "night")
	p := startRun(t, nil, "--speed", "20", "--record", folder)
	p.until("a file", func(s runStatus) bool { return s.Recording.Files == 1 })
	livetest.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(folder) == nil })
	p.says(`s were lost with .*0001.bdf`)
	s := p.until("a new file", func(s runStatus) bool {
		_, err := os.Stat(s.Recording.File) // The second may have gone with the folder too.
		return err == nil && s.Recording.Files > 1 && s.Recording.Problem == ""
	})
	p.end(syscall.SIGTERM, exitFailed)
	runOutput(t, "inspect", s.Recording.File)
}

func TestBusyPortCostsNoRecording(t *testing.T) {
	t.Parallel()
	busy := livetest.Listen(t)
	var notes strings.Builder
	args := []string{"run", "--source", "sim", "--speed", "0", "--duration", "9s", "--record", t.TempDir(), "--listen", busy.Addr().String()}
	command := exec.CommandContext(t.Context(), "spindle", args...)
	command.Stderr = &notes
	if _ = command.Run(); command.ProcessState.ExitCode() != exitFailed ||
		!strings.Contains(notes.String(), "recorded ") || !strings.Contains(notes.String(), "dashboard never worked") {
		t.Errorf("it ended with %v after\n%s", command.ProcessState, &notes)
	}
}

func TestLinesOfInputLabelRunsForTraining(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for seed, label := range []string{"rest", "task", "rest", "task"} {
		p := startRun(t, nil, "--sim-seed", strconv.Itoa(seed), "--speed", "40", "--record", folder, "--file-duration", "8s")
		p.mark(label)
		livetest.Must(t, p.stdin.Close()) // which does not end the run
		p.goesOn(20)
		p.end(syscall.SIGTERM, exitDone)
		p.says(`recorded \d+ files`)
	}
	report := runOutput(t, "train", folder, "--model", "svm-linear", "--features", "eeg", "-o", filepath.Join(t.TempDir(), "m.safetensors"), "--json")
	for _, want := range []string{`"classes":\["(rest","task|task","rest)"\]`, `"split":"recording"`, `"units":4\b`} {
		if !regexp.MustCompile(want).MatchString(report) {
			t.Errorf("no %s in\n%s", want, report)
		}
	}
}

func TestMarkersComeFromAStream(t *testing.T) {
	t.Parallel()
	outlet, err := lsl.Listen("127.0.0.1:0")
	livetest.Must(t, err)
	defer outlet.Close()
	sender, err := outlet.Text("cues")
	livetest.Must(t, err)
	p := startRun(t, nil, "--record", t.TempDir(), "--markers", "lsl:cues@"+outlet.Addr().String())
	livetest.Eventually(t, "the run to listen", func() bool { return sender.Readers() == 1 })
	sender.Push([]byte("flash"))
	p.says("marker at .*: flash")
	file := p.until("a file", func(s runStatus) bool { return s.Recording.Files == 1 }).Recording.File
	p.end(syscall.SIGTERM, exitDone)
	if got := runOutput(t, "inspect", file); !strings.Contains(got, "flash") {
		t.Errorf("the recording holds\n%s", got)
	}
}
