// Package atomicfile replaces files whole: after a failure, an interrupt or a
// power cut, the path holds either its old content or all of the new.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Brain data and what is fitted to it are for the owner and their group alone.
const permissions = 0o640

// Write replaces path with what fill writes.
func Write(path string, fill func(io.Writer) error) error {
	return WriteFile(path, func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 1<<16)
		if err := fill(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}

// WriteFile is Write for formats that seek.
func WriteFile(path string, fill func(*os.File) error) error {
	pending, err := begin(path)
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // fails only if the temporary file is gone already
	if err := fill(pending.File); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Check reports whether path could be written, so that long work fails early.
func Check(path string) error {
	pending, err := begin(path)
	if err != nil {
		return err
	}
	return pending.Cleanup()
}

func begin(path string) (*renameio.PendingFile, error) {
	// Renaming over a device such as /dev/null would destroy it.
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	pending, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(permissions),
		renameio.WithExistingPermissions())
	if temporary, ok := errors.AsType[*fs.PathError](err); ok {
		err = temporary.Err // its name would only puzzle the user
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return pending, nil
}
