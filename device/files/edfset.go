package files

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

// An edfSet is the open files of one recording.
type edfSet struct {
	edfPaths
	files  []*edf.File
	joined *edf.Recording
	// handles are what the files are read through.
	handles []*os.File
}

// edfPaths names the files of one recording. Unless join is set there is one.
type edfPaths struct {
	paths    []string
	join     bool
	progress table.Progress
}

func (p edfPaths) open() (*edfSet, error) {
	set := &edfSet{edfPaths: p}
	var err error
	for _, path := range p.paths {
		if err = set.add(path); err != nil {
			break
		}
	}
	if err == nil && p.join && set.files[0].Run != "" {
		set.joined, err = edf.Join(set.files)
	}
	if err != nil {
		set.Close()
		return nil, err
	}
	return set, nil
}

func (s *edfSet) add(path string) error {
	handle, err := openUnpacked(path)
	if err != nil {
		return err
	}
	s.handles = append(s.handles, handle)
	stat, err := handle.Stat()
	if err != nil {
		return err
	}
	file, err := edf.NewFile(watched{handle, stat.Size(), s.progress}, stat.Size(), path)
	if err == nil {
		s.files = append(s.files, file)
	}
	return err
}

// openUnpacked copies a gzipped file to one without a name, since EDF is read out of order.
func openUnpacked(path string) (*os.File, error) {
	in, err := table.OpenInput(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if !in.Packed {
		return os.Open(path)
	}
	copied, err := os.CreateTemp("", "spindle-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(copied.Name()); err == nil {
		_, err = io.Copy(copied, in)
	}
	if err != nil {
		copied.Close()
		return nil, err
	}
	return copied, nil
}

// A watched file tells progress, if set, where it is being read.
type watched struct {
	file     *os.File
	size     int64
	progress table.Progress
}

func (w watched) ReadAt(dst []byte, offset int64) (int, error) {
	if w.progress != nil {
		w.progress(offset, w.size)
	}
	return w.file.ReadAt(dst, offset)
}

func (s *edfSet) Close() (err error) {
	for _, handle := range s.handles {
		err = errors.Join(err, handle.Close())
	}
	return err
}

func (s *edfSet) source(signals []int) (*edf.Source, error) {
	if s.joined != nil {
		return s.joined.Source(signals)
	}
	return s.files[0].Source(signals)
}

func (s *edfSet) annotations() []dataset.Event {
	if s.joined != nil {
		return s.joined.Annotations
	}
	all := slices.Concat(s.files[0].Annotations, s.files[0].Triggers)
	dataset.SortByOnset(all)
	return all
}
