package recorder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/spindle-eeg/spindle/device/edf"
)

// A disk is the folder that is recorded to. Tests put one that fails in its place.
type disk interface {
	// Create makes a file that must not exist, and Open opens one that must.
	// Both lock it until it is closed, or fail with errInUse.
	Create(name string) (file, error)
	Open(name string) (file, error)
	Rename(from, to string) error
	Remove(name string) error
	// Sync makes the names durable.
	Sync() error
	// List names the regular files.
	List() ([]string, error)
	// Locate says whether an open file still has the name that it was given.
	Locate(f file, name string) fileState
	Path(name string) string
}

// fileState is what has become of an open file. The kernel lets it be written to either way.
type fileState int

const (
	inPlace fileState = iota
	moved
	deleted
)

type file interface {
	edf.Storage
	io.ReaderAt
	io.Closer
	Size() (int64, error)
}

var errInUse = errors.New("another recorder is using the file")

// Brain data is for the owner and their group alone.
const (
	filePermissions   = 0o640
	folderPermissions = 0o750
)

type folder string

// openFolder creates the missing part of a path, durably.
func openFolder(path string) (folder, error) {
	stat, err := os.Stat(path)
	switch parent := filepath.Dir(filepath.Clean(path)); {
	case err == nil && !stat.IsDir():
		err = errors.New("it is not a folder")
	case errors.Is(err, fs.ErrNotExist) && parent != path:
		if _, err = openFolder(parent); err == nil {
			err = os.MkdirAll(path, folderPermissions)
		}
		if err == nil {
			err = folder(parent).Sync()
		}
	}
	return folder(path), err
}

func (f folder) Path(name string) string { return filepath.Join(string(f), name) }

// Create makes the folder again if it has gone.
func (f folder) Create(name string) (file, error) {
	if _, err := openFolder(string(f)); err != nil {
		return nil, err
	}
	return f.lock(name, os.O_CREATE|os.O_EXCL)
}

func (f folder) Open(name string) (file, error) { return f.lock(name, unix.O_NOFOLLOW) }
func (f folder) Rename(from, to string) error   { return os.Rename(f.Path(from), f.Path(to)) }
func (f folder) Remove(name string) error       { return os.Remove(f.Path(name)) }

func (f folder) lock(name string, flags int) (file, error) {
	opened, err := os.OpenFile(f.Path(name), os.O_RDWR|flags, filePermissions)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(opened.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		opened.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = errInUse
		}
		return nil, &fs.PathError{Op: "lock", Path: opened.Name(), Err: err}
	}
	return osFile{opened}, nil
}

func (f folder) Sync() error {
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func (f folder) List() (names []string, _ error) {
	entries, err := os.ReadDir(string(f))
	for _, e := range entries {
		if e.Type().IsRegular() {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (f folder) Locate(opened file, name string) fileState {
	var held, named unix.Stat_t // os.Stat would leave garbage after every commit
	if unix.Fstat(int(opened.(osFile).Fd()), &held) != nil {
		return inPlace // the next write will tell
	}
	switch err := unix.Stat(f.Path(name), &named); {
	case held.Nlink == 0:
		return deleted
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ENOTDIR), err == nil && (held.Dev != named.Dev || held.Ino != named.Ino):
		return moved
	}
	return inPlace
}

// FreeSpace returns the bytes left on the disk that holds dir, or would if it were made.
func FreeSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return FreeSpace(parent)
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }

// Sync leaves out the file's times, which would cost a commit of the file system's journal each time.
func (f osFile) Sync() error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
