// Package bids adds recordings to an EEG data set in the Brain Imaging Data
// Structure, which it makes if need be.
//
// Each run becomes one BDF+ file with its channels, events and sidecar, under the
// subject that its wearer's code names. An annotation says which run it came from,
// so adding a folder again adds only what is new, even after files were renamed.
// A run's BDF file appears last, so an interruption leaves none half described.
package bids

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// Options say how to read the recordings. Their Warn is told of all that was assumed or left out.
type Options struct {
	files.Options
	// Force writes again the runs that the data set has already, and their events with them.
	Force bool
}

// A Run says where one recording is in the data set.
type Run struct {
	Files []string `json:"files"`
	// Path is that of its BDF file.
	Path string `json:"path"`
	// Written is false if it was there already.
	Written bool `json:"written"`
}

// Add puts every recording in and under a folder into the data set at root. One
// that cannot be read keeps no other out: Add returns those with its error.
func Add(ctx context.Context, root, folder string, opts Options) ([]Run, error) {
	set, err := openDataSet(root)
	if err != nil {
		return nil, err
	}
	recordings, failure := set.find(ctx, folder, opts.Options)
	labelByFolder(recordings, opts.Options)
	var runs []Run
	for _, file := range recordings {
		run, err := set.add(ctx, file, opts)
		if ctx.Err() != nil {
			return runs, ctx.Err()
		} else if err != nil {
			failure = errors.Join(failure, fmt.Errorf("cannot add %s: %w", file.Paths[0], err))
			continue
		}
		runs = append(runs, run)
	}
	if runs == nil && failure == nil {
		failure = fmt.Errorf("%s holds no recording that is not part of %s", folder, root)
	}
	return runs, failure
}

// find loads the recordings at a path, less the data set's own.
func (d *dataSet) find(ctx context.Context, folder string, opts files.Options) (recordings []*files.File, failure error) {
	paths := []string{folder}
	stat, err := os.Stat(folder)
	if err == nil && stat.IsDir() {
		paths, err = files.List(folder)
	}
	if err != nil {
		return nil, err
	}
	for _, parts := range files.Runs(slices.DeleteFunc(paths, func(path string) bool { return files.IsCompanion(path) || d.holds(path) })) {
		switch file, err := load(ctx, parts, opts); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, table.ErrNoData):
			opts.Warnf("passing over %v", err)
		case err != nil:
			failure = errors.Join(failure, err)
		default:
			recordings = append(recordings, file)
		}
	}
	return recordings, failure
}

// load takes, unless told which, all the signals that share the EEG's rate.
func load(ctx context.Context, paths []string, opts files.Options) (*files.File, error) {
	file, err := files.Load(ctx, paths, opts)
	if err == nil {
		err = file.Playable()
	}
	if err == nil {
		err = file.CheckRate(opts)
	}
	if err != nil {
		return nil, err
	}
	if len(file.Others) == 0 || opts.Channels != nil {
		file.Signal, err = file.Derived()
		return file, err
	}
	for _, s := range file.Signals {
		if s.Rate != file.Signal.Info.Rate {
			opts.Warnf("%s: %q is left out, since its rate is not the EEG's", paths[0], s.Name)
		} else if !s.Trigger {
			opts.Channels = append(opts.Channels, s.Name)
		}
	}
	eeg := file.Signal.Info.Names()
	opts.Warn = nil
	if file, err = files.Load(ctx, paths, opts); err != nil {
		return nil, err
	}
	for c, channel := range file.Signal.Info.Channels {
		if channel.Kind == "" && !slices.Contains(eeg, channel.Name) {
			file.Signal.Info.Channels[c].Kind = dataset.Other
		}
	}
	return file, nil
}

// labelByFolder keeps the classes of recordings that have no labels but their folders' names.
func labelByFolder(recordings []*files.File, opts files.Options) {
	folderOf := func(f *files.File) string { return filepath.Base(filepath.Dir(f.Paths[0])) }
	several := false
	for _, f := range recordings {
		if slices.ContainsFunc(f.Signal.Events, dataset.Event.IsLabel) || f.Wearer != "" && strings.Contains(folderOf(f), f.Wearer) {
			return
		}
		several = several || folderOf(f) != folderOf(recordings[0])
	}
	if !several {
		return
	}
	opts.Warnf("the recordings have no markers, so each gets one with the name of its folder, such as %q", folderOf(recordings[0]))
	for _, f := range recordings {
		f.Signal.Events = slices.Insert(f.Signal.Events, 0, dataset.Event{Text: folderOf(f)})
	}
}
