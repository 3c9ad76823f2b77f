package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/device/ads1299"
)

func TestKernels(t *testing.T) {
	root := func(compatible, other, content string) fstest.MapFS {
		return fstest.MapFS{"proc/device-tree/compatible": {Data: []byte(compatible)}, other: {Data: []byte(content)}}
	}
	pi4 := root("raspberrypi,4-model-b", "x", "")
	for name, c := range map[string]struct {
		computer Computer
		fix      string
	}{
		"neon":           {Computer{Root: pi4, Arch: "arm64", Kernel: "neon"}, ""},
		"32-bit system":  {Computer{Root: pi4, Arch: "arm"}, "64-bit operating system"},
		"32-bit program": {Computer{Root: root("", "lib/ld-linux-aarch64.so.1", ""), Arch: "arm"}, "install the arm64 build"},
		"32-bit board":   {Computer{Root: root("raspberrypi,model-zero", "x", ""), Arch: "arm"}, ""},
		"unknown A53":    {Computer{Root: root("", "proc/cpuinfo", "CPU part\t: 0xd03\n"), Arch: "arm"}, "64-bit operating system"},
		"unknown A7":     {Computer{Root: root("", "proc/cpuinfo", "CPU part\t: 0xc07\n"), Arch: "arm"}, ""},
		"stock build":    {Computer{Root: pi4, Arch: "arm64"}, "make build"},
		"forced":         {Computer{Root: pi4, Arch: "arm64", VectorBuild: true, Forced: true}, "unset"},
		"no AVX2":        {Computer{Root: pi4, Arch: "amd64", VectorBuild: true}, ""},
	} {
		if c.computer.Kernel == "" {
			c.computer.Kernel = "scalar"
		}
		if got := c.computer.Kernels(); !strings.Contains(got.Fix, c.fix) || (got.Status == OK) != (c.fix == "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	for fault, want := range map[string]string{
		"stall@1h+1s":    "",
		"lead-off:O2@0s": "fail contact O2: electrode off",
		"flat:C3@0s":     "fail contact C3: flat",
		"hum:Fp1@0s":     "warn contact Fp1: ",
		"stall@2s+40ms":  "fail timing: ",
		"stall@2s+9ms":   "",
		"stall@2s+21ms":  "warn timing: ",
		"reference@0s":   "fail reference: ",
		"unplug@0s":      "fail sensor: no ADS1299 answers",
		"brownout@1s":    "fail sensor: the ADS1299 has lost its settings",
		"silence@0s":     "fail sensor: the ADS1299 answers, but its data-ready line is silent",
		"garble@0s":      "fail sensor: data from the ADS1299 arrive damaged",
	} {
		checks, _, err := Sensor(t.Context(), sources.Flags{Source: "sim", SimFault: []string{fault}})
		bad := slices.DeleteFunc(checks, func(c Check) bool { return c.Status == OK })
		if err != nil || len(bad) != min(len(want), 1) {
			t.Errorf("%s: got %+v, %v", fault, bad, err)
		} else if want != "" && (!strings.HasPrefix(string(bad[0].Status)+" "+bad[0].Name+": "+bad[0].Detail, want) || bad[0].Fix == "") {
			t.Errorf("%s: got %+v", fault, bad[0])
		}
	}
}

func TestLooseElectrodeIsFoundWithoutSensing(t *testing.T) {
	for _, gain := range []int{1, 24} {
		checks, _, err := Sensor(t.Context(), sources.Flags{Source: "sim", SensorGain: gain, SensorLeadOff: new(false), SimFault: []string{"lead-off:O2@0s"}})
		if last := checks[len(checks)-1]; err != nil || Failures(checks) != 1 || !strings.Contains(last.Detail, "no electrode") {
			t.Errorf("gain %d: got %+v, %v", gain, checks, err)
		}
	}
}

func TestRoom(t *testing.T) {
	const hour = 16 * 1000 * 3 * 3600
	for _, c := range []struct {
		free   int64
		wanted bool
		want   Status
	}{{25 * hour, true, OK}, {23 * hour, true, Warn}, {hour - 1, true, Fail}, {0, false, Warn}} {
		if got := room("data", c.wanted, c.free, 16*1000); got.Status != c.want {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
}

func TestFolderMustTakeRecordings(t *testing.T) {
	if got := Disk("doctor_test.go", true, 1); got.Status != Fail {
		t.Errorf("a file gives %+v", got)
	}
	if err := writable(t.TempDir() + "/yet/to/be/made"); err != nil {
		t.Error(err)
	}
}

func TestClock(t *testing.T) {
	now := time.Unix(1.8e9, 0)
	chip, none := fstest.MapFS{"sys/class/rtc/rtc0": {}}, fstest.MapFS{}
	for name, c := range map[string]struct {
		computer Computer
		board    string
		want     Status
	}{
		"time server":  {Computer{Root: none, Clock: Clock{Now: now, Synchronised: true}}, "Raspberry Pi 4", OK},
		"no network":   {Computer{Root: none, Clock: Clock{Now: now}}, "Raspberry Pi 4", Warn},
		"clock chip":   {Computer{Root: chip, Clock: Clock{Now: now}}, "Raspberry Pi 4", OK},
		"no battery":   {Computer{Root: chip, Clock: Clock{Now: now}}, "Raspberry Pi 5", Warn},
		"flat battery": {Computer{Root: chip, Clock: Clock{Now: time.Unix(0, 0), Installed: now}}, "", Warn},
	} {
		if got := c.computer.clock(c.board); got.Status != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestSoundBoardPassesAtEverySetting(t *testing.T) {
	for i, gain := range []int{1, 2, 4, 6, 8, 12, 24} {
		flags := sources.Flags{Source: "sim", SensorGain: gain, SensorRate: 250 << (i % 3), SimChannels: 8 << (i % 2), SimSeed: uint64(i)}
		checks, _, err := Sensor(t.Context(), flags)
		if bad := slices.IndexFunc(checks, func(c Check) bool { return c.Status != OK }); err != nil || bad >= 0 || len(checks) != 4+flags.SimChannels {
			t.Errorf("gain %d: got %+v, %v", gain, checks, err)
		}
	}
}

func TestDamagedChannelFailsTheSelfTests(t *testing.T) {
	for input, c := range map[ads1299.Input]struct {
		factor float32
		check  func(*excerpt) Check
	}{ads1299.TestSignal: {0.9, (*excerpt).testSignal}, ads1299.Shorted: {12, (*excerpt).noise}} {
		taken, err := capture(t.Context(), sources.Flags{Source: "sim"}, input, 1)
		if err != nil {
			t.Fatal(err)
		}
		for i := range taken.channels[2] {
			taken.channels[2][i] *= c.factor
		}
		if got := c.check(taken); got.Status != Fail || !strings.HasSuffix(got.Detail, "wrong on C3") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestGapsAreNotBlamedOnTheChip(t *testing.T) {
	flags := sources.Flags{Source: "sim"}
	for at := 100; at < 1200; at += 150 {
		flags.SimFault = append(flags.SimFault, fmt.Sprintf("stall@%dms+10ms", at))
	}
	checks, _, err := Sensor(t.Context(), flags)
	if bad := slices.DeleteFunc(checks, func(c Check) bool { return c.Status != Fail }); err != nil || len(bad) != 1 || bad[0].Name != "timing" {
		t.Errorf("got %+v, %v", bad, err)
	}
}

func TestSizeIsJudgedOnlyIfTheGainIsKnown(t *testing.T) {
	for calibrated, want := range map[bool]Status{true: Warn, false: OK} {
		if got := contact("A0", false, quality.Reading{RMS: 30000}, math.NaN(), calibrated); got.Status != want {
			t.Errorf("calibrated %v: got %+v", calibrated, got)
		}
	}
}

// At gain 1, users report half a millivolt.
func TestOffsetDoesNotFailTheSelfTests(t *testing.T) {
	for input, check := range map[ads1299.Input]func(*excerpt) Check{ads1299.TestSignal: (*excerpt).testSignal, ads1299.Shorted: (*excerpt).noise} {
		taken, err := capture(t.Context(), sources.Flags{Source: "sim", SensorGain: 1}, input, 1)
		if err != nil {
			t.Fatal(err)
		}
		for i := range taken.channels[0] {
			taken.channels[0][i] -= 500
		}
		if got := check(taken); got.Status != OK {
			t.Errorf("got %+v", got)
		}
	}
}
