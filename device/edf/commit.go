package edf

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
)

// Storage is a file that can be made durable. *os.File is one.
type Storage interface {
	io.WriterAt
	Truncate(size int64) error
	Sync() error
}

// A power cut can garble the record count while it is being raised. So the last
// bytes of the header, which the annotation signal reserves and does not use,
// first announce the change: "old new checksum".
const intentWidth = 32

// An Ending says how a file of a run stops. Sealing puts it in the announcement's place.
type Ending string

// The endings.
const (
	// Unstated is that of any other file, and of those that the first release sealed.
	Unstated Ending = ""
	// Final is that of the last file of a run that was stopped in good order.
	Final Ending = "final"
	// NotFinal is that of a file whose run went on, or was cut off.
	NotFinal Ending = "not final"
	// Unfinished is that of a file which is not sealed: it was cut off, or is still being written.
	Unfinished Ending = "unfinished"
)

// Cut reports whether a run whose last file has this ending was not stopped in good order.
func (e Ending) Cut() bool { return e == NotFinal || e == Unfinished }

func endingOf(head []byte) Ending {
	switch e := Ending(text(head[len(head)-intentWidth:])); e {
	case Unstated, Final, NotFinal:
		return e
	}
	return Unfinished
}

func intent(from, to int64) []byte {
	b := fmt.Appendf(nil, "%-8d %-8d ", from, to)
	return fmt.Appendf(b, "%-14.8x", crc32.ChecksumIEEE(b))
}

func countField(records int64) []byte { return fmt.Appendf(nil, "%-8d", records) }

// settledCount returns the announced count if the header shows that it was
// being written, which begins only once its records are durable.
func settledCount(head []byte) (int64, bool) {
	stated := head[len(head)-intentWidth:]
	from, _ := strconv.ParseInt(strings.TrimSpace(string(stated[:8])), 10, 64)
	to, _ := strconv.ParseInt(strings.TrimSpace(string(stated[9:17])), 10, 64)
	return to, bytes.Equal(stated, intent(from, to)) && !bytes.Equal(head[countOffset:][:countWidth], countField(from))
}

// Commit appends whole records, which e encoded, to a file that holds the given
// number already. Wherever power fails, the file reads with all of them or none.
func (e *Encoder) Commit(file Storage, held int64, records []byte) error {
	total := held + int64(len(records)/e.RecordSize())
	if _, err := file.WriteAt(records, e.Size(held)); err != nil {
		return err
	}
	if err := writeDurably(file, intent(held, total), e.Size(0)-intentWidth); err != nil {
		return err
	}
	return writeDurably(file, countField(total), countOffset)
}

func writeDurably(file Storage, data []byte, offset int64) error {
	if _, err := file.WriteAt(data, offset); err != nil {
		return err
	}
	return file.Sync()
}

// An Unsealed file is part of a run, and still bears the traces of being written.
type Unsealed struct {
	// Seconds is the length of what was committed.
	Seconds float64

	file *File
}

// FindUnsealed returns nil unless the first size bytes of r are an Unsealed file. One
// that was sealed is not, whatever its length: it may be damaged, or half copied.
func FindUnsealed(r io.ReaderAt, size int64) (*Unsealed, error) {
	f := &File{r: r}
	err := f.readHeader(size)
	switch {
	case errors.Is(err, errNotEDF), f.Format != 0 && f.Run == "", err == nil && f.Ending != Unfinished:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &Unsealed{Seconds: float64(f.Records) * f.RecordDuration, file: f}, nil
}

// Seal makes the file valid for every reader: it cuts off what was never
// committed and settles the record count. It can be interrupted and done again.
func (u *Unsealed) Seal(file Storage, ending Ending) error {
	f := u.file
	if err := file.Truncate(f.recordOffset(f.Records)); err != nil {
		return err
	}
	if err := writeDurably(file, countField(f.Records), countOffset); err != nil {
		return err
	}
	return writeDurably(file, fmt.Appendf(nil, "%-*s", intentWidth, ending), f.headerSize-intentWidth)
}
