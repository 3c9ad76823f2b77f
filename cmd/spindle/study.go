package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/study"
	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

type studyCmd struct {
	Name   string   `arg:"" enum:"svm-vs-mlp,margin,shapes,domains,transfer,entropy" help:"svm-vs-mlp, margin, shapes, domains, transfer or entropy."`
	Data   []string `arg:"" optional:"" sep:"none" help:"Labelled data, as for train. By default the paper's, from $$SPINDLE_DATA or Debian."`
	Output string   `short:"o" placeholder:"FILE.html" help:"The report (default NAME.html). The JSON and the journal go beside it."`

	Quick   bool      `group:"Study" xor:"size" help:"Run a tiny form, in a few seconds."`
	Full    bool      `group:"Study" xor:"size" help:"Use the paper's own settings, which can take hours."`
	Alphas  []float64 `group:"Study" placeholder:"X,..." help:"Slopes of leaky ReLU to set against ReLU's 0."`
	Repeats quantity  `group:"Study" placeholder:"N" help:"Seeds for each setting."`
	Epochs  quantity  `group:"Study" placeholder:"N" help:"Epochs for each network."`
	MaxRows quantity  `group:"Study" placeholder:"N" help:"Most rows or windows of a data set to use."`
	LR      positive  `group:"Study" placeholder:"X" name:"lr" help:"Learning rate of the networks that train on DATA."`
	From    string    `group:"Study" placeholder:"MODEL" help:"For transfer: take the features from this MLP's frozen layers."`
	Seed    uint32    `group:"Study" placeholder:"N" help:"Seed for the splits and the first weights."`
	Threads quantity  `group:"Study" placeholder:"N" help:"Most cores to use (default all). It does not change the results."`

	dataFlags
	signalFlags
}

func (*studyCmd) Help() string {
	return `Writes an HTML report that says whether each claim held, and its figures as JSON. Give the same command again to resume.

    svm-vs-mlp  an RBF SVM against an MLP, with and without a leaky split
    margin      an MLP with the margin criterion, as a set of SVMs
    shapes      five shapes at three widths, and the best α for each
    domains     α in regression and in classification, or in your own --target
    transfer    α in a head on frozen features
    entropy     each layer's entropy and KL divergence during training

Examples:

    spindle study svm-vs-mlp --quick
    spindle study shapes open=rest1.bdf closed=rest2.bdf -o eyes.html`
}

func (c *studyCmd) Run(ctx context.Context, out *console.Console) error {
	s := study.Lookup(c.Name)
	c.Output = cmp.Or(c.Output, c.Name+".html")
	opts, err := c.options(s)
	if err != nil {
		return err
	}
	sources, err := s.Sources(c.Data, os.Getenv("SPINDLE_DATA"), study.DebianData)
	if err != nil {
		return usageError{err}
	}
	stem := strings.TrimSuffix(c.Output, filepath.Ext(c.Output))
	if err := cmp.Or(checkPagePath(out, "-o", c.Output), out.CheckOutput(stem+".json", studyFile)); err != nil {
		return err
	}
	opts.Journal, opts.Version = stem+".trials.jsonl", version
	result, err := c.runTrials(ctx, s, sources, opts, out)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; give the same command again to resume")
	} else if err != nil {
		return err
	}
	err = atomicfile.Write(stem+".json", func(w io.Writer) error { return json.NewEncoder(w).Encode(result.Findings) })
	if err := errors.Join(err, atomicfile.Write(c.Output, result.Page().Write)); err != nil {
		return err
	}
	return out.Result(result.Findings, func(w io.Writer) {
		result.Print(w)
		fmt.Fprintf(w, "Wrote %s and %s.json\n", console.Text(c.Output), console.Text(stem))
	})
}

func (c *studyCmd) options(s *study.Study) (opts study.Options, err error) {
	const mostRepeats = 1000
	opts.Threads, opts.Quick, opts.Full = int(c.Threads), c.Quick, c.Full
	opts.Settings = study.Settings{Repeats: int(c.Repeats), Epochs: int(c.Epochs), Rows: int(c.MaxRows), Rate: float64(c.LR), Seed: uint64(c.Seed)}
	if c.Alphas != nil {
		opts.Alphas = slices.Compact(slices.Sorted(slices.Values(append(c.Alphas, 0))))
	}
	switch {
	case c.Alphas != nil && !s.SweepsAlpha():
		return opts, usagef("%s takes no --alphas", c.Name)
	case len(opts.Alphas) == 1 || slices.ContainsFunc(c.Alphas, func(a float64) bool { return !(a >= 0 && a <= 1) }):
		return opts, usagef("--alphas must be from 0 to 1, with at least one above 0")
	case c.Repeats > mostRepeats:
		return opts, usagef("--repeats can be %d at most", mostRepeats)
	case c.Labels.Target != "" && (c.Name != "domains" || c.Data == nil):
		return opts, usagef("only domains takes --target, and then it needs DATA")
	case c.From != "" && c.Name != "transfer":
		return opts, usagef("only transfer takes --from")
	case c.From != "" && (c.featureKind() != "" || c.filtersOrWindows()):
		return opts, usagef("with --from, the model sets the filters, windows and features")
	}
	if err = c.check(); err == nil && c.From != "" {
		opts.From, err = model.Load(c.From)
	}
	return opts, err
}

func (c *studyCmd) runTrials(ctx context.Context, s *study.Study, sources []study.Source, opts study.Options, out *console.Console) (*study.Result, error) {
	progress := out.Progress()
	defer progress.Close()
	opts.Progress = progress.Set
	var sets []*study.Data
	for _, source := range sources {
		d, err := c.prepare(ctx, s, source, opts, out)
		if err != nil {
			return nil, err
		}
		sets = append(sets, d)
	}
	return s.Run(ctx, sets, opts)
}

func (c *studyCmd) prepare(ctx context.Context, s *study.Study, source study.Source, opts study.Options, out *console.Console) (*study.Data, error) {
	c.Reading.Reference = c.Reference
	reading, err := c.fileOptions()
	if err != nil {
		return nil, err
	}
	set, err := loadSet(ctx, opts.From, source.Args, reading, out)
	if err != nil {
		return nil, err
	}
	if reading.Class == nil {
		s.MergeClasses(set)
	}
	spec, err := c.spec(set, c.Reading.Rate)
	if err != nil {
		return nil, err
	}
	if opts.From != nil && opts.From.Pipeline != nil {
		spec = *opts.From.Pipeline
	}
	return s.Prepare(ctx, source.Name, set, train.Options{
		Pipeline: spec, Recipe: train.Recipe{Features: spec.Features}, Threads: opts.Threads, Progress: opts.Progress,
	})
}
