package live

import (
	"io/fs"
	"os"

	"github.com/spindle-eeg/spindle/core/model"
)

// A ModelFile is a model, and the file that it came from. One that is written
// as a literal, as for a model that is built into the program, is not watched.
type ModelFile struct {
	Path string
	// Model is nil if the file could not be read, and Err says why.
	Model *model.Model
	Err   error

	watched bool
	// version is the file as it was before loading, or nil if there was none.
	version fs.FileInfo
}

// LoadModel reads a model file. A session takes up any later version of it.
func LoadModel(path string) *ModelFile {
	file := &ModelFile{Path: path}
	file.version, _ = os.Stat(path) // loading words the error better
	file.watched = file.version == nil || file.version.Mode().IsRegular() || file.version.IsDir()
	file.Model, file.Err = model.Load(path)
	return file
}

// SetModel classifies with m from now on, unless it does not suit the source.
// The model in use goes on until the new one has its first window. A nil model
// ends classification.
func (s *Session) SetModel(m *model.Model, path string) error { return s.classifier.offer(m, path) }

func (s *Session) useModelFile(file *ModelFile) error {
	err := file.Err
	if err == nil {
		err = s.SetModel(file.Model, file.Path)
	}
	if err != nil {
		s.classifier.refuse(err)
	}
	return err
}

// watchModelFile returns the chore that takes up a new file. It polls, which
// also works over a network file system and through a symbolic link that is
// pointed elsewhere. A file caught half copied fails its checksum, and is tried
// again when it changes again.
func (s *Session) watchModelFile() func() {
	if s.options.Model == nil || !s.options.Model.watched {
		return func() {}
	}
	path, seen := s.options.Model.Path, s.options.Model.version
	return func() {
		now, err := os.Stat(path)
		if err != nil || !now.Mode().IsRegular() || seen != nil && sameVersion(seen, now) {
			return
		}
		seen = now
		switch err := s.useModelFile(LoadModel(path)); {
		case err == nil:
			s.Notef("taking up the new model in %s", path)
		case s.classifier.neverLoaded() == nil:
			s.Notef("keeping the old model: %v", err)
		}
	}
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}
