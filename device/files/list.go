package files

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/internal/input"
)

// List returns the files in and under a folder, in order of name. It follows
// links, once each, and leaves out what is hidden or temporary.
func List(folder string) ([]string, error) {
	return list(folder, map[string]bool{})
}

func list(folder string, seen map[string]bool) ([]string, error) {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || seen[resolved] {
		return nil, err
	}
	seen[resolved] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "__MACOSX" {
			continue
		}
		path := filepath.Join(folder, name)
		stat, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w; remove the broken link, or name the files", err)
		case stat.IsDir():
			below, err := list(path, seen)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case stat.Mode().IsRegular():
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// IsCompanion reports whether a file that was found in a folder describes data
// rather than holding it: notes, logs, models, and labels kept beside samples.
func IsCompanion(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if slices.Contains([]string{".md", ".rst", ".json", ".jsonl", ".log", ".html", ".pdf", ".toml", ".yaml", ".yml", ".ini", ".xml",
		".py", ".m", ".r", ".sh", ".go", ".ipynb", ".safetensors", ".onnx", ".model", ".range", ".zip", ".docx", ".png", ".jpg", ".svg",
		".csv_bi", ".tse_bi", ".tse", ".lbl", ".lbl_bi"}, filepath.Ext(name)) {
		return true
	}
	for _, prefix := range []string{"readme", "license", "licence", "sha256sums", "md5sums"} {
		if strings.HasPrefix(stem, prefix) {
			return true
		}
	}
	// Only whole endings count, so that eeg_8_channels.csv is still data.
	for _, suffix := range []string{"_changes", "_events.tsv", "_channels.tsv", "_electrodes.tsv", "_scans.tsv", "_sessions.tsv",
		"_participants.tsv", ".events.tsv", "_intervalmarker.csv", "-hypnogram.edf", GroupsSuffix, summarySuffix} {
		if strings.HasSuffix("_"+name, suffix) {
			return true
		}
	}
	// The TUH corpus labels each recording in NAME.csv, and again in NAME.csv_bi.
	if filepath.Ext(name) == ".csv" && existing("", path+"_bi") != "" {
		return true
	}
	if recording, found := strings.CutSuffix(path, "_events.csv"); found {
		return existing("", recording+".csv", recording+".txt", recording+".edf", recording+".bdf", recording+".xlsx") != ""
	}
	return isLabelFile(path)
}

// Runs sorts paths into recordings. Each has one path, or the rotated files of
// one run. Of the copies of such a file only the largest is kept, since one may
// have been taken while it grew. A file that cannot be read stands alone, for
// Load to say why.
func Runs(paths []string) [][]string {
	var recordings [][]string
	places, firsts := map[string]int{}, map[string]int64{}
	for _, path := range paths {
		run, first := partOf(path)
		firsts[path] = first
		place, known := places[run]
		if !known || run == "" {
			places[run], recordings = len(recordings), append(recordings, []string{path})
			continue
		}
		parts := recordings[place]
		if i := slices.IndexFunc(parts, func(part string) bool { return firsts[part] == first }); i < 0 {
			recordings[place] = append(parts, path)
		} else if fileSize(path) > fileSize(parts[i]) {
			parts[i] = path
		}
	}
	for _, parts := range recordings {
		slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(firsts[a], firsts[b]) })
	}
	return recordings
}

// partOf returns a file's run and the index of its first frame, or "" if its header is damaged.
func partOf(path string) (run string, first int64) {
	head, _ := input.Head(path, headBytes)
	if run, first = edf.PartOf(head); run != "" && !strings.HasSuffix(path, ".gz") {
		if _, err := edf.ReadHeader(path); err != nil {
			return "", 0
		}
	}
	return run, first
}

func fileSize(path string) int64 {
	stat, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return stat.Size()
}
