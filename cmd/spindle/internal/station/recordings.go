package station

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device/edf"
)

const (
	recordingSuffix = ".bdf"
	logSuffix       = ".jsonl"
)

// A Recording is one file in the station's folder.
type Recording struct {
	Name    string    `json:"name"`
	Start   time.Time `json:"start"`
	Seconds float64   `json:"seconds"`
	Bytes   int64     `json:"bytes"`
	Wearer  string    `json:"wearer,omitempty"`
	// Run is the same in all the files of one run.
	Run string `json:"run,omitempty"`
	// Growing is set if the file is being recorded.
	Growing bool `json:"growing,omitempty"`
	// Problem says why the file cannot be read.
	Problem string `json:"problem,omitempty"`

	first int64
}

func describeRecording(path string, file fs.FileInfo) Recording {
	h, err := edf.ReadHeader(path)
	return Recording{
		Name: file.Name(), Start: cmp.Or(h.Start, file.ModTime()), Seconds: float64(h.Records) * h.RecordDuration, Bytes: file.Size(),
		Wearer: h.Wearer(), Run: h.Run, Problem: describe(err), first: h.First,
	}
}

// Recordings lists the folder's recordings, the newest first.
func (s *Station) Recordings() ([]Recording, error) {
	recordings, err := s.recordings.list(s.folder)
	present := s.Session.Brief().Recording
	for i := range recordings {
		recordings[i].Growing = present.On && recordings[i].Name == filepath.Base(present.File)
	}
	slices.SortFunc(recordings, func(a, b Recording) int {
		return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(b.first, a.first), cmp.Compare(b.Name, a.Name))
	})
	return recordings, err
}

// OpenRecording opens a recording of the folder, or the log of its decisions.
// Any other name gives [ErrNotStored].
func (s *Station) OpenRecording(name string) (*os.File, error) {
	if isStored(name, recordingSuffix) || isStored(name, logSuffix) {
		if file, err := os.Lstat(filepath.Join(s.folder, name)); err == nil && file.Mode().IsRegular() {
			return os.OpenInRoot(s.folder, name)
		}
	}
	return nil, noRecording(name)
}

// RunFiles returns, in order, the paths of the run that a recording is part of.
func (s *Station) RunFiles(name string) (paths []string, _ error) {
	recordings, err := s.recordings.list(s.folder)
	at := slices.IndexFunc(recordings, func(r Recording) bool { return r.Name == name })
	if at < 0 {
		return nil, cmp.Or(err, noRecording(name))
	}
	for _, r := range recordings {
		if r.Name == name || r.Run != "" && r.Run == recordings[at].Run {
			paths = append(paths, filepath.Join(s.folder, r.Name))
		}
	}
	return paths, nil
}

func noRecording(name string) error { return fmt.Errorf("the recording %q %w", name, ErrNotStored) }
