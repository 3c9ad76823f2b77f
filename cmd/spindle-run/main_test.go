package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

const quickly = "source = 'sim'\nspeed = 0\nduration = '30s'\n"

func runWith(t *testing.T, config string, flags ...string) (stdout, stderr string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spindle.toml")
	livetest.Must(t, os.WriteFile(path, []byte(config), 0o600))
	var out, notes bytes.Buffer
	err = run(t.Context(), append(flags, "--config", path), strings.NewReader(""), &out, &notes)
	return out.String(), notes.String(), err
}

func TestDecisionsAreThoseOfAReplay(t *testing.T) {
	file, folder := livetest.Model(t), t.TempDir()
	live, _, err := runWith(t, quickly+fmt.Sprintf("model = %q\nrecord = %q\nfile_duration = '8s'\nsmooth = 2\nalarm = 'closed=0.9,2s'\nsim-fault = ['stall@5s+1s']",
		file.Path, folder))
	livetest.Must(t, err)

	recording, err := files.Open(folder, files.Options{})
	livetest.Must(t, err)
	defer recording.Close()
	alarms, err := model.ParseAlarms([]string{"closed=0.9,2s"})
	livetest.Must(t, err)
	stream, err := file.Model.NewStream(recording.Info().Layout(), model.Smoothing{Windows: 2, Alarms: alarms})
	livetest.Must(t, err)
	var replayed []byte
	encoder := model.Encoder{Classes: file.Model.Classes}
	livetest.Must(t, device.Play(t.Context(), recording, func(b *device.Block) error {
		return stream.Write(b.Chunk(), func(d *model.Decision) error { replayed = encoder.AppendJSON(replayed, d); return nil })
	}))
	if livetest.WithoutOrigin(live) != livetest.WithoutOrigin(string(replayed)) || !strings.Contains(live, `"state":"closed"`) {
		t.Errorf("live:\n%.600s\nreplayed:\n%.600s", live, replayed)
	}
}

func TestBuiltInModelServesUnlessTheFileNamesAnother(t *testing.T) {
	var err error
	builtIn, err = os.ReadFile(livetest.Model(t, "awake", "dozing").Path)
	livetest.Must(t, err)
	defer func() { builtIn = nil }()
	for setting, want := range map[string]string{"": "dozing", fmt.Sprintf("model = %q", livetest.Model(t).Path): "closed"} {
		if got, _, err := runWith(t, quickly+setting); err != nil || !strings.Contains(got, `"state":"`+want) {
			t.Errorf("with %q: %v, %.300s", setting, err, got)
		}
	}
}

func TestWhatFailsAtTheStartCostsNoRecording(t *testing.T) {
	for setting, want := range map[string]string{"model = 'absent.safetensors'": "absent.safetensors", "status-pin = 'nochip:1'": "nochip:1 never worked"} {
		_, notes, err := runWith(t, quickly+fmt.Sprintf("record = %q\n%s", t.TempDir(), setting))
		if err == nil || errors.As(err, new(usageError)) || !strings.Contains(err.Error(), want) || !strings.Contains(notes, "recorded 30 s") {
			t.Errorf("with %s: %v, after\n%s", setting, err, notes)
		}
	}
}

func TestMistakesInTheFileAreNamed(t *testing.T) {
	for config, want := range map[string]string{
		quickly + "listen = 8080":       `unknown key "listen".*"spindle run"`,
		quickly + "sim-play = 'a.edf'":  `sim-play .*"spindle run"`,
		"source = 'lsl:Muse'":           `lsl:Muse.*"spindle run"`,
		"duration = 60":                 `duration: .*missing unit`,
		"sensor-rate = 'fast'":          `sensor-rate: "fast"`,
		"i2c-address = 70000":           `i2c-address: .*out of range`,
		"smooth = 0":                    `Options.Smooth must`,
		"file-mb = 1\nfile_mb = 2":      `file-mb is set twice`,
		"sync-every = '0s'":             `Options.SyncEvery must`,
		"":                              `source is needed`,
		quickly + "pin = ['GPIO17=on']": `a pin follows`,
	} {
		if _, _, err := runWith(t, config); !errors.As(err, new(usageError)) || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q gives %v, want %s", config, err, want)
		}
	}
}

func TestPinsAreResetFromTheFullProgramsFile(t *testing.T) {
	if _, _, err := runWith(t, "listen = 8080\npin = ['nochip:1=closed']", "--reset-pins"); err == nil || !strings.Contains(err.Error(), "nochip:1") {
		t.Errorf("got %v, so the line was not even tried", err)
	}
}

func TestNothingHeavyIsLinked(t *testing.T) {
	linked := strings.Fields(string(testenv.Run(t, "go", "list", "-deps", ".")))
	if !slices.Contains(linked, "github.com/spindle-eeg/spindle/device/recorder") {
		t.Fatalf("the list is %v", linked)
	}
	heavy := regexp.MustCompile(`net/http|crypto/tls|kong|paho|prometheus|protobuf|excelize|spindle/(device/(table|files|lsl)|core/train|cmd/spindle/)`)
	for _, path := range linked {
		if heavy.MatchString(path) {
			t.Errorf("%s is linked", path)
		}
	}
}

// The three programs classify, record and train, each with what another has made.
func TestLibraryPagesProgramsWork(t *testing.T) {
	if testing.Short() {
		return
	}
	page, err := os.ReadFile("../../docs/library.md")
	livetest.Must(t, err)
	programs, folder := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(page, -1), t.TempDir()
	if len(programs) != 3 {
		t.Fatalf("the page has %d programs", len(programs))
	}
	expect := func(program int, want string, args ...string) {
		t.Helper()
		source := filepath.Join(t.TempDir(), "main.go")
		livetest.Must(t, os.WriteFile(source, programs[program][1], 0o600))
		output, err := exec.CommandContext(t.Context(), "go", append([]string{"run", source}, args...)...).CombinedOutput()
		if err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("program %d: %v, without %s in\n%.2000s", program+1, err, want, output)
		}
	}
	expect(1, `"state":"closed"`, "sim", livetest.Model(t).Path, folder)
	recordings, _ := filepath.Glob(filepath.Join(folder, "*.bdf"))
	labels := "onset\tduration\ttrial_type\n2\t8\topen\n12\t8\tclosed\n22\t8\topen\n32\t8\tclosed\n42\t8\topen\n52\t8\tclosed\n"
	livetest.Must(t, os.WriteFile(strings.TrimSuffix(recordings[0], ".bdf")+"_events.tsv", []byte(labels), 0o600))
	trained := filepath.Join(t.TempDir(), "eyes.safetensors")
	expect(2, "closed", folder, trained)
	expect(0, " closed ", trained)
}
