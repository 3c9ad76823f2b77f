package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// runOutput returns what a command prints, less the keys that differ between a run and its replay.
func runOutput(t *testing.T, args ...string) string {
	t.Helper()
	return livetest.WithoutOrigin(string(testenv.Run(t, "spindle", args...)))
}

func TestKilledRunIsRepairedAndOpensElsewhere(t *testing.T) {
	t.Parallel()
	folder, model := t.TempDir(), livetest.Model(t).Path
	p := startRun(t, nil, "--speed", "20", "--model", model, "--record", folder)
	p.mark("lights off")
	p.goesOn(30) // more than the recorder's queue holds
	p.end(syscall.SIGKILL, -1)
	cut, _ := filepath.Glob(filepath.Join(folder, "*.bdf"))
	if len(cut) != 1 {
		t.Fatalf("the recordings are %v", cut)
	}
	replayed := runOutput(t, "predict", model, cut[0], "--json")
	longer := fmt.Sprint(2+strings.Count(replayed, "\n")*livetest.Hop/livetest.Rate, "s")
	whole := runOutput(t, "run", "--source", "sim", "--speed", "0", "--duration", longer, "--model", model, "--json")
	if replayed == "" || !strings.HasPrefix(whole, replayed) {
		t.Errorf("the cut file gives other decisions than were made:\n%.500s", replayed)
	}

	next := startRun(t, nil, "--record", folder)
	next.says("repaired .*" + filepath.Base(cut[0]))
	next.end(syscall.SIGINT, 0)
	if runOutput(t, "predict", model, cut[0], "--json") != replayed {
		t.Error("the repair changed the signal")
	}
	description := runOutput(t, "inspect", cut[0], "--json")
	testenv.Run(t, testenv.Python(t, "mne", "pyedflib"), "testdata/opens.py", cut[0], description, "lights off")
}

func TestFullDiskIsAFaultWhileClassificationGoesOn(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	private := []string{testenv.Program(t, "unshare"), "-rm", "sh", "-c", `mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@"`, folder}
	if out, err := exec.Command(private[0], append(private[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("a private mount is not allowed: %s", out)
	}
	p := startRun(t, private, "--speed", "20", "--model", livetest.Model(t).Path, "--record", folder)
	inside := fmt.Sprintf("/proc/%d/root", p.Process.Pid)
	first := p.until("a file", func(s runStatus) bool { return s.Recording.Files == 1 }).Recording.File

	filler := filepath.Join(inside, folder, "filler")
	if os.WriteFile(filler, make([]byte, 64<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	p.says("recording: .*no space left")
	full := p.until("the fault", func(s runStatus) bool { return s.Health == "fault" && strings.Contains(s.Cause, "no space left") })
	p.until("more decisions", func(s runStatus) bool {
		return s.Model.Decisions > full.Model.Decisions+20 && s.Model.State != "unknown"
	})
	p.mark("meanwhile")

	livetest.Must(t, os.Remove(filler))
	s := p.until("recording to resume", func(s runStatus) bool { return s.Recording.Problem == "" && s.Recording.File != first })
	if s.Recording.Lost == 0 || s.Lost != 0 {
		t.Errorf("status %+v", s)
	}
	runOutput(t, "inspect", inside+first) // nothing old was deleted or spoilt
	livetest.Eventually(t, "the marker to be stored", func() bool {
		description, _ := exec.Command("spindle", "inspect", inside+s.Recording.File).Output()
		return strings.Contains(string(description), "meanwhile")
	})
	p.end(syscall.SIGINT, exitFailed)
	p.says(`\d+ frames were not recorded`)
}

// Go asks the kernel for the time directly, but under QEMU it asks libc, where
// libfaketime can step the wall clock for one process alone.
func TestWallClockStepChangesNoTimeAndIsNoted(t *testing.T) {
	t.Parallel()
	qemu := testenv.Program(t, "qemu-"+map[string]string{"amd64": "x86_64", "arm64": "aarch64", "arm": "arm"}[runtime.GOARCH])
	library, _ := filepath.Glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
	if testing.Short() || library == nil {
		t.Skip("needs libfaketime, and time")
	}
	folder, offset := t.TempDir(), filepath.Join(t.TempDir(), "offset")
	step := func(to string) {
		livetest.Must(t, os.WriteFile(offset+".new", []byte(to+"\n"), 0o600))
		livetest.Must(t, os.Rename(offset+".new", offset))
	}
	step("+0")
	p := startRun(t, []string{
		"env", "LD_PRELOAD=" + library[0], "FAKETIME_TIMESTAMP_FILE=" + offset, "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1", qemu,
	}, "--model", livetest.Model(t).Path, "--record", folder, "--file-duration", "1s")
	p.goesOn(1.5)
	step("-3d")
	noted := p.says(`the clock was set: .* is (\S+),`)[1]
	s := p.goesOn(2)
	p.end(syscall.SIGINT, 0)

	at, err := time.Parse(time.RFC3339, noted)
	if ago := time.Since(at).Round(time.Hour); err != nil || ago != 72*time.Hour {
		t.Errorf("the clock is said to have been set to %s", noted)
	}
	var start time.Time
	for i, d := range p.decisions() {
		at, err := time.Parse(time.RFC3339, d.Time)
		if i == 0 {
			start = at
		}
		if err != nil || d.Sample != int64(i)*livetest.Hop || at.Sub(start) != time.Duration(d.Sample)*time.Second/livetest.Rate {
			t.Fatalf("decision %d is %+v, and the first was at %v", i, d, start)
		}
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*.bdf"))
	annotations := ""
	for _, file := range files {
		annotations += runOutput(t, "inspect", file)
	}
	if len(files) < int(s.Seconds) || strings.Count(annotations, "spindle:clock "+noted) != 1 || strings.Contains(annotations, "gap") {
		t.Errorf("%v s gave\n%s", s.Seconds, annotations)
	}
}

func TestServiceIsReadyTakesUpModelsAndStops(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(t.TempDir(), "s")
	systemd, err := net.ListenPacket("unixgram", socket)
	livetest.Must(t, err)
	defer systemd.Close()
	messages := make(chan string, 1<<12)
	go func() {
		for buffer := make([]byte, 1024); ; {
			n, _, err := systemd.ReadFrom(buffer)
			if err != nil {
				return
			}
			messages <- string(buffer[:n])
		}
	}()
	hears := func(text string) {
		livetest.Eventually(t, text, func() bool { return len(messages) > 0 && strings.Contains(<-messages, text) })
	}
	model := livetest.Model(t).Path
	p := startRun(t, []string{"env", "NOTIFY_SOCKET=" + socket, "WATCHDOG_USEC=1000000"}, "--model", model)
	hears("READY=1")
	hears("WATCHDOG=1")

	livetest.Must(t, os.WriteFile(model, []byte("half a file"), 0o600))
	p.says("keeping the old model")
	livetest.Must(t, os.Rename(livetest.Model(t, "awake", "dozing").Path, model))
	s := p.until("the new model", func(s runStatus) bool { return s.Model.Loads == 2 })
	p.end(syscall.SIGTERM, 0)
	hears("STOPPING=1")
	if s.Lost+s.Model.Skipped != 0 || !strings.Contains(p.printed("stdout"), `"dozing":`) {
		t.Errorf("status %+v", s)
	}
}

func TestPanelAndKeysInARealTerminal(t *testing.T) {
	t.Parallel()
	program, socket, folder := testenv.Program(t, "tmux"), filepath.Join(t.TempDir(), "s"), t.TempDir()
	tmux := func(args ...string) string {
		return string(testenv.Run(t, program, append([]string{"-u", "-f", os.DevNull, "-S", socket}, args...)...))
	}
	shows := func(pattern string) {
		livetest.Eventually(t, pattern, func() bool { return regexp.MustCompile(pattern).MatchString(tmux("capture-pane", "-p", "-S", "-")) })
	}
	tmux("new", "-d", "-x", "60", "-y", "20", "sh", "-c", `spindle "$@"; echo "exit $?"; stty -a; read line`, "sh",
		"run", "--source", "sim", "--speed", "10", "--model", livetest.Model(t).Path, "--record", folder, "--keys", "aura,asleep",
		"--duration", "30m") // if the test fails, the run would outlive its terminal
	t.Cleanup(func() { _ = exec.Command(program, "-S", socket, "kill-server").Run() })

	// The anchors show that nothing has scrolled, though rows are wider than the screen.
	shows(`\Asource +sim +8 ch at 250 Hz .*\nhealth .*\ncontact +8 of 8 good\nrecording .*\nstate +closed.*\n.* open\n.* closed\nentropy .*\nmarker +\[1\] aura.*\n+\z`)
	tmux("send", "2", "lights offf", "BSpace", "Enter")
	shows(`\Amarker at .*: asleep\nmarker at .*: lights off\nsource `)
	tmux("send", "C-c")
	shows(`(?s)exit 0.*\sicanon\s+iexten\s+echo\s`)
	files, _ := filepath.Glob(filepath.Join(folder, "*.bdf"))
	if got := runOutput(t, "inspect", files[0]); !strings.Contains(got, "asleep") || !strings.Contains(got, "lights off") {
		t.Errorf("the recording holds\n%s", got)
	}
}

func TestEveryFlagOfRunCanComeFromAFile(t *testing.T) {
	parse := func(args ...string) (any, []*kong.Flag) {
		var line struct {
			JSON bool
			Run  runCmd `cmd:""`
		}
		parsed, err := kong.Must(&line).Parse(append([]string{"run"}, args...))
		livetest.Must(t, err)
		line.Run.Config = ""
		return line, parsed.Flags()
	}
	defaults, flags := parse()
	path := filepath.Join(t.TempDir(), "spindle.toml")
	for _, flag := range flags {
		if flag.Name == "help" || flag.Name == "config" {
			continue
		}
		typed, written := "1", "1"
		switch kind := flag.Target.Type(); {
		case flag.Name == "alarm":
			typed, written = "a=0.5,2s", `["a=0.5,2s"]`
		case flag.IsBool():
			typed, written = "true", "true"
		case kind == reflect.TypeFor[time.Duration]():
			typed, written = "7m", `"7m"`
		case kind.Kind() == reflect.String:
			typed, written = "a b", `"a b"`
		case kind.Kind() == reflect.Slice:
			typed, written = "a,b=c", `["a", "b=c"]`
		case kind.Kind() == reflect.Float64:
			typed, written = "0.25", "0.25"
		}
		livetest.Must(t, os.WriteFile(path, []byte(flag.Name+" = "+written), 0o600))
		want, _ := parse("--" + flag.Name + "=" + typed)
		if got, _ := parse("--config", path); !reflect.DeepEqual(got, want) || reflect.DeepEqual(got, defaults) {
			t.Errorf("%s = %s gives %+v", flag.Name, written, got)
		}
	}
}

func TestSignalThatComesTwiceStillCompletesTheRecording(t *testing.T) {
	t.Parallel()
	p := startRun(t, nil, "--speed", "0", "--record", t.TempDir())
	p.goesOn(5)
	// One that came a second after the first would kill it, as it should.
	livetest.Must(t, p.Process.Signal(syscall.SIGTERM))
	for began := time.Now(); time.Since(began) < 20*time.Millisecond; time.Sleep(100 * time.Microsecond) {
		livetest.Must(t, p.Process.Signal(syscall.SIGTERM)) // until it is waited for, even a finished process takes one
	}
	p.exits(exitDone)
	p.says("recorded ")
}
