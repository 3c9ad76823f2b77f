// Spindle-run is the firmware: it reads one config file, records and classifies,
// and prints the decisions as JSON lines. It uses only the public library.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/outputs/lines"
	"github.com/spindle-eeg/spindle/device/outputs/systemd"
)

const (
	exitFailed = 1
	// exitUsage tells systemd that a restart would not help.
	exitUsage = 2

	usage = "usage: spindle-run --config FILE [--reset-pins]"
	help  = `

Records and classifies as FILE says. Its keys are flags of "spindle run".
With --reset-pins it only makes the file's pins inactive, as after a kill.`
)

// builtIn is the model for a config file that names none. It is empty unless
// the build replaced the file, as "make build MODEL=FILE" does.
//
//go:embed builtin.safetensors
var builtIn []byte

// A usageError is a fault in the command line or the config file.
type usageError struct{ error }

func main() {
	// One core is ample, and each further one costs memory for its caches. A wired sensor's thread is apart from this.
	runtime.GOMAXPROCS(1)
	// Neither a closed pipe nor reading the terminal from the background may end a recording.
	signal.Ignore(syscall.SIGPIPE, syscall.SIGTTIN)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal kills, but not one that follows at once: timeout(1) sends each twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	if err := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
		say(os.Stderr, "spindle-run: %v", err)
		if errors.As(err, new(usageError)) {
			os.Exit(exitUsage)
		}
		os.Exit(exitFailed)
	}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("spindle-run", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	path, reset := flags.String("config", "", ""), flags.Bool("reset-pins", false, "")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Fprintln(stdout, usage+help)
		return err
	} else if err != nil || *path == "" || flags.NArg() > 0 {
		return usageError{errors.New(usage + `; for flags, use "spindle run"`)}
	}
	if *reset {
		return resetPins(*path)
	}
	s, err := readSettings(*path)
	if err != nil {
		return usageError{err}
	}
	options, err := s.options()
	if err != nil {
		return usageError{err}
	}
	if options.Record {
		signal.Ignore(syscall.SIGHUP) // a recording outlives its terminal
	} else if !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	defer options.Close()
	if options.Model, err = loadModel(s.Model); err != nil {
		return err
	}
	if err := s.addLines(&options); err != nil {
		return err
	}
	return s.runSession(ctx, options, stdin, stdout, stderr)
}

func loadModel(path string) (*live.ModelFile, error) {
	switch {
	case path != "":
		return live.LoadModel(path), nil
	case len(builtIn) == 0:
		return nil, nil
	}
	m, err := model.Read(bytes.NewReader(builtIn))
	if err != nil {
		return nil, fmt.Errorf("the built-in model: %w", err)
	}
	return &live.ModelFile{Path: "built-in", Model: m}, nil
}

// addLines opens the pins, the LED and the buttons.
func (s *settings) addLines(options *live.Options) error {
	openers, err := s.wiring.Openers(*options)
	if err != nil {
		return usageError{err}
	}
	for _, opener := range openers {
		if err := options.Add(opener); err != nil {
			return err
		}
	}
	return nil
}

// runSession opens the sensor last, since it does not wait.
func (s *settings) runSession(ctx context.Context, options live.Options, stdin io.Reader, stdout, stderr io.Writer) error {
	reading := sensors.Options{Warn: func(warning string) { say(stderr, "warning: %s", warning) }}
	if !s.Bands {
		reading.Latency = options.Latency()
	}
	source, err := append(sensors.Wired(), sensors.Sim()).Open(ctx, s.sensor, reading)
	if errors.Is(err, sensors.ErrUnknown) {
		return usageError{fmt.Errorf("%w; %s", err, needsFullProgram)}
	} else if errors.As(err, new(*sensors.ConfigError)) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	defer source.Close()
	options.Lossless = !source.Paced || s.sensor.Speed > 1

	decisions := lines.New(stdout, lines.Options{Wait: !source.Paced, Spare: options.Record || len(options.Outputs) > 0})
	if s.Bands {
		decisions.AddBands(source.Info())
	}
	options.Outputs = append(options.Outputs, decisions, newReporter(stderr))
	if manager := systemd.New(); manager != nil {
		options.Outputs = append(options.Outputs, manager)
	}
	session, err := live.New(ctx, source, options)
	if err != nil {
		return err
	}
	if m := session.Brief().Model; options.Record || m != nil && m.Locked {
		go session.MarkLines(stdin)
	}
	// From here the heap is a few fixed buffers, so collecting early is cheap and keeps memory flat.
	debug.SetGCPercent(5)
	debug.FreeOSMemory()
	err = session.Run(ctx)
	summarize(stderr, session.Brief())
	return errors.Join(err, decisions.Undelivered())
}
