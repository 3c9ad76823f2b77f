package station

import (
	"cmp"
	"crypto/sha256"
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

// A choice is a setting that a client changed. It outlasts a restart for as
// long as the station is started with the value that it replaced.
type choice struct {
	Given  string `json:"given"`
	Chosen string `json:"chosen"`
}

// or returns what stands in for the given value.
func (c choice) or(given string) string {
	if c.Given == given {
		return c.Chosen
	}
	return given
}

// choices are those made for one sensor.
type choices struct {
	Wearer choice `json:"wearer"`
	// Models holds IDs, by the wearer's code.
	Models map[string]choice `json:"models"`

	path string
	// unstored is set while the disk has yet to take a change.
	unstored bool
}

// read finds the sensor's own file, which is hidden so that nothing takes it for data.
func (c *choices) read(folder string, sensor device.Info) error {
	identity := sha256.Sum256(fmt.Append(nil, sensor.Name, sensor.Names(), sensor.Rate))
	c.path = filepath.Join(folder, fmt.Sprintf(".station-%.4x.json", identity))
	text, err := os.ReadFile(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, json.Unmarshal(text, c))
}

func (c *choices) setModel(wearer string, model choice) {
	if c.Models == nil {
		c.Models = map[string]choice{}
	}
	c.Models[wearer] = model
}

// storeChoices notes only the first failure, since it is retried until it succeeds.
func (s *Station) storeChoices() {
	err := cmp.Or(s.makeFolder(), atomicfile.Write(s.choices.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(s.choices) }))
	if err != nil && !s.choices.unstored {
		s.Notef("a restart would not yet resume from this: %v", err)
	}
	s.choices.unstored = err != nil
}

// resume takes up the wearer's model, and says what differs from what the session was given.
func (s *Station) resume() {
	if s.wearer != s.givenWearer {
		s.Notef("the wearer's code is %q, as last set on the dashboard", s.wearer)
	} else if c := s.choices.Wearer; c.Chosen != c.Given {
		// The device has changed hands, so the old code must not come back with the old setting.
		s.choices.Wearer = choice{}
		s.storeChoices()
	}
	if id := s.wearersModel(); id != s.givenID() {
		if found, err := s.takeUp(id); err != nil {
			s.Notef("cannot resume the model last in use: %v", err)
		} else {
			s.Notef("resuming the model last in use, %s", found.path)
		}
	}
}

// wearersModel is the ID of the model that was chosen for the wearer, or else of the given one.
func (s *Station) wearersModel() string { return s.choices.Models[s.wearer].or(s.givenID()) }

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
	if err := s.SetPatient(code); err != nil {
		return err
	}
	oldModel := s.wearersModel()
	s.wearer, s.choices.Wearer = code, choice{s.givenWearer, code}
	s.Notef("the wearer's code is now %q", code)
	if before == "" && s.choices.Models[code] == (choice{}) {
		s.choices.setModel(code, s.choices.Models[before])
		delete(s.choices.Models, before)
	}
	s.storeChoices()
	if id := s.wearersModel(); id != oldModel {
		if _, err := s.takeUp(id); err != nil {
			return s.SetModel(nil, "") // another wearer's is worse than none
		}
	}
	return nil
}
