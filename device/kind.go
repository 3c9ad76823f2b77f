package device

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// NoUnit is the Unit of a channel whose file states none, as BIDS writes it.
const NoUnit = "n/a"

// kindWords are the words by which recorders label what is not EEG.
var kindWords = []struct {
	kind  dataset.Kind
	words []string
}{
	{dataset.Trigger, []string{"status", "trigger", "triggers", "trig", "trg", "dtrig", "sti", "stim", "marker", "markers", "mark", "mrk", "event", "events", "markervalue", "markervalueint"}},
	{dataset.EOG, []string{"eog", "heog", "veog", "leog", "reog", "eogl", "eogr", "eogh", "eogv", "loc", "roc", "luc", "rlc", "eye"}},
	{dataset.ECG, []string{"ecg", "ekg", "ecgl", "ecgr", "ekgl", "ekgr"}},
	{dataset.EMG, []string{"emg", "chin", "leg", "lleg", "rleg", "lat", "rat", "tib", "tibial", "submental"}},
	{dataset.Other, []string{
		"resp", "flow", "airflow", "cflow", "nasal", "therm", "thermistor", "thor", "thorax", "chest", "abd", "abdo", "abdomen", "effort", "belt",
		"snore", "sound", "cpap", "pressure", "spo", "sao", "osat", "ox", "etco", "pleth", "ppg", "pulse", "hr", "pr", "heart", "ibi",
		"temp", "temperature", "gsr", "eda", "position", "pos", "light", "photic", "dc", "bursts", "suppr",
		"acc", "accel", "accelerometer", "accx", "accy", "accz", "gyro", "gyrox", "gyroy", "gyroz", "mag", "aux", "misc",
		"counter", "sync", "markerindex", "markertype", "interpolated", "time", "timestamp", "battery", "cq", "eq", "quality", "impedance",
	}},
}

var (
	letters = regexp.MustCompile(`\pL+`)
	// A position of the 10-20 system or its extensions, alone or first of a pair. Ears
	// and mastoids alone are references.
	scalpSite = regexp.MustCompile(`^(?:\pL+[ _.:])?(?:(?:fp|af|aff|f|ft|fc|ffc|fcc|t|c|tp|cp|ccp|cpp|p|po|ppo|poo|o|i)(?:z|[1-9]|10)h?)(?:$|[^\pL\d]|[am][12]$)`)
	// Sleep laboratories call the eyes E1 and E2, and refer them to a mastoid.
	eyeLead = regexp.MustCompile(`^(?:eeg )?e[12][-:_ ]?(?:[am][12]|fpz)$`)
)

// KindOf says what a channel measures, as far as its label shows.
func KindOf(label string) dataset.Kind {
	label = strings.ToLower(strings.TrimSpace(label))
	words := letters.FindAllString(label, -1)
	// Clinical systems put EEG before every input, as in "EEG EKG1-REF".
	for _, entry := range kindWords {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(entry.words, word) }) {
			return entry.kind
		}
	}
	switch {
	case eyeLead.MatchString(label):
		return dataset.EOG
	case slices.Contains(words, "eeg"), scalpSite.MatchString(label):
		return dataset.EEG
	}
	return ""
}
