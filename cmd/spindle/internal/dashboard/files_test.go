package dashboard

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

func TestStoredFilesNeedTheTokenOnLoopbackToo(t *testing.T) {
	s := serve(t, Flags{}, livetest.Model(t))
	must(t, s.StartRecording())
	s.Play(4 * time.Second)
	must(t, s.StopRecording())
	status := s.Brief()
	name := filepath.Base(status.Recording.File)
	for _, s.bearer = range []string{"", "a guess that is long enough"} {
		s.expect(t, "GET", "status", "", 200)
		for _, path := range []string{"recordings", "recordings/" + name, "recordings/" + name + "/report", "recordings/none.bdf", "models", "models/" + status.Model.ID} {
			s.expect(t, "GET", path, "", 401)
		}
		s.expect(t, "POST", "models", "", 401)
		s.expect(t, "POST", "models/use", "", 401)
	}
	livetest.Eventually(t, "a note of the token", func() bool { return len(s.Notes()) > 0 && strings.HasSuffix(<-s.Notes(), "token: "+s.token) })

	s.bearer = s.token
	var listed []station.Recording
	must(t, json.Unmarshal([]byte(s.expect(t, "GET", "recordings", "", 200, `"name":`, `"start":`, `"seconds":5,`, `"bytes":`)), &listed))
	if got := s.expect(t, "GET", "recordings/"+listed[0].Name, "", 200); got != testenv.ReadText(t, status.Recording.File) || int64(len(got)) != listed[0].Bytes {
		t.Errorf("%d bytes came for %+v", len(got), listed)
	}
	s.expect(t, "GET", "recordings/"+strings.TrimSuffix(name, ".bdf")+".jsonl", "", 200, `"label":"open"`)
	s.expect(t, "GET", "recordings/"+name+"/report", "", 200, "Report on "+name)
	for _, path := range []string{"recordings/..%2F" + filepath.Base(s.Folder) + "%2F" + name, "recordings/none.bdf/report", "models/none"} {
		s.expect(t, "GET", path, "", 404, "is not stored here")
	}
}

func TestUploadsAreBoundedAndChecked(t *testing.T) {
	s := serve(t, Flags{Token: token}, nil)
	good := testenv.ReadText(t, livetest.Model(t).Path)
	other := livetest.Model(t)
	spec := *other.Model.Pipeline
	spec.Names = append([]string{"Cz"}, spec.Names[1:]...)
	other.Model.Pipeline = &spec
	must(t, other.Model.Save(other.Path))

	s.expect(t, "POST", "models", "time,O1\n0,1\n", 422, "not a Spindle model")
	s.expect(t, "POST", "models", good[:len(good)-1]+string(good[len(good)-1]^1), 422)
	s.expect(t, "POST", "models", testenv.ReadText(t, other.Path), 422, "does not fit sim", "Cz")
	s.expect(t, "POST", "models", good+strings.Repeat(" ", maxModelBytes), 413, "at most 32 MB")
	if got := s.expect(t, "GET", "models", "", 200); got != "[]\n" {
		t.Errorf("the refused ones left %s", got)
	}

	var added station.Model
	must(t, json.Unmarshal([]byte(s.expect(t, "POST", "models?name=eyes.safetensors", good, 200)), &added))
	if s.Play(time.Second); s.Brief().Model != nil || s.expect(t, "GET", "models/"+added.ID, "", 200) != good {
		t.Error("it was taken up unasked, or came back changed")
	}
	s.expect(t, "POST", "models/use", `{"id":"`+added.ID+`"}`, 204)
	s.Play(time.Second)
	livetest.Eventually(t, "the model", func() bool { return s.Brief().Model != nil })
	s.expect(t, "GET", "models", "", 200, `"name":"eyes.safetensors"`, `"in_use":true`)
}
