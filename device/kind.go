package device

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// NoUnit is the Unit of a channel whose file states none, as BIDS writes it.
const NoUnit = "n/a"

// kindWords are the words by which recorders label what is not EEG. A star stands
// for any letters, as in ECGII and ChinEMG.
var kindWords = []struct {
	kind  dataset.Kind
	words []string
}{
	{dataset.Trigger, strings.Fields(`status trig* trg dtrig sti stim* marker markers markervalue* mark mrk mk mkr event events ttl din`)},
	{dataset.EOG, strings.Fields(`*eog* loc roc luc rlc eye`)},
	{dataset.ECG, strings.Fields(`*ecg* *ekg*`)},
	{dataset.EMG, strings.Fields(`*emg* chin* leg legs lleg rleg lat rat tib* subment*`)},
	{dataset.Other, strings.Fields(`resp* breath* *flow nasal therm* thor* chest abd* effort belt snor* sound cpap pressure
		spo sao osat ox oxygen etco pleth* ppg pulse* hr pr heart* ibi temp temperature gsr eda position pos light photic dc bursts suppr
		acc accel* accx accy accz ax ay az gyr gyro* gx gy gz mag magnetometer aux misc
		counter sync markerindex markertype interpolated time timestamp bat batt* rssi cq eq hsi quality impedance pow`)},
}

// matches reports whether a word fits a pattern, which may have a star at either end.
func matches(pattern, word string) bool {
	stem, open := strings.CutSuffix(pattern, "*")
	if inner, anywhere := strings.CutPrefix(stem, "*"); anywhere {
		return strings.HasSuffix(word, inner) || open && strings.Contains(word, inner)
	}
	return word == stem || open && strings.HasPrefix(word, stem)
}

var (
	// A position of the 10-20 system or its extensions, alone or first of a pair. Ears
	// and mastoids alone are references.
	scalpSite = pattern{text: `^(?:\pL+[ _.:])?(?:(?:n|fp|af[fp]?|f|f[ft]?t|f[fc]?c|t|c|t[tp]?p|c[cp]?p|p|p[po]?o|o|oi|i|cb)(?:z|[1-9]|10)h?)(?:$|[^\pL\d]|[am][12]$)`}
	// Sleep laboratories call the eyes E1 and E2, and refer them to a mastoid.
	eyeLead = pattern{text: `^(?:eeg )?e[12][-:_ ]?(?:[am][12]|fpz)$`}
)

// KindOf says what a channel measures, as far as its label shows.
func KindOf(label string) dataset.Kind {
	label = strings.ToLower(strings.TrimSpace(label))
	// Clinical systems put EEG before every input, as in "EEG EKG1-REF".
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) })
	for _, entry := range kindWords {
		for _, word := range words {
			if slices.ContainsFunc(entry.words, func(known string) bool { return matches(known, word) }) {
				return entry.kind
			}
		}
	}
	switch {
	case eyeLead.MatchString(label):
		return dataset.EOG
	case strings.Contains(label, "eeg"), scalpSite.MatchString(label):
		return dataset.EEG
	}
	return ""
}
