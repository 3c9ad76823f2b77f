package station

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A catalog describes the files of one kind in a folder. It reads each again
// only when it has changed.
type catalog[T any] struct {
	suffix   string
	describe func(path string, file fs.FileInfo) T

	mu    sync.Mutex
	known map[string]described[T]
}

type described[T any] struct {
	file        fs.FileInfo
	description T
}

// list covers the folder, which need not exist yet, and any files named beside it.
// What could be read is returned even with an error.
func (c *catalog[T]) list(folder string, others ...string) ([]T, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	paths := others
	for _, entry := range entries {
		// A link could lead out of the folder.
		if entry.Type().IsRegular() && isStored(entry.Name(), c.suffix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	descriptions, known := []T{}, map[string]described[T]{}
	for _, path := range paths {
		file, err := os.Stat(path)
		if err != nil || !file.Mode().IsRegular() {
			continue
		}
		d, ok := c.known[path]
		if !ok || d.file.Size() != file.Size() || !d.file.ModTime().Equal(file.ModTime()) {
			d = described[T]{file, c.describe(path, file)}
		}
		descriptions, known[path] = append(descriptions, d.description), d
	}
	c.known = known
	return descriptions, err
}

// isStored reports whether a name is that of a visible file of the folder itself.
func isStored(name, suffix string) bool {
	return name == filepath.Base(name) && !strings.HasPrefix(name, ".") && strings.HasSuffix(name, suffix)
}

func describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
