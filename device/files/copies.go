package files

import (
	"context"
	"crypto/sha256"
	"io"

	"github.com/spindle-eeg/spindle/device/internal/input"
)

// joinCopies gives one group to the copies of a file, and to the parts of a run,
// whatever they are called.
func (l *loader) joinCopies(ctx context.Context, items []*item) error {
	if len(items) == 1 {
		return nil
	}
	originals := map[string]*item{}
	for _, it := range items {
		identity, err := fingerprint(ctx, it)
		if err != nil {
			return err
		}
		original := originals[identity]
		if original == nil {
			originals[identity] = it
			continue
		}
		it.group, it.copyOf = original.group, original
		if it.file.Run == "" {
			l.notes.add(it.paths[0], it.paths[0]+" is a copy of another file")
		}
	}
	return nil
}

// fingerprint is the same for files of the same content, gzipped or not. It reads
// only their start, in which no two recordings agree.
func fingerprint(ctx context.Context, it *item) (string, error) {
	const enough = 1 << 20
	if it.file.Run != "" {
		return it.file.Run, nil
	}
	in, err := input.Open(ctx, it.paths[0])
	if err != nil {
		return "", err
	}
	defer in.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(in, enough))
	return string(hash.Sum(nil)), err
}
