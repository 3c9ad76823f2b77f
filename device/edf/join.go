package edf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// A Recording is the files of one run, read as one. Its frames have the indexes
// that they had live, so a file that is missing is a gap, even the first.
type Recording struct {
	// Header is the first file's, with Start moved to the run's frame 0.
	Header
	// Files are in order of time.
	Files []*File
	// Annotations lists those of all files, by onset from the run's frame 0.
	Annotations []dataset.Event
}

// Join puts together one or more files that have the same Run, in any order.
func Join(files []*File) (*Recording, error) {
	files = slices.SortedFunc(slices.Values(files), func(a, b *File) int { return cmp.Compare(a.First, b.First) })
	r := &Recording{Header: files[0].Header, Files: files}
	var end int64
	for i, f := range files {
		if f.Run == "" || f.Run != r.Run || len(f.Signals) == 0 || !slices.Equal(f.Signals, r.Signals) {
			return nil, fmt.Errorf("%s and %s are not parts of one run", files[0].Name, f.Name)
		}
		if f.First < end {
			return nil, fmt.Errorf("%s and %s hold the same stretch of one run; leave one of them out", files[i-1].Name, f.Name)
		}
		r.annotate(f, i == 0 || f.First > end)
		end = f.First + f.realEnd()
	}
	dataset.SortByOnset(r.Annotations)
	if !r.Start.IsZero() {
		r.Start = r.Start.Add(-time.Duration(float64(r.First) / r.Signals[0].Rate * float64(time.Second)))
	}
	return r, nil
}

// realEnd is the index that follows the first signal's last real frame.
func (f *File) realEnd() (end int64) {
	t := newTimeline(f, []int{0})
	for p, ok := t.next(); ok; p, ok = t.next() {
		end = p.index + p.frames
	}
	return end
}

// annotate adds f's annotations. After a break, the marker in force may have
// been in a file that is missing, so f's reminder of it stands in.
func (r *Recording) annotate(f *File, afterBreak bool) {
	for _, a := range f.Annotations {
		if marker, carried := strings.CutPrefix(a.Text, CarriedPrefix); carried {
			if !afterBreak || marker == r.lastLabel() {
				continue
			}
			a.Text = marker
		}
		a.Onset += float64(f.First) / f.Signals[0].Rate
		r.Annotations = append(r.Annotations, a)
	}
}

func (r *Recording) lastLabel() string {
	for _, a := range slices.Backward(r.Annotations) {
		if a.IsLabel() {
			return a.Text
		}
	}
	return ""
}

// Source returns a stream of the given signals, which index r.Signals.
func (r *Recording) Source(signals []int) (*Source, error) {
	parts := make([]part, len(r.Files))
	for i, f := range r.Files {
		parts[i] = part{f, f.First}
	}
	return newSource(parts, &r.Header, signals)
}
