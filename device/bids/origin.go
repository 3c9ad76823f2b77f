package bids

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/files"
)

// An origin says which recording a BDF file was made from. It is that file's
// first annotation, since the validator allows a sidecar no keys of our own.
type origin struct {
	id string
	// bytes shows if a run has grown, or more of its files have come.
	bytes int64
}

const originPrefix = dataset.OwnPrefix + "source "

var originPattern = regexp.MustCompile(originPrefix + `(\S+) (\d+)`)

func (o origin) annotation() dataset.Event {
	return dataset.Event{Text: fmt.Sprint(originPrefix, o.id, " ", o.bytes)}
}

func originOf(ctx context.Context, file *files.File) (o origin, err error) {
	for _, path := range file.Paths {
		stat, err := os.Stat(path)
		if err != nil {
			return o, err
		}
		o.bytes += stat.Size()
	}
	o.id, err = file.Fingerprint(ctx)
	return o, err
}

// readOrigin looks in the first record alone, so that a year of nights is soon
// gone through. A file that cannot be read is not one that Add wrote.
func readOrigin(path string) (o origin, wearer string, ours bool) {
	header, err := edf.ReadHeader(path)
	if err != nil || header.Records == 0 {
		return o, "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return o, "", false
	}
	defer file.Close()
	// The header has a part for the file, for each signal and for the annotations.
	const headerPart, annotationRoom = 256, 1 << 16
	notes := int64(headerPart * (len(header.Signals) + 2))
	for _, s := range header.Signals {
		notes += int64(s.PerRecord) * int64(edf.BDF)
	}
	text, _ := io.ReadAll(io.NewSectionReader(file, notes, annotationRoom))
	match := originPattern.FindSubmatch(text)
	if match == nil {
		return o, "", false
	}
	o.id = string(match[1])
	o.bytes, err = strconv.ParseInt(string(match[2]), 10, 64)
	return o, header.Wearer(), err == nil
}
