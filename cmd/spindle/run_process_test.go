package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// A runProcess is a real "spindle run" on the simulator, watched through its dashboard.
type runProcess struct {
	*exec.Cmd
	t     *testing.T
	stdin io.WriteCloser
	url   string
	// files holds its standard output and error.
	files string
}

type runStatus struct {
	Seconds       float64
	Frames, Lost  int64
	Health, Cause string
	Model         live.ModelStatus
	Recording     live.RecordingStatus
}

// startRun runs the words of wrapper, if any, before those of the command.
func startRun(t *testing.T, wrapper []string, flags ...string) *runProcess {
	t.Helper()
	program, err := exec.LookPath("spindle")
	livetest.Must(t, err)
	words := append(append(wrapper, program, "run", "--source", "sim", "--listen", "0", "--json"), flags...)
	p := &runProcess{Cmd: exec.CommandContext(t.Context(), words[0], words[1:]...), t: t, files: t.TempDir()}
	for name, stream := range map[string]*io.Writer{"stdout": &p.Stdout, "stderr": &p.Stderr} {
		file, err := os.Create(filepath.Join(p.files, name))
		livetest.Must(t, err)
		defer file.Close()
		*stream = file
	}
	p.stdin, err = p.StdinPipe()
	livetest.Must(t, err)
	livetest.Must(t, p.Start())
	t.Cleanup(func() {
		if _ = p.Wait(); t.Failed() {
			t.Logf("it said\n%s", p.printed("stderr"))
		}
	})
	p.url = p.says(`the dashboard is at (\S+)\n`)[1]
	return p
}

func (p *runProcess) printed(stream string) string {
	return testenv.ReadText(p.t, filepath.Join(p.files, stream))
}

// says waits for standard error to match a pattern.
func (p *runProcess) says(pattern string) (groups []string) {
	p.t.Helper()
	livetest.Eventually(p.t, pattern, func() bool {
		groups = regexp.MustCompile(pattern).FindStringSubmatch(p.printed("stderr"))
		return groups != nil
	})
	return groups
}

func (p *runProcess) until(what string, holds func(runStatus) bool) (s runStatus) {
	p.t.Helper()
	livetest.Eventually(p.t, what, func() bool {
		response, err := http.Get(p.url + "status")
		livetest.Must(p.t, err)
		defer response.Body.Close()
		s = runStatus{}
		livetest.Must(p.t, json.NewDecoder(response.Body).Decode(&s))
		return holds(s)
	})
	return s
}

// goesOn waits for that many more seconds of signal.
func (p *runProcess) goesOn(seconds float64) runStatus {
	p.t.Helper()
	from := p.until("a status", func(runStatus) bool { return true }).Seconds
	return p.until("more signal", func(s runStatus) bool { return s.Seconds >= from+seconds })
}

func (p *runProcess) mark(text string) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.stdin, text)
	livetest.Must(p.t, err)
	p.says("marker at .*: " + text)
}

func (p *runProcess) end(signal syscall.Signal, code int) {
	p.t.Helper()
	livetest.Must(p.t, p.Process.Signal(signal))
	p.exits(code)
}

func (p *runProcess) exits(code int) {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("it ended with %v, want code %d", err, code)
	}
}

type printedDecision struct {
	Sample      int64
	Time, State string
}

func (p *runProcess) decisions() (all []printedDecision) {
	for line := range strings.Lines(p.printed("stdout")) {
		all = append(all, printedDecision{})
		livetest.Must(p.t, json.Unmarshal([]byte(line), &all[len(all)-1]))
	}
	return all
}
