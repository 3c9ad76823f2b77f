package edf

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// A File is an open EDF or BDF file.
type File struct {
	Header
	// Name is the file's path.
	Name string
	// Annotations lists what the annotation signals hold, by onset.
	Annotations []dataset.Event
	// Triggers lists the Markers of the first trigger signal that has any, and
	// TriggerSignal is that signal's index.
	Triggers      []dataset.Event
	TriggerSignal int
	// Warnings says what was wrong with the file, but could be read around.
	Warnings []string
	// Ending says whether the file's run ended with it.
	Ending Ending

	r                      io.ReaderAt
	closer                 io.Closer
	headerSize, recordSize int64
	places                 []extent // of Signals
	notes                  []extent // of the annotation signals
	stretches              []stretch
}

// A stretch is a run of records with no hole between them.
type stretch struct {
	record, records int64
	onset           float64
	cause           string // of the hole before it
}

// Open opens a file and reads its header and annotations.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stat, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	f, err := NewFile(file, stat.Size(), path)
	if err != nil {
		file.Close()
		return nil, err
	}
	f.closer = file
	return f, nil
}

// NewFile is Open for the first size bytes of r.
func NewFile(r io.ReaderAt, size int64, name string) (*File, error) {
	f := &File{Name: name, r: r}
	err := f.readHeader(size)
	if err == nil {
		err = f.readAnnotations()
	}
	if err == nil {
		err = f.readTriggers()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// Through returns the same file, to be read from r, without parsing it again.
func (f *File) Through(r io.ReaderAt) *File {
	copied := *f
	copied.r, copied.closer = r, nil
	return &copied
}

// Close closes a file that Open opened, and so ends its Sources.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// Duration is the time from the first record's start to the last one's end, in seconds.
func (f *File) Duration() float64 {
	if len(f.stretches) == 0 {
		return 0
	}
	last := f.stretches[len(f.stretches)-1]
	return last.onset + float64(last.records)*f.RecordDuration
}

func (f *File) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

func (f *File) readAt(dst []byte, offset int64) error {
	n, err := f.r.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file shrank while it was being read")
	}
	return err
}

func (f *File) recordOffset(record int64) int64 { return f.headerSize + record*f.recordSize }

const (
	// bufferSize is how much is read at once: enough to hide the system call,
	// and little enough to stay in cache.
	bufferSize = 128 << 10
	// worthSkipping is the number of bytes that take as long to copy as a system call takes.
	worthSkipping = 4 << 10
)

// recordsPerRead says how many records to read at once for size bytes of each.
func (f *File) recordsPerRead(size int64) int64 {
	if f.recordSize-size > worthSkipping {
		return 1
	}
	return max(1, min(bufferSize/f.recordSize, f.Records))
}

// eachRecord passes the given extents of every record to visit.
func (f *File) eachRecord(extents []extent, visit func(record int64, parts [][]byte) error) error {
	if f.Records == 0 {
		return nil
	}
	var size int64
	for _, e := range extents {
		size += e.size
	}
	batch := f.recordsPerRead(size)
	parts := make([][]byte, len(extents))
	var buffer []byte
	if batch > 1 {
		buffer = make([]byte, batch*f.recordSize)
	} else {
		for i, e := range extents {
			parts[i] = make([]byte, e.size)
		}
	}
	for record := range f.Records {
		var err error
		if batch > 1 && record%batch == 0 {
			err = f.readAt(buffer[:min(batch, f.Records-record)*f.recordSize], f.recordOffset(record))
		}
		for i, e := range extents {
			if batch > 1 {
				parts[i] = buffer[record%batch*f.recordSize+e.offset:][:e.size]
			} else if err == nil {
				err = f.readAt(parts[i], f.recordOffset(record)+e.offset)
			}
		}
		if err == nil {
			err = visit(record, parts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PartOf returns Header.Run and Header.First from the first 256 bytes of a file.
func PartOf(head []byte) (run string, first int64) {
	var f File
	if len(head) < blockSize || !Is(head) || f.parseGeneral(head) != nil {
		return "", 0
	}
	return f.Run, f.First
}

// ReadHeader reads a file's header alone, in a time that does not depend on its
// length. Start lacks the fraction of a second that the first record may add.
func ReadHeader(path string) (Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return Header{}, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return Header{}, err
	}
	f := &File{Name: path, r: file}
	if err := f.readHeader(stat.Size()); err != nil {
		return Header{}, fmt.Errorf("%s: %w", path, err)
	}
	return f.Header, nil
}
