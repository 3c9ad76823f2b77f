// Package reference checks code against another program's answers, both as they
// are stored in testdata and, where that program is installed, as it gives them now.
package reference

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update-references", false, "store what the other programs answer now")

// Check passes check the answers in testdata/NAME.json, and then those that ask
// gets from the other program. With -update-references it stores those.
func Check[T any](t *testing.T, name string, check func(*testing.T, T), ask func(*testing.T) T) {
	path := filepath.Join("testdata", name+".json")
	t.Run(name+"/live", func(t *testing.T) {
		if testing.Short() {
			t.Skip("needs an outside program")
		}
		answers := ask(t)
		check(t, answers)
		if *update {
			text, err := json.Marshal(answers)
			if err == nil {
				err = os.WriteFile(path, append(text, '\n'), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	t.Run(name+"/stored", func(t *testing.T) {
		var answers T
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &answers)
		}
		if err != nil {
			t.Fatal(err)
		}
		check(t, answers)
	})
}
