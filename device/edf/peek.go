package edf

import (
	"fmt"
	"os"
)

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
