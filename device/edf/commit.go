package edf

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"
)

// Storage is a file that can be made durable. *os.File is one.
type Storage interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
	Sync() error
}

// A power cut can garble the record count while it is being raised. So the last
// bytes of the header, which the annotation signal reserves and does not use,
// first announce the change: "old new checksum".
const intentWidth = 32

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

// Seal makes the file of a run valid for every reader, once nothing more will
// be committed to it: it settles the record count and cuts off what lies past
// it. Seal reports whether there was anything to do, leaves all other files
// alone, and can itself be interrupted.
func Seal(file Storage, size int64) (changed bool, err error) {
	f := &File{r: file}
	if err := f.readHeader(size); err != nil || f.Run == "" {
		return false, err
	}
	head := make([]byte, f.headerSize)
	if err := f.readAt(head, 0); err != nil {
		return false, err
	}
	count, blank, end := countField(f.Records), bytes.Repeat([]byte{' '}, intentWidth), f.recordOffset(f.Records)
	if size == end && bytes.HasSuffix(head, blank) && bytes.HasPrefix(head[countOffset:], count) {
		return false, nil
	}
	if err := file.Truncate(end); err != nil {
		return false, err
	}
	if err := writeDurably(file, count, countOffset); err != nil {
		return false, err
	}
	return true, writeDurably(file, blank, f.headerSize-intentWidth)
}
