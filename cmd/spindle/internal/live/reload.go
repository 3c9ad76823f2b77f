package live

import (
	"io/fs"
	"os"

	"github.com/spindle-eeg/spindle/core/model"
)

// A ModelFile is a model, and the file that it came from.
type ModelFile struct {
	Model *model.Model
	Path  string
	// version is the file as it was before loading, or nil if it is not to be watched.
	version fs.FileInfo
}

// LoadModel reads a model file. A session takes up any later version of it.
func LoadModel(path string) (*ModelFile, error) {
	version, _ := os.Stat(path) // loading words the error better
	m, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	if version != nil && !version.Mode().IsRegular() {
		version = nil
	}
	return &ModelFile{m, path, version}, nil
}

// watchModel polls, which also works over a network file system and through a
// symbolic link that is pointed elsewhere. A file caught half copied fails its
// checksum, and is tried again when it changes again.
func (s *Session) watchModel() {
	file := s.options.Model
	if file == nil || file.version == nil {
		return
	}
	seen := file.version
	s.every(upkeepPeriod, func() {
		now, err := os.Stat(file.Path)
		if err != nil || !now.Mode().IsRegular() || sameVersion(seen, now) {
			return
		}
		seen = now
		m, err := model.Load(file.Path)
		if err == nil {
			err = s.offer(m, file.Path)
		}
		s.post(func(b *board) { b.model.Problem = describe(err) })
		if err != nil {
			s.Notef("keeping the old model: %v", err)
		} else {
			s.Notef("taking up the new model in %s", file.Path)
		}
	})
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}
