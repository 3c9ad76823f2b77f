// Package study repeats the experiments of two papers on Spindle's own trainers,
// on the papers' data or on the user's.
//
// A study is a list of trials, which run on all cores and are written to a
// journal as they end. Its verdicts, plots and JSON are all worked out from the
// trials' results, so a study that is resumed gives the same report.
package study

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/model"
)

const (
	slidesPaper = "Su and Bai, Comparison Study of SVM and MLP (2020)"
	alphaPaper  = "Kulathunga et al., Effects of Nonlinearity and Network Architecture on the Performance of Supervised Neural Networks, Algorithms 14, 51 (2021)"
)

// Settings size a study. Those that it has no use for are zero.
type Settings struct {
	// Alphas are the slopes of leaky ReLU to try, rising from 0.
	Alphas  []float64 `json:"alphas,omitempty"`
	Repeats int       `json:"repeats"`
	Epochs  int       `json:"epochs"`
	// Rows is the most rows of a data set to use, for training and validation together.
	Rows int     `json:"rows"`
	Rate float64 `json:"lr"`
	// Passes is how often the regression of domains goes through its rows.
	Passes int    `json:"passes,omitempty"`
	Seed   uint64 `json:"seed"`
}

// or fills in what s leaves at zero.
func (s Settings) or(d Settings) Settings {
	if s.Alphas == nil {
		s.Alphas = d.Alphas
	}
	s.Repeats, s.Epochs, s.Rows = cmp.Or(s.Repeats, d.Repeats), cmp.Or(s.Epochs, d.Epochs), cmp.Or(s.Rows, d.Rows)
	s.Rate, s.Passes = cmp.Or(s.Rate, d.Rate), cmp.Or(s.Passes, d.Passes)
	return s
}

func (s Settings) String() string {
	text := fmt.Sprintf("%s, %s, up to about %d rows, learning rate %g, seed %d", console.Count(s.Repeats, "repeat"), console.Count(s.Epochs, "epoch"), s.Rows, s.Rate, s.Seed)
	if s.Alphas != nil {
		text = "α = " + join(s.Alphas) + "; " + text
	}
	return text
}

// A Study is one of the experiments.
type Study struct {
	Name         string
	title, paper string
	// Quick and full hold only what differs from defaults.
	defaults, quick, full Settings
	run                   func(ctx context.Context, r *runner) (findings, error)
}

var (
	defaultAlphas = []float64{0, 0.1, 0.3, 0.5, 1}
	quickAlphas   = []float64{0, 0.5}
	allAlphas     = []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}
)

// Lookup returns the study with a name, or nil.
func Lookup(name string) *Study {
	studies := []*Study{&comparisonStudy, &marginStudy, &shapesStudy, &domainsStudy, &transferStudy, &entropyStudy}
	if i := slices.IndexFunc(studies, func(s *Study) bool { return s.Name == name }); i >= 0 {
		return studies[i]
	}
	return nil
}

// SweepsAlpha reports whether the study is one of the second paper's.
func (s *Study) SweepsAlpha() bool { return s.paper == alphaPaper }

// Options say how to run a study.
type Options struct {
	// Settings are used where they are not zero. The rest are the study's defaults, or with
	// Quick those of a few seconds, or with Full the paper's own.
	Settings
	Quick, Full bool
	// From, if set, is the model whose hidden layers give transfer its features.
	From *model.Model
	// Journal is the path of the file of finished trials, which are good for one Version of the program.
	Journal, Version string
	// Threads is one for each core by default, and has no effect on the results.
	Threads int
	// Progress must be set, and safe for concurrent use.
	Progress func(stage string, done, total int)
}

// settings gives small data more epochs, since the papers' few would be too few steps.
func (s *Study) settings(data []*Data, opts Options) Settings {
	const mostStretch = 20
	settings := s.defaults
	switch {
	case opts.Quick:
		settings = s.quick.or(settings)
	case opts.Full:
		settings = s.full.or(settings)
	case s.SweepsAlpha():
		settings.Epochs *= min(max(settings.Rows/len(data[0].Items), 1), mostStretch)
	}
	if data[0].target != "" {
		settings.Rate, settings.Passes = adamRate, 0
	}
	return opts.or(settings)
}

// A Summary is what every study's JSON begins with.
type Summary struct {
	Study    string       `json:"study"`
	Settings Settings     `json:"settings"`
	Data     []string     `json:"data"`
	Notes    []string     `json:"notes,omitempty"`
	Claims   []page.Claim `json:"claims"`
	Kernel   string       `json:"kernel"`
	Threads  int          `json:"threads"`
	// Resumed counts the trials that came from the journal, which take no time.
	Trials  int     `json:"trials"`
	Resumed int     `json:"resumed"`
	Wall    float64 `json:"wall_seconds"`
	CPU     float64 `json:"cpu_seconds"`
}

func (s *Summary) summary() *Summary { return s }

// findings are a study's measurements. They embed a Summary.
type findings interface {
	summary() *Summary
	claims() []page.Claim
	sections() []page.Section
}

// A Result is a finished study.
type Result struct {
	study *Study
	// Findings are for encoding/json.
	Findings findings
}

// Run carries the study out on one or more data sets.
func (s *Study) Run(ctx context.Context, data []*Data, opts Options) (*Result, error) {
	start, cores := time.Now(), runtime.GOMAXPROCS(0)
	opts.Settings, opts.Threads = s.settings(data, opts), min(cmp.Or(opts.Threads, cores), cores)
	file, err := os.OpenFile(opts.Journal, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &runner{Options: opts, data: data, journal: journal{file: file, version: opts.Version}}
	if err := r.journal.read(); err != nil {
		return nil, err
	}
	for _, d := range data {
		r.notes = append(r.notes, d.Warnings...)
	}
	if opts.Quick {
		r.notef("This is a quick run, which shows that the study works. It is too small for its verdicts to mean anything.")
	}
	if r.Repeats == 1 {
		r.notef("One repeat gives no standard error, so a claim that compares single runs stays undecided.")
	}
	found, err := s.run(ctx, r)
	if err != nil {
		return nil, err
	}
	*found.summary() = Summary{
		Study: s.Name, Settings: r.Settings, Data: r.used, Notes: r.notes, Kernel: kernel.Name(), Threads: r.Threads,
		Trials: r.trials, Resumed: int(r.journal.resumed.Load()), Wall: time.Since(start).Seconds(), CPU: processorTime().Seconds(),
	}
	found.summary().Claims = found.claims()
	return &Result{s, found}, nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Page lays the result out as a report.
func (r *Result) Page() *page.Page {
	s := r.Findings.summary()
	p := &page.Page{Title: r.study.title, Lead: "After " + r.study.paper + ".", Notes: s.Notes, Claims: s.Claims, Sections: r.Findings.sections()}
	for _, data := range s.Data {
		p.Facts = append(p.Facts, page.Fact{Name: "Data", Value: data})
	}
	p.Facts = append(p.Facts, page.Fact{Name: "Settings", Value: s.Settings.String()})
	if _, own := r.Findings.(*targetFindings); r.study.SweepsAlpha() && !own {
		p.Facts = append(p.Facts, page.Fact{Name: "With --full", Value: r.study.full.or(r.study.defaults).String()})
	}
	p.Facts = append(p.Facts, page.Fact{Name: "Work", Value: s.work()})
	return p
}

func (s *Summary) work() string {
	return fmt.Sprintf("%s (%d resumed) in %s, with %s of processor time; %s, %s kernel",
		console.Count(s.Trials, "trial"), s.Resumed, console.Clock(s.Wall), console.Clock(s.CPU), console.Count(s.Threads, "thread"), s.Kernel)
}

// Print lists the verdicts for people.
func (r *Result) Print(w io.Writer) {
	s := r.Findings.summary()
	for _, line := range slices.Concat(s.Data, s.Notes) {
		fmt.Fprintln(w, console.Text(line))
	}
	for _, claim := range s.Claims {
		fmt.Fprintf(w, "\n%s: %s\n  %s\n", strings.ToUpper(string(claim.Verdict)), console.Text(claim.Text), console.Text(claim.Evidence))
	}
	fmt.Fprintf(w, "\n%s\n", s.work())
}
