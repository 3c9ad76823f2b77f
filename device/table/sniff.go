package table

import (
	"bytes"
	"io"

	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/dump"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// A Format is a kind of file.
type Format string

// The formats that Sniff tells apart. Open reads the first eight.
const (
	Text    Format = "delimited text"
	ARFF    Format = "ARFF"
	XLSX    Format = "xlsx"
	LIBSVM  Format = "LIBSVM"
	IDX     Format = "IDX"
	NPY     Format = "npy"
	Frames  Format = "PiEEG frames"
	CytonSD Format = "Cyton SD card"

	EDF         Format = "EDF or BDF"
	Safetensors Format = "a model"
	JSON        Format = "JSON"
	Empty       Format = "empty"
	Unknown     Format = "in no format that Spindle reads, nor text, since it holds NUL bytes"
)

// sniffBytes reaches past the pages of comments that an ARFF file may open with.
const sniffBytes = 32 << 10

// Sniff tells a file's format from its first bytes, looking through gzip.
func Sniff(path string) (Format, error) {
	head, err := input.Head(path, sniffBytes)
	switch {
	case err != nil:
		return "", err
	case edf.Is(head):
		return EDF, nil
	case bytes.HasPrefix(head, []byte(array.NPYMagic)):
		return NPY, nil
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return XLSX, nil
	case len(head) > 8 && head[8] == '{' && bytes.Equal(head[4:8], make([]byte, 4)):
		return Safetensors, nil
	case array.IsIDX(head):
		return IDX, nil
	}
	text, err := io.ReadAll(input.Decoded(bytes.NewReader(head)))
	return sniffText(text), err
}

func sniffText(text []byte) Format {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return Empty
	case dump.IsCyton(text):
		return CytonSD
	case bytes.IndexByte(bytes.TrimRight(text, "\x00"), 0) >= 0 || text[0] == 0:
		return Unknown
	case dump.IsPiEEG(text):
		return Frames
	case text[0] == '{', bytes.HasPrefix(bytes.Join(bytes.Fields(text[:min(len(text), 32)]), nil), []byte("[{")):
		return JSON
	}
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || sheet.IsComment(line) {
			continue
		}
		if cell.HasPrefixFold(line, "@relation") || cell.HasPrefixFold(line, "@attribute") {
			return ARFF
		}
		if bytes.IndexByte(line, ':') >= 0 && isSparseRow(line) {
			return LIBSVM
		}
		if !cell.IsNumber(line) { // a lone label may be a LIBSVM row of zeros
			break
		}
	}
	return Text
}
