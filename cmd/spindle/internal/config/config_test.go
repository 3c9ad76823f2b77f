package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

type flags struct {
	Config   File
	Source   string  `required:""`
	Speed    float64 `default:"1"`
	Gain     *int
	Duration time.Duration
	LeadOff  bool
	Listen   string
	Names    []string
}

func parse(t *testing.T, text string, args ...string) (flags, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spindle.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var f flags
	_, err := kong.Must(&f).Parse(append(args, "--config", path))
	f.Config = ""
	return f, err
}

func TestFileGivesFlagsAndCommandLineWins(t *testing.T) {
	const text = "\ufeffsource = 'sim'\r\nspeed = 0\ngain = 12\nduration = '90s'\nlead_off = true\nlisten = 8080\nnames = ['O1', 'a,b']\n"
	got, err := parse(t, text, "--source", "pieeg")
	want := flags{Source: "pieeg", Gain: new(12), Duration: 90 * time.Second, LeadOff: true, Listen: "8080", Names: []string{"O1", "a,b"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"sorce = 'sim'":                     `spindle.toml: unknown key "sorce"`,
		"config = 'other.toml'":             `unknown key "config"`,
		"[run]\nsource = 'sim'":             `unknown key "run"`,
		"speed = 1\nsource = sim":           "spindle.toml, line 2",
		"duration = 60":                     "spindle.toml: duration: ",
		"speed = 'fast'":                    "spindle.toml: speed: ",
		"lead-off = true\nlead_off = false": "lead-off is set twice",
		strings.Repeat("#", (1<<20)+1):      "over 1 MB",
	} {
		if _, err := parse(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestOtherCommandsTakeOnlyTheFlagsThatTheyShare(t *testing.T) {
	var line struct {
		Run struct {
			Source string `help:"The sensor."`
			Model  string `help:"A file."`
			Listen string
		} `cmd:""`
		Calibrate struct {
			Config File
			Source string `help:"The sensor."`
			Model  string `help:"A kind."`
		} `cmd:""`
	}
	path := filepath.Join(t.TempDir(), "spindle.toml")
	if err := os.WriteFile(path, []byte("source = 'sim'\nmodel = 'm.safetensors'\nlisten = 80"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := kong.Must(&line).Parse([]string{"calibrate", "--config", path})
	if err != nil || line.Calibrate.Source != "sim" || line.Calibrate.Model != "" {
		t.Errorf("got %+v, %v", line.Calibrate, err)
	}
}
