package recorder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/spindle-eeg/spindle/device/edf"
)

// Repair completes the recordings in dir that a crash or a power cut left open,
// so that every reader accepts them. It leaves alone all other files, and those
// still being written. It returns a line for each file that it repaired or could not.
func Repair(dir string) []string { return repair(folder(dir)) }

func repair(d disk) []string {
	names, err := d.List()
	return repairFiles(d, names, err)
}

func repairFiles(d disk, names []string, listErr error) (report []string) {
	if listErr != nil {
		report = append(report, fmt.Sprintf("cannot look for recordings to repair: %v", listErr))
	}
	for _, name := range names {
		var sealed *edf.Unsealed
		var err error
		if strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix) {
			err = removeDraft(d, name)
		} else if stem, ok := strings.CutSuffix(name, recordingSuffix); ok {
			sealed, err = repairRecording(d, stem, math.MaxInt64)
		}
		switch {
		case errors.Is(err, errInUse), errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			// It is someone else's.
		case err != nil:
			report = append(report, fmt.Sprintf("cannot repair %s: %v", d.Path(name), err))
		case sealed != nil:
			report = append(report, fmt.Sprintf("repaired %s, which was cut off after %.0f s", d.Path(name), sealed.Seconds))
		}
	}
	return report
}

// removeDraft removes a file that never got its name, and so holds nothing that was called stored.
func removeDraft(d disk, name string) error {
	f, err := d.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return d.Remove(name)
}

// repairRecording seals a recording, and keeps at most logSize bytes of its log.
func repairRecording(d disk, stem string, logSize int64) (*edf.Unsealed, error) {
	f, err := d.Open(stem + recordingSuffix)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	unsealed, err := findUnsealed(f)
	if unsealed == nil {
		return nil, err
	}
	// The log goes first: a sealed recording vouches for it.
	if err := repairLog(d, stem+logSuffix, logSize); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return unsealed, unsealed.Seal(f, edf.NotFinal)
}

func findUnsealed(f file) (*edf.Unsealed, error) {
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	return edf.FindUnsealed(f, size)
}

// repairLog cuts a log at its first unsound line. Only the last write can have left one.
func repairLog(d disk, name string, limit int64) error {
	f, err := d.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Size()
	if err != nil {
		return err
	}
	size = min(size, limit)
	tail := make([]byte, min(size, maxLogWrite+logQueueSize))
	end := size - int64(len(tail))
	if _, err := io.ReadFull(io.NewSectionReader(f, end, size-end), tail); err != nil {
		return err
	}
	if end > 0 {
		partial := bytes.IndexByte(tail, '\n') + 1
		tail, end = tail[partial:], end+int64(partial)
	}
	for line := range bytes.Lines(tail) {
		if !bytes.HasSuffix(line, []byte("\n")) || !json.Valid(line) {
			break
		}
		end += int64(len(line))
	}
	if err := f.Truncate(end); err != nil {
		return err
	}
	return f.Sync()
}
