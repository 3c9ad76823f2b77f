package dataset

import (
	"slices"
	"strings"
	"testing"
)

func TestSameChannel(t *testing.T) {
	groups := [][]string{
		{"O2", "O2..", "EEG O2-Ref", "o2", " O2 ", "EEG.O2", "EEG O2-LE", "O2 (µV)", "RAW_O2"},
		{"O2-A1", "EEG O2-A1", "o2 - a1"}, {"A1-O2"}, {"O1"}, {"T3", "T7"}, {"T5-O1", "P7-O1"},
		{"1", "ch1", "Channel 1", "EEG 001", "EXG Channel 1"}, {"12"}, {"1-2"}, {"EEG"}, {"Ref"}, {"+"}, {"-"},
	}
	for i, group := range groups {
		for j, other := range groups {
			for _, label := range other {
				if SameChannel(group[0], label) != (i == j) {
					t.Errorf("SameChannel(%q, %q) is %v", group[0], label, i != j)
				}
			}
		}
	}
}

func TestMatchChannels(t *testing.T) {
	have := []string{"T8-P8", "EEG T3", "T8-P8", "T7.", "fz", "Fz"}
	got, err := MatchChannels([]string{"t8-p8", "Fz", "t8-p8", "FZ"}, have)
	if want := []int{0, 5, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	if _, err := MatchChannels([]string{"T7"}, have); err == nil || !strings.Contains(err.Error(), `could be "EEG T3" or "T7."`) {
		t.Errorf("an ambiguous name gave %v", err)
	}
}

func TestAPairIsDerivedOnlyIfItIsMissing(t *testing.T) {
	have := []string{"EEG Fp1-Ref", "F7", "T3", "Fp1-F7"}
	got, err := Derive([]string{"FP1-F7", "EEG F7-T7", "F7", "Fp1-Ref"}, have)
	if want := []Derivation{{3, -1}, {1, 2}, {1, -1}, {0, -1}}; !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	if _, err := Derive([]string{"F7-O1"}, have); err == nil || !strings.Contains(err.Error(), `no channel "F7-O1"`) {
		t.Errorf("a missing electrode gave %v", err)
	}
}
