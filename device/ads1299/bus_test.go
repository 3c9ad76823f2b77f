package ads1299_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ads1299/ads1299sim"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sourcetest"
	"github.com/spindle-eeg/spindle/device/supervise"
)

// A conn is a port at one clock.
type conn func(out, in []byte) error

// tapped puts a function on the bus, which may change or fail each transfer.
func tapped(board *ads1299sim.Board, tap func(conn conn, out, in []byte) error) supervise.Opener {
	return func(ctx context.Context) (device.Source, error) {
		wiring := board.Wiring()
		for i, chip := range wiring.Ports {
			wiring.Ports[i] = port.Func(func(out, in []byte, hz int) error {
				return tap(func(out, in []byte) error { return chip.Prepare(out, in, hz).Do() }, out, in)
			})
		}
		return ads1299.New(ctx, ads1299.Options{Clock: &board.Clock}, wiring)
	}
}

func connect(board *ads1299sim.Board, hz int) conn {
	return func(out, in []byte) error { return board.Wiring().Ports[0].Prepare(out, in, hz).Do() }
}

func exchange(conn conn, out ...byte) ([]byte, error) {
	in := make([]byte, len(out))
	return in, conn(out, in)
}

// Transfer 1 fails, then transfer 2, and so on until a run finishes untouched.
// Each time the driver must refuse to start, or give only true samples and a gap.
func TestEveryTransferFailsInTurn(t *testing.T) {
	errBus := errors.New("bus fault")
	for _, lasting := range []int{1, 25} {
		for failing, reached := 1, true; reached; failing++ {
			board, calls := ads1299sim.New(ads1299sim.Options{Chips: 2, Signal: new(ramp)}), 0
			open := tapped(board, func(conn conn, out, in []byte) error {
				if calls++; calls >= failing && calls < failing+lasting {
					return errBus
				}
				return conn(out, in)
			})
			source, err := supervise.New(t.Context(), open, supervise.Options{Clock: &board.Clock, SameClock: true})
			if err != nil {
				if !errors.Is(err, errBus) {
					t.Fatalf("transfer %d: the cause became %v", failing, err)
				}
				continue
			}
			got := sourcetest.Collect(t, source, 20, 1)
			checkPair(t, got)
			reached = calls >= failing
			if len(got.Gaps) > 1 {
				t.Fatalf("transfer %d: gaps %v", failing, got.Gaps)
			}
			if len(got.Gaps) == 1 && !strings.Contains(got.Gaps[0].Cause, errBus.Error()) {
				t.Fatalf("transfer %d: the cause became %q", failing, got.Gaps[0].Cause)
			}
			if !reached && failing < 60 {
				t.Fatalf("the sweep ended after only %d transfers", failing)
			}
		}
	}
}

// A transfer to an absent chip succeeds, so only the data can show it.
func TestIdentity(t *testing.T) {
	for id, accepted := range map[byte]bool{0x3E: true, 0x5E: true, 0x00: false, 0xFF: false, 0xC0: false, 0x92: false} {
		_, err := tapped(ads1299sim.New(ads1299sim.Options{}), func(conn conn, out, in []byte) error {
			err := conn(out, in)
			if out[0] == 0x20 {
				in[2] = id
			}
			return err
		})(t.Context())
		if accepted && err != nil || !accepted && !errors.Is(err, ads1299.ErrNoChip) {
			t.Errorf("ID %#02x: %v", id, err)
		}
	}
}

func TestReadBack(t *testing.T) {
	const config3, channel1, gpio = 0x03, 0x05, 0x14
	for _, c := range []struct {
		address, flip byte
		want          error
	}{{config3, 0x01, nil}, {gpio, 0xF0, nil}, {config3, 0x80, ads1299.ErrNoisy}, {channel1, 0x10, ads1299.ErrNoisy}} {
		_, err := tapped(ads1299sim.New(ads1299sim.Options{}), func(conn conn, out, in []byte) error {
			err := conn(out, in)
			if out[0] == 0x20 {
				in[2+c.address] ^= c.flip
			}
			return err
		})(t.Context())
		if !errors.Is(err, c.want) {
			t.Errorf("bits %#02x of register %#02x: got %v, want %v", c.flip, c.address, err, c.want)
		}
	}
}

func TestBadRegisterReadsAreNoBrownOut(t *testing.T) {
	reads, board := 0, ads1299sim.New(ads1299sim.Options{Signal: new(ramp)})
	dev, err := tapped(board, func(conn conn, out, in []byte) error {
		err := conn(out, in)
		if out[0]&0xE0 == 0x20 {
			if reads++; reads%3 == 0 {
				clear(in)
			}
		}
		return err
	})(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := sourcetest.Collect(t, dev, 1000, 8)
	if checkRamp(t, got); len(got.Gaps) > 0 || reads < 60 {
		t.Errorf("%d register reads gave the gaps %v", reads, got.Gaps)
	}
}

func TestChangedSettingsAreNoticedWhileFramesStillCome(t *testing.T) {
	dev, board := start(t, ads1299sim.Options{}, ads1299.Options{Gain: 24})
	if err := readUntilError(t, dev, 10); err != nil {
		t.Fatal(err)
	}
	if _, err := exchange(connect(board, 1e6), 0x45, 0, 0x00, 0); err != nil {
		t.Fatal(err)
	}
	if err := readUntilError(t, dev, 250); !errors.Is(err, ads1299.ErrReset) {
		t.Errorf("got %v", err)
	}
}

func TestSecondCloseLeavesTheBusAlone(t *testing.T) {
	transfers := 0
	dev, err := tapped(ads1299sim.New(ads1299sim.Options{}), func(conn conn, out, in []byte) error {
		transfers++
		return conn(out, in)
	})(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	err = dev.Close()
	transfers = 0
	if err := errors.Join(err, dev.Close()); err != nil || transfers > 0 {
		t.Errorf("got %v, and %d more transfers", err, transfers)
	}
}

func TestRealPiEEGFrames(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "pieeg", "eeg_data_3.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var frames [][27]byte
	if err := json.Unmarshal([]byte("["+strings.ReplaceAll(string(text), "][", "],[")+"]"), &frames); err != nil || len(frames) != 3000 {
		t.Fatal(len(frames), err)
	}
	next := 0
	dev, err := tapped(ads1299sim.New(ads1299sim.Options{}), func(conn conn, out, in []byte) error {
		err := conn(out, in)
		if out[0] == 0x12 {
			copy(in[1:], frames[next%len(frames)][:])
			next++
		}
		return err
	})(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := sourcetest.Collect(t, dev, len(frames), 64)
	if len(got.Gaps) > 0 || slices.Max(got.LeadOff) != 0 {
		t.Errorf("gaps %v, lead-off %b", got.Gaps, slices.Max(got.LeadOff))
	}
	for i, v := range got.Samples {
		count := new(big.Int).SetBytes(frames[i/8][3+i%8*3:][:3]).Int64()
		if count >= 1<<23 {
			count -= 1 << 24
		}
		// The maker's software would give half of this.
		if want := float64(count) * 4.5e6 / (1 << 23); math.Abs(float64(v)-want) > 2e-7*math.Abs(want) {
			t.Fatalf("sample %d is %v µV, want %v", i, v, want)
		}
	}
}

// The driver's tests mean something only if the simulator is strict.
func TestSimulatorRefusesWhatTheDatasheetForbids(t *testing.T) {
	for want, transfers := range map[string][][]byte{
		"deselected within":   {{0x11}},
		"within 18 clocks":    {{0x06, 0x11, 0}},
		"in standby":          {{0x04, 0}, {0x08, 0}},
		"is no command":       {{0xFF, 0}},
		"cut short":           {{0x11, 0}, {0x41, 2, 0x96}},
		"0x97 is not a valid": {{0x11, 0}, {0x41, 0, 0x97, 0}},
		"0x70 is not a valid": {{0x11, 0}, {0x45, 0, 0x70, 0}},
		"0x13 is not a valid": {{0x11, 0}, {0x44, 0, 0x13, 0}},
		"microamps":           {{0x11, 0}, {0x44, 0, 0x08, 0}},
	} {
		board := ads1299sim.New(ads1299sim.Options{})
		board.Pass(time.Second)
		conn := connect(board, 2e6)
		var err error
		for _, out := range transfers {
			_, err = exchange(conn, out...)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	board := ads1299sim.New(ads1299sim.Options{})
	board.Pass(time.Second)
	if _, err := exchange(connect(board, 5e6), 0x20, 0, 0); err == nil {
		t.Error("a register was read at 5 MHz")
	}
}

func TestSimulatorBehavesLikeTheChip(t *testing.T) {
	board := ads1299sim.New(ads1299sim.Options{Signal: new(ramp)})
	conn := connect(board, 1e6)
	send := func(out ...byte) []byte {
		t.Helper()
		in, err := exchange(conn, out...)
		if err != nil {
			t.Fatal(err)
		}
		return in
	}
	expect := func(what string, holds bool) {
		t.Helper()
		if !holds {
			t.Error("expected: ", what)
		}
	}
	frame := func() []byte { return send(make([]byte, 27)...) }
	edge := func() {
		if _, err := board.Ready.Take(0); err != nil {
			t.Fatal(err)
		}
		if _, err := board.Ready.Wait(time.Second / 2); err != nil {
			t.Fatal(err)
		}
	}
	send(0x11, 0)
	board.Pass(128 * time.Millisecond)
	expect("a command during power-up is lost, and RREG in RDATAC gives frame data", send(0x20, 0, 0)[0] == 0xC0)
	send(0x43, 0, 0xE0, 0)
	send(0x11, 0)
	expect("WREG in RDATAC is lost", bytes.Equal(send(0x20, 3, 0, 0, 0, 0)[2:], []byte{0x3E, 0x96, 0xC0, 0x60}))
	send(0x43, 0, 0xE0, 0)
	send(0x45, 0, 0x00, 0)
	send(0x08, 0, 0x10, 0)
	edge()
	expect("no signal before the reference is up", bytes.Equal(frame()[3:6], []byte{0, 0, 0}))
	board.Pass(150 * time.Millisecond)
	edge()
	good := frame()
	expect("without SRB1 the input floats, to half of full scale at gain 1", good[3] == 0x41)
	board.Pass(3700 * time.Microsecond)
	late := frame()
	expect("a late read in RDATAC is corrupt behind a good header", late[0] == 0xC0 && !bytes.Equal(late[24:], good[24:]))
	send(0x11, 0)
	read := append([]byte{0x12}, make([]byte, 27)...)
	expect("a second read gives zeros", send(read...)[1] == 0xC0 && slices.Max(send(read...)) == 0)
}
