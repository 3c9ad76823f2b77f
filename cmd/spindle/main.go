// Spindle records EEG, trains a classifier on it, runs that live, and says when
// it should no longer be trusted. Run "spindle --help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal kills, but not one that follows at once: timeout(1) sends each twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A usageError is a fault in the command line rather than in the work.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run executes one command line and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	out := &console.Console{In: stdin, Out: stdout, Err: stderr}
	err := execute(ctx, args, out)
	if err == nil {
		return exitDone
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for _, failure := range separate(err) {
		out.Notef("spindle: %v", failure)
	}
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}

// separate undoes errors.Join, since a note spells out the line breaks that it puts between errors.
func separate(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || err.Error() != errors.Join(joined.Unwrap()...).Error() {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, separate(part)...)
	}
	return all
}

func execute(ctx context.Context, args []string, out *console.Console) error {
	var line commandLine
	helped := false
	parser := newParser(&line,
		kong.Writers(out.Out, out.Err),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(out),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return nil
	}
	if err != nil {
		return usagef("%w (see --help)", err)
	}
	out.JSON, out.Force = line.JSON, line.Force
	return command.Run()
}
