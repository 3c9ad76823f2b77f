// Package input opens files for reading: through gzip, within limits, and only
// while a context lasts.
package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A packed file may unpack to this many bytes, or to this many times its size.
// Real signals shrink less than tenfold.
const (
	unpackedBytes = 64 << 20
	unpackedRatio = 100
)

// UnpackedLimit is the most bytes that a packed file of some size may hold.
func UnpackedLimit(packed int64) int64 { return max(unpackedBytes, unpackedRatio*packed) }

// An Input is the content of a file, unpacked if it is gzipped.
type Input struct {
	// Packed is set for a gzipped file.
	Packed bool

	ctx    context.Context
	file   *os.File
	reader io.Reader
	// room is the most bytes that may still come.
	room int64
	// progress, if set, follows the file's own bytes, of which there are size.
	progress func(done, total int64)
	size     int64
}

// Open opens a regular file. Reading fails once ctx ends.
func Open(ctx context.Context, path string) (*Input, error) {
	// Opening a pipe would block, and files are read more than once.
	stat, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !stat.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; save a pipe's output first, since a file is read more than once", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	in := &Input{ctx: ctx, file: file, reader: file, room: stat.Size(), size: stat.Size()}
	var magic [3]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil || magic != [3]byte{0x1f, 0x8b, 8} {
		return in, nil
	}
	if err := in.unpack(); err != nil {
		file.Close()
		return nil, err
	}
	return in, nil
}

// Head returns up to n bytes from the start of a file.
func Head(path string, n int64) ([]byte, error) {
	in, err := Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return io.ReadAll(io.LimitReader(in, n))
}

func (in *Input) unpack() error {
	size := in.size
	in.Packed, in.room = true, UnpackedLimit(size)
	// The last four bytes state the unpacked size, unless the file is cut. They
	// are believed if deflate could reach that size, which is 1032-fold at best.
	var trailer [4]byte
	if _, err := in.file.ReadAt(trailer[:], max(0, size-4)); err == nil && size < unpackedBytes/unpackedRatio {
		if stated := int64(binary.LittleEndian.Uint32(trailer[:])); stated > in.room && stated <= 1032*size {
			return in.tooLarge()
		}
	}
	reader, err := gzip.NewReader(in.file)
	if err != nil {
		return in.damaged(err)
	}
	in.reader = reader
	return nil
}

func (in *Input) Read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := in.reader.Read(p)
	if in.progress != nil {
		done, _ := in.file.Seek(0, io.SeekCurrent) // which a regular file always allows
		in.progress(done, in.size)
	}
	if !in.Packed {
		return n, err
	}
	if in.room -= int64(n); in.room < 0 {
		return 0, in.tooLarge()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = in.damaged(err)
	}
	return n, err
}

// Room is the most bytes that may still come.
func (in *Input) Room() int64 { return in.room }

// Close closes the file.
func (in *Input) Close() error { return in.file.Close() }

func (in *Input) tooLarge() error {
	return fmt.Errorf("%s unpacks to more than the limit of %d MiB and %d times its size; if it is sound, gunzip it first",
		in.file.Name(), unpackedBytes>>20, unpackedRatio)
}

func (in *Input) damaged(err error) error {
	return fmt.Errorf("%s: the gzip stream is cut or damaged (%s)", in.file.Name(), err.Error())
}

// Decoded turns bytes into UTF-8 text, as their byte-order mark says.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A Text opens some UTF-8 text at its start.
type Text func(context.Context) (io.ReadCloser, error)

// File is the text of a file. Progress, unless nil, is told how many of the
// file's bytes each reading has passed.
func File(path string, progress func(done, total int64)) Text {
	return func(ctx context.Context) (io.ReadCloser, error) {
		in, err := Open(ctx, path)
		if err != nil {
			return nil, err
		}
		in.progress = progress
		return struct {
			io.Reader
			io.Closer
		}{Decoded(in), in}, nil
	}
}

// Bytes is a text in memory.
func Bytes(text []byte) Text {
	return func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
}
