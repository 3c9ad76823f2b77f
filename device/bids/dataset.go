package bids

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/atomicfile"
	"github.com/spindle-eeg/spindle/device/files"
)

const (
	description = "dataset_description.json"
	task        = "recording"
	missing     = "n/a"
	// folderPermissions are the recorder's: brain data is for the owner and their group.
	folderPermissions = 0o750
)

const readme = `EEG recordings, converted by Spindle.

Each run is one BDF+ file. Where samples were lost, filler stands in for them, under an event whose trial_type begins
with BAD_ACQ_SKIP. Any other event with no duration is a marker, which labels the signal until the next. Annotations in
the BDF file that begin with "spindle:" are the recorder's own notes, such as which electrodes were off.
`

// A dataSet is what is known of the one on disk.
type dataSet struct {
	root string
	// runs holds those that Spindle added, by their origin's ID.
	runs map[string]storedRun
	// codes holds the wearer's code of each subject that Spindle added, by label in lower case.
	codes map[string]string
}

type storedRun struct {
	// stem is its path less "_eeg.bdf".
	stem string
	origin
}

// openDataSet writes nothing.
func openDataSet(root string) (*dataSet, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '.' || e.Name() == "sourcedata" })
	d := &dataSet{root: root, runs: map[string]storedRun{}, codes: map[string]string{}}
	if len(entries) > 0 && !exists(filepath.Join(root, description)) {
		return nil, fmt.Errorf("%s is neither empty nor a BIDS data set, which has a %s", root, description)
	}
	for _, name := range slices.Concat(glob(root, "sub-*/eeg/*_eeg.bdf"), glob(root, "sub-*/ses-*/eeg/*_eeg.bdf")) {
		path := filepath.Join(root, name)
		if source, wearer, ours := readOrigin(path); ours {
			subject, _, _ := strings.Cut(strings.TrimPrefix(name, "sub-"), "/")
			d.runs[source.id] = storedRun{strings.TrimSuffix(path, "_eeg.bdf"), source}
			d.codes[strings.ToLower(subject)] = wearer
		}
	}
	return d, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// glob matches below a folder, whose own name may have any characters.
func glob(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
	return names
}

// holds reports whether a path lies among the data set's subjects.
func (d *dataSet) holds(path string) bool {
	root, _ := filepath.Abs(d.root) // without a working folder, nothing relative opens either
	path, _ = filepath.Abs(path)
	return strings.HasPrefix(path, filepath.Join(root, "sub-"))
}

var notInLabel = regexp.MustCompile(`^sub-|[^[:alnum:]]`)

// subject gives a code's label, which BIDS limits to letters and digits. Two codes
// that would share one, even on a disk that ignores case, are kept apart by a hash.
func (d *dataSet) subject(code string) string {
	label := notInLabel.ReplaceAllString(cmp.Or(code, files.UnknownSubject), "")
	if other, taken := d.codes[strings.ToLower(label)]; label == "" || taken && other != code {
		label += fmt.Sprintf("%.3x", sha256.Sum256([]byte(code)))
	}
	d.codes[strings.ToLower(label)] = code
	return "sub-" + label
}

// newStem numbers a run after the subject's last. It is in a session, named for
// its day, only if the data set has sessions.
func (d *dataSet) newStem(code string, start time.Time) string {
	entities := []string{d.subject(code)}
	if glob(d.root, "sub-*/ses-*") != nil && !exists(filepath.Join(d.root, entities[0], "eeg")) {
		entities = append(entities, "ses-"+start.Format("20060102"))
	}
	folder, prefix := filepath.Join(d.root, filepath.Join(entities...), "eeg"), strings.Join(entities, "_")+"_task-"+task+"_run-"
	last := 0
	// A sidecar without its recording was left by an interruption, and is written over.
	for _, name := range glob(folder, prefix+"*_eeg.[^j]*") {
		var number int
		if _, err := fmt.Sscanf(name[len(prefix):], "%d", &number); err == nil {
			last = max(last, number)
		}
	}
	return filepath.Join(folder, fmt.Sprintf("%s%03d", prefix, last+1))
}

// prepare makes the folder of a run, and the files that describe a new data set.
func (d *dataSet) prepare(stem string) error {
	if err := os.MkdirAll(d.root, folderPermissions); err != nil {
		return err
	}
	if !exists(filepath.Join(d.root, description)) {
		whole, _ := filepath.Abs(d.root) // as in holds
		if err := errors.Join(
			writeJSON(filepath.Join(d.root, description), map[string]any{
				"Name": filepath.Base(whole), "BIDSVersion": "1.9.0", "DatasetType": "raw", "GeneratedBy": []map[string]string{{"Name": "Spindle"}},
			}),
			writeText(filepath.Join(d.root, "README"), readme),
		); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Dir(stem), folderPermissions)
}

// list enters a run in the tables of participants and of scans. Each must name
// all that there are, so what others left out is entered too.
func (d *dataSet) list(stem string, start time.Time) error {
	var participants, scans [][]string
	for _, name := range glob(d.root, "sub-*") {
		if stat, err := os.Stat(filepath.Join(d.root, name)); err == nil && stat.IsDir() {
			participants = append(participants, []string{name})
		}
	}
	folder := filepath.Dir(filepath.Dir(stem))
	for _, name := range glob(folder, "eeg/*_eeg.*") {
		if name == "eeg/"+filepath.Base(stem)+"_eeg.bdf" && !start.IsZero() {
			scans = append(scans, []string{name, start.UTC().Format("2006-01-02T15:04:05.000000Z")})
		} else if slices.Contains([]string{".bdf", ".edf", ".vhdr", ".set"}, path.Ext(name)) {
			scans = append(scans, []string{name, missing})
		}
	}
	owner, _ := filepath.Rel(d.root, folder) // it lies within
	owner = strings.ReplaceAll(filepath.ToSlash(owner), "/", "_")
	return errors.Join(
		addRows(filepath.Join(d.root, "participants.tsv"), []string{"participant_id"}, participants),
		addRows(filepath.Join(folder, owner+"_scans.tsv"), []string{"filename", "acq_time"}, scans))
}

// addRows appends to a table the rows whose first cell it lacks. Its own rows,
// columns and line ends stay as they are.
func addRows(path string, columns []string, rows [][]string) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	newline := "\n"
	if bytes.Contains(old, []byte("\r\n")) {
		newline = "\r\n"
	}
	text := cmp.Or(strings.TrimRight(string(old), "\r\n"), strings.Join(columns, "\t"))
	lines := strings.Split(strings.TrimPrefix(text, "\ufeff"), newline)
	head := strings.Split(lines[0], "\t")
	key := slices.Index(head, columns[0])
	if key < 0 {
		return fmt.Errorf("%s has no column called %s", path, columns[0])
	}
	has := map[string]bool{}
	for _, line := range lines[1:] {
		if cells := strings.Split(line, "\t"); key < len(cells) {
			has[strings.Trim(cells[key], `" `)] = true
		}
	}
	if rows = slices.DeleteFunc(rows, func(row []string) bool { return has[row[0]] }); len(rows) == 0 {
		return nil
	}
	for _, row := range rows {
		cells := slices.Repeat([]string{missing}, len(head))
		for i, column := range columns {
			if c := slices.Index(head, column); c >= 0 {
				cells[c] = row[i]
			}
		}
		text += newline + strings.Join(cells, "\t")
	}
	return writeText(path, text+newline)
}

func writeText(path, text string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeText(path, string(text)+"\n")
}
