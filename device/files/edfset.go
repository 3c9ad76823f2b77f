package files

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table"
)

// An edfSet is the parsed files of one recording. It holds none of them open, so
// that there may be thousands of recordings.
type edfSet struct {
	files []*edf.File
	// joined is set if they are read as a run, by the indexes that frames had live.
	joined   *edf.Recording
	progress table.Progress
}

func readEDF(ctx context.Context, paths []string, join bool, progress table.Progress) (*edfSet, error) {
	set := &edfSet{progress: progress}
	for _, path := range paths {
		file, err := parseEDF(&lazyFile{path: path, ctx: ctx, progress: progress})
		if err != nil {
			return nil, err
		}
		set.files = append(set.files, file)
	}
	var err error
	if join && set.files[0].Run != "" {
		if set.joined, err = edf.Join(set.files); err == nil {
			set.files = set.joined.Files
		}
	}
	return set, err
}

func parseEDF(r *lazyFile) (*edf.File, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	defer r.Close()
	return edf.NewFile(r, r.size, r.path)
}

// start is the time of file i's first frame, in seconds.
func (s *edfSet) start(i int) float64 {
	if s.joined == nil {
		return 0
	}
	return float64(s.files[i].First) / s.files[i].Signals[0].Rate
}

// read lends out file i, to be read until the context ends.
func (s *edfSet) read(ctx context.Context, i int, read func(*edf.File) error) error {
	r := &lazyFile{path: s.files[i].Name, ctx: ctx, progress: s.progress}
	defer r.Close()
	return read(s.files[i].Through(r))
}

// signal describes some of the signals, which must share a rate.
func (s *edfSet) signal(picks []int) (*device.Signal, error) {
	if len(picks) == 0 {
		return &device.Signal{Info: device.Info{Name: s.files[0].Name, Start: s.files[0].Start}}, nil
	}
	open := func() (device.Source, error) { return s.open(picks) }
	source, err := open()
	if err != nil {
		return nil, err
	}
	return &device.Signal{Info: source.Info(), Open: open}, source.Close()
}

func (s *edfSet) open(picks []int) (_ device.Source, err error) {
	source := &edfSource{readers: make([]lazyFile, len(s.files))}
	parts := make([]*edf.File, len(s.files))
	for i, file := range s.files {
		source.readers[i] = lazyFile{path: file.Name, progress: s.progress}
		parts[i] = file.Through(&source.readers[i])
	}
	if s.joined == nil {
		source.Source, err = parts[0].Source(picks)
	} else {
		source.Source, err = (&edf.Recording{Header: s.joined.Header, Files: parts}).Source(picks)
	}
	if err != nil {
		return nil, err
	}
	return source, nil
}

type edfSource struct {
	*edf.Source
	readers []lazyFile
}

func (s *edfSource) Read(ctx context.Context, b *device.Block) error {
	for i := range s.readers {
		s.readers[i].ctx = ctx
	}
	return s.Source.Read(ctx, b)
}

func (s *edfSource) Close() (err error) {
	for i := range s.readers {
		err = errors.Join(err, s.readers[i].Close())
	}
	return err
}

// A lazyFile is opened when it is first read, and fails once its context ends.
type lazyFile struct {
	path     string
	ctx      context.Context
	progress table.Progress
	file     *os.File
	size     int64
}

func (f *lazyFile) ReadAt(dst []byte, offset int64) (int, error) {
	err := f.ctx.Err()
	if err == nil && f.file == nil {
		err = f.open()
	}
	if err != nil {
		return 0, err
	}
	if f.progress != nil {
		f.progress(offset, f.size)
	}
	return f.file.ReadAt(dst, offset)
}

func (f *lazyFile) open() error {
	in, err := input.Open(f.ctx, f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	if in.Packed {
		return f.unpack(in)
	}
	if f.file, err = os.Open(f.path); err == nil {
		f.size, err = f.file.Seek(0, io.SeekEnd)
	}
	return err
}

// unpack copies a gzipped file to one without a name, since EDF is read out of order.
func (f *lazyFile) unpack(in io.Reader) error {
	copied, err := os.CreateTemp("", "spindle-")
	if err != nil {
		return err
	}
	if err = os.Remove(copied.Name()); err == nil {
		f.size, err = io.Copy(copied, in)
	}
	if err != nil {
		return errors.Join(err, copied.Close())
	}
	f.file = copied
	return nil
}

func (f *lazyFile) Close() error {
	if f.file == nil {
		return nil
	}
	file := f.file
	f.file = nil
	return file.Close()
}
