package station

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/edf"
)

// choicesPath is hidden, so that nothing takes it for data.
func (s *Station) choicesPath() string { return filepath.Join(s.folder, ".station.json") }

// A choice is a setting that a client changed. It outlasts a restart for as
// long as the station is started with the value that it replaced.
type choice struct {
	Given  string `json:"given"`
	Chosen string `json:"chosen"`
}

// The keys of the choices. Each belongs to one sensor, and a model to one wearer too.
func wearerKey(sensor device.Info) string { return "wearer of " + describeSensor(sensor) }

func (s *Station) modelKey() string {
	return fmt.Sprintf("model for %q on %s", s.wearer, describeSensor(s.Info()))
}

func describeSensor(info device.Info) string {
	return fmt.Sprintf("%s, %d channels %v at %g Hz", info.Name, len(info.Channels), info.Names(), info.Rate)
}

func (s *Station) readChoices() (map[string]choice, error) {
	choices := map[string]choice{}
	text, err := os.ReadFile(s.choicesPath())
	if err == nil {
		err = json.Unmarshal(text, &choices)
	}
	if err != nil || choices == nil {
		choices = map[string]choice{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return choices, err
}

// choose notes a choice, which upkeep stores later if the disk does not take it now.
func (s *Station) choose(key string, c choice) {
	s.choices[key], s.unstored[key] = c, true
	if err := s.storeChoices(); err != nil {
		s.Notef("a restart would not yet resume from this: %v", err)
	}
}

// storeChoices leaves alone those of another sensor's station in the same folder.
func (s *Station) storeChoices() error {
	if len(s.unstored) == 0 {
		return nil
	}
	choices, _ := s.readChoices() // a damaged file is replaced
	for key := range s.unstored {
		choices[key] = s.choices[key]
	}
	if err := s.makeFolder(); err != nil {
		return err
	}
	err := atomicfile.Write(s.choicesPath(), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(choices)
	})
	if err == nil {
		clear(s.unstored)
	}
	return err
}

func (s *Station) chosenWearer(sensor device.Info) string {
	if c, ok := s.choices[wearerKey(sensor)]; ok && c.Given == s.givenWearer {
		return c.Chosen
	}
	return s.givenWearer
}

// resume takes up the wearer's model, and says what differs from what the session was given.
func (s *Station) resume() {
	key := wearerKey(s.Info())
	if c, ok := s.choices[key]; ok && c.Given != s.givenWearer {
		// The device has changed hands, so the old code must not come back with the old setting.
		s.choose(key, choice{s.givenWearer, s.givenWearer})
	} else if s.wearer != s.givenWearer {
		s.Notef("the wearer's code is %q, as last set on the dashboard", s.wearer)
	}
	if id := s.chosenModel(); id != "" && id != s.givenID() {
		if found, err := s.takeUp(id); err != nil {
			s.Notef("cannot resume the model last in use: %v", err)
		} else {
			s.Notef("resuming the model last in use, %s", found.path)
		}
	}
}

// chosenModel is the ID of the model that stands in for the given one, or "".
func (s *Station) chosenModel() string {
	if c := s.choices[s.modelKey()]; c.Chosen != "" && c.Given == s.givenID() {
		return c.Chosen
	}
	return ""
}

// givenID is that of the model now in the file that the session was given, or "".
func (s *Station) givenID() string {
	models := s.listModels()
	if at := slices.IndexFunc(models, func(m Model) bool { return m.path == s.givenModel }); at >= 0 {
		return models[at].ID
	}
	return ""
}

// SetWearer sets the code that new recordings carry, and changes to that
// wearer's model. A first code takes over the model that was chosen without one.
func (s *Station) SetWearer(code string) error {
	if code = strings.TrimSpace(code); edf.WearerOf(code) != code || strings.ContainsFunc(code, unicode.IsControl) {
		return fmt.Errorf("a recording's header cannot hold the code %.70q: give one short word, other than X", code)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.wearer
	switch {
	case code == before:
		return nil
	case s.Calibration().Stage != "":
		return errors.New("a calibration is of one wearer: cancel it first")
	}
	oldKey, oldModel := s.modelKey(), s.chosenModel()
	if err := s.SetPatient(code); err != nil {
		return err
	}
	s.wearer = code
	s.choose(wearerKey(s.Info()), choice{s.givenWearer, code})
	s.Notef("the wearer's code is now %q", code)
	switch newModel := s.chosenModel(); {
	case newModel == oldModel:
	case newModel == "" && before == "":
		s.choose(s.modelKey(), s.choices[oldKey])
		s.choose(oldKey, choice{})
	default:
		if _, err := s.takeUp(cmp.Or(newModel, s.givenID())); err != nil {
			return s.SetModel(nil, "") // another wearer's is worse than none
		}
	}
	return nil
}
