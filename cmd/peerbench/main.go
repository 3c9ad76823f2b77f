// Command peerbench times Spindle beside the fastest other programs that do the
// same work, on the same data and one thread each, and prints Markdown tables.
// docs/performance.md describes the method. Run it with make bench.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A row is a named part of the benchmark.
type row struct {
	name string
	// table is where its figures go.
	table table
	run   func(*bench) error
}

var rows = []row{
	{"accuracy", accuracies, (*bench).tasks},
	{"decisions", decisions, (*bench).decisions},
	{"mlp-run-small", contests, func(b *bench) error { return b.runMLP(small) }},
	{"mlp-run-large", contests, func(b *bench) error { return b.runMLP(large) }},
	{"int8-run-small", contests, func(b *bench) error { return b.runInt8(small) }},
	{"int8-run-large", contests, func(b *bench) error { return b.runInt8(large) }},
	{"mlp-train-small", contests, func(b *bench) error { return b.trainMLP(small) }},
	{"mlp-train-large", contests, func(b *bench) error { return b.trainMLP(large) }},
	{"rbf", contests, (*bench).rbf},
	{"linear", contests, (*bench).linear},
	{"edf-decisions", contests, (*bench).edfDecisions},
	{"edf-read", contests, (*bench).edfRead},
	{"csv-read", contests, (*bench).csvRead},
	{"mlp-shapes", againstC, (*bench).shapes},
	{"mlp-cold", coldRuns, (*bench).coldShapes},
	{"compact-bonn", compact, (*bench).compactBonn},
	{"compact-mnist", compact, (*bench).compactMNIST},
	{"forms", forms, (*bench).forms},
	{"threads", scaling, (*bench).threads},
	{"widths", widths, (*bench).widths},
	{"tenfold", tenfold, (*bench).tenfold},
	{"memory", memory, (*bench).memory},
	{"command-line", commands, (*bench).commandLine},
}

// A bench is one run of the benchmark.
type bench struct {
	ctx context.Context
	// data and fashion are the folders of the public data sets.
	data, fashion string
	// spindle is the built command.
	spindle string
	// scratch is a temporary folder, which the peers share.
	scratch string
	peers   peers
	report  report
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "peerbench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	b := &bench{ctx: ctx}
	flag.StringVar(&b.data, "data", cmp.Or(os.Getenv("SPINDLE_DATA"), "../shared/data"), "folder that holds bonn, eegmmidb, mnist, tasks and uci-seizure ($SPINDLE_DATA)")
	flag.StringVar(&b.fashion, "fashion", "/usr/share/datasets/fashion-mnist", "folder that holds Fashion-MNIST")
	flag.StringVar(&b.spindle, "spindle", "bin/spindle", "the built command")
	flag.StringVar(&b.peers.tools, "tools", cmp.Or(os.Getenv("SPINDLE_TOOLS"), ".tools"), "folder in which the peers are installed, or already are ($SPINDLE_TOOLS)")
	pattern := flag.String("rows", "", "run only the rows that match this regular expression, of:\n"+rowNames())
	page := flag.String("write", "", "also renew the tables in this Markdown file, each under its heading")
	flag.Parse()

	chosen, err := choose(*pattern)
	if err != nil {
		return err
	}
	if *page != "" {
		if err := checkWholeTables(chosen); err != nil {
			return err
		}
	}
	if _, err := os.Stat(b.data); err != nil {
		return fmt.Errorf("set SPINDLE_DATA to the folder of public data sets: %w", err)
	}
	failure := b.runRows(chosen)
	fmt.Print(b.report.markdown())
	if failure == nil && *page != "" {
		return b.report.writeInto(*page)
	}
	return failure
}

func rowNames() (names string) {
	for _, r := range rows {
		names += r.name + " "
	}
	return names
}

func choose(pattern string) ([]row, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !wanted.MatchString(r.name) })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%q matches none of: %s", pattern, rowNames())
	}
	return chosen, nil
}

// checkWholeTables refuses a choice that would leave a table short of rows.
func checkWholeTables(chosen []row) error {
	for _, r := range rows {
		if slices.ContainsFunc(chosen, func(c row) bool { return c.table == r.table }) &&
			!slices.ContainsFunc(chosen, func(c row) bool { return c.name == r.name }) {
			return fmt.Errorf("-write replaces whole tables, and %q also needs the row %s", r.table.heading(), r.name)
		}
	}
	return nil
}

// runRows carries on past a row that fails, so that one run shows all that can be measured.
func (b *bench) runRows(chosen []row) (err error) {
	if b.scratch, err = os.MkdirTemp("", "peerbench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	runtime.GOMAXPROCS(1) // The collector too must share the one thread.
	for _, r := range chosen {
		start := time.Now()
		if failure := r.run(b); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failure))
		}
		if b.ctx.Err() != nil {
			return b.ctx.Err()
		}
		fmt.Fprintf(os.Stderr, "%-16s %4.1f s\n", r.name, time.Since(start).Seconds())
	}
	return err
}
