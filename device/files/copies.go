package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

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
		identity, err := it.file.Fingerprint(ctx)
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

// Fingerprint is the same for the parts of a run, and for files of the same content,
// gzipped or not. It reads only their start, in which no two recordings agree.
func (f *File) Fingerprint(ctx context.Context) (string, error) {
	const enough = 1 << 20
	if f.Run != "" {
		return f.Run, nil
	}
	head, err := input.Head(f.Paths[0], enough)
	return fmt.Sprintf("%.8x", sha256.Sum256(head)), cmp.Or(err, ctx.Err())
}
