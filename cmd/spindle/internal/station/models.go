package station

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/model"
)

const (
	modelSuffix = ".safetensors"
	// maxUnsaved bounds the models that wait in memory for room on the disk.
	maxUnsaved = 4
)

// A Model describes one of the models that the station can choose from.
type Model struct {
	// ID is empty if the file cannot be read.
	ID         string            `json:"id,omitempty"`
	Name       string            `json:"name"`
	Made       time.Time         `json:"made"`
	Classes    []string          `json:"classes,omitempty"`
	Target     string            `json:"target,omitempty"`
	Validation *model.Validation `json:"validation,omitempty"`
	AtChance   bool              `json:"at_chance,omitempty"`
	InUse      bool              `json:"in_use"`
	// Problem says why the model cannot be used here, and Unsaved why it is only in memory.
	Problem string `json:"problem,omitempty"`
	Unsaved string `json:"unsaved,omitempty"`

	path string
	// held is the model itself, while it is unsaved.
	held *model.Model
}

// AtChance reports whether validation left open that a model only guesses.
func AtChance(m *model.Model) bool {
	switch v := m.Validation; {
	case v == nil:
		return false
	case v.Errors != nil:
		return v.MAE >= v.ConstantMAE
	default:
		// A good detector of a rare class is right less often than one that never fires, so the
		// classes count alike. The file has no interval for that, and the accuracy's stands in.
		return v.BalancedAccuracy-(v.Accuracy-v.Interval[0]) <= 1/float64(len(m.Classes))
	}
}

func (s *Station) describeModel(m *model.Model, path string, made time.Time) Model {
	return Model{
		ID: m.ID(), Name: filepath.Base(path), Made: made, Classes: m.Classes, Target: m.Target,
		Validation: m.Validation, AtChance: AtChance(m), Problem: describe(s.checkFit(m)), path: path,
	}
}

func (s *Station) describeModelFile(path string, file fs.FileInfo) Model {
	m, err := model.Load(path)
	if err != nil {
		return Model{Name: file.Name(), Made: file.ModTime(), Problem: err.Error()}
	}
	return s.describeModel(m, path, file.ModTime())
}

func (s *Station) checkFit(m *model.Model) error {
	if _, err := m.NewStream(s.Info().Layout(), model.Smoothing{}); err != nil {
		return fmt.Errorf("the model does not fit %s: %w", s.Info().Name, err)
	}
	return nil
}

func (m Model) load() (*model.Model, error) {
	if m.held != nil {
		return m.held, nil
	}
	return model.Load(m.path)
}

// Models lists the folder's models, those that are only in memory and the one
// that the session was given, the newest first. A copy of another is left out.
func (s *Station) Models() []Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listModels()
}

func (s *Station) listModels() []Model {
	// A folder that cannot be read must not hide the others. Recordings tells of it.
	stored, _ := s.models.list(s.folder, s.givenModel)
	present, seen := s.Session.Brief().Model, map[string]bool{}
	models := []Model{}
	for _, m := range append(stored, s.unsaved...) {
		if m.ID == "" || !seen[m.ID] {
			m.InUse = present != nil && m.ID != "" && m.ID == present.ID
			models, seen[m.ID] = append(models, m), true
		}
	}
	slices.SortStableFunc(models, func(a, b Model) int { return b.Made.Compare(a.Made) })
	return models
}

func (s *Station) findModel(id string) (Model, error) {
	models := s.listModels()
	if at := slices.IndexFunc(models, func(m Model) bool { return m.ID == id }); at >= 0 && id != "" {
		return models[at], nil
	}
	return Model{}, fmt.Errorf("the model %q %w", id, ErrNotStored)
}

// LoadModel returns one of the [Station.Models], and its name.
func (s *Station) LoadModel(id string) (*model.Model, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.findModel(id)
	if err != nil {
		return nil, "", err
	}
	m, err := found.load()
	return m, found.Name, err
}

// UseModel has one of the [Station.Models] take over, now and after a restart.
func (s *Station) UseModel(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.takeUp(id); err != nil {
		return err
	}
	s.choices.setModel(s.wearer, choice{s.givenID(), id})
	s.storeChoices()
	return nil
}

func (s *Station) takeUp(id string) (Model, error) {
	found, err := s.findModel(id)
	if err != nil {
		return found, err
	}
	m, err := found.load()
	if err != nil {
		return found, err
	}
	return found, s.SetModel(m, found.path)
}

// AddModel stores a model file that suits the sensor, under a name like the one
// given. It replaces no file, and does not take the model up.
func (s *Station) AddModel(name string, file io.Reader) (Model, error) {
	m, err := model.Read(file)
	if err == nil {
		err = s.checkFit(m)
	}
	if err != nil {
		return Model{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, err := s.findModel(m.ID()); err == nil {
		return known, nil
	}
	added := s.describeModel(m, s.freePath(strings.TrimSuffix(filepath.Base(name), modelSuffix)), time.Now())
	return added, s.save(m, added.path)
}

// keep stores a new model, or failing that holds it until the disk takes it.
func (s *Station) keep(m *model.Model) Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	kept := s.describeModel(m, s.freePath(now.Format("20060102-150405-")+s.wearer), now)
	if err := s.save(m, kept.path); err != nil {
		kept.held, kept.Unsaved = m, err.Error()
		s.unsaved = append(s.unsaved[max(0, len(s.unsaved)+1-maxUnsaved):], kept)
	}
	return kept
}

// saveHeld tries the disk again.
func (s *Station) saveHeld() {
	s.unsaved = slices.DeleteFunc(s.unsaved, func(m Model) bool {
		if s.save(m.held, m.path) != nil {
			return false
		}
		s.Notef("saved the model %s", m.path)
		return true
	})
}

func (s *Station) save(m *model.Model, path string) error {
	if err := s.makeFolder(); err != nil {
		return err
	}
	return m.Save(path)
}

func (s *Station) makeFolder() error { return os.MkdirAll(s.folder, 0o750) }

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// freePath makes of any text a model's path in the folder that is not taken.
func (s *Station) freePath(text string) string {
	stem := cmp.Or(strings.Trim(fmt.Sprintf("%.50s", unsafeInName.ReplaceAllString(text, "-")), "-."), "model")
	for name, n := stem, 2; ; name, n = fmt.Sprint(stem, "-", n), n+1 {
		path := filepath.Join(s.folder, name+modelSuffix)
		_, err := os.Lstat(path)
		if err != nil && !slices.ContainsFunc(s.unsaved, func(m Model) bool { return m.path == path }) {
			return path
		}
	}
}
