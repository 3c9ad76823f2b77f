package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// SameChannel reports whether two labels name one channel. It ignores case,
// padding, punctuation, a leading "EEG", a trailing unit or "Ref", and the
// 10-20 system's renaming of T3 to T6: "O2..", "EEG O2-Ref" and "o2" are the
// same. A bipolar pair such as "O2-A1" is not the same as either electrode.
func SameChannel(a, b string) bool { return canonical(a) == canonical(b) }

func canonical(label string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for len(words) > 1 && isDecoration(words[0], "eeg", "exg", "raw", "channel", "chan", "ch") {
		words = words[1:]
	}
	for len(words) > 1 && isDecoration(words[len(words)-1], "ref", "le", "uv", "µv", "μv", "mv") {
		words = words[:len(words)-1]
	}
	for i, word := range words {
		words[i] = canonicalWord(word)
		// Separators are dropped, unless that would make "1-2" into "12".
		if i > 0 && endsInDigit(words[i-1]) && endsInDigit(words[i][:1]) {
			words[i-1] += "-"
		}
	}
	if len(words) == 0 {
		return label
	}
	return strings.Join(words, "")
}

func endsInDigit(word string) bool { return unicode.IsDigit(rune(word[len(word)-1])) }

func isDecoration(word string, decorations ...string) bool { return slices.Contains(decorations, word) }

func canonicalWord(word string) string {
	switch word {
	case "t3":
		return "t7"
	case "t4":
		return "t8"
	case "t5":
		return "p7"
	case "t6":
		return "p8"
	}
	// "ch1", "Channel 1" and "EEG 001" all number a channel.
	prefix := strings.TrimRight(word, "0123456789")
	if n, err := strconv.Atoi(word[len(prefix):]); err == nil && isDecoration(prefix, "", "ch", "chan", "channel", "eeg", "exg") {
		return strconv.Itoa(n)
	}
	return word
}

// Pair splits the name of a bipolar channel, such as "Fp1-F7", into its electrodes.
func Pair(name string) (plus, minus string, ok bool) {
	plus, minus, ok = strings.Cut(name, "-")
	ok = ok && plus != "" && minus != "" && !SameChannel(name, plus)
	return strings.TrimSpace(plus), strings.TrimSpace(minus), ok
}

// Numbered reports whether labels only count their channels, from 0 or 1.
func Numbered(labels []string) bool {
	first, err := strconv.Atoi(canonical(labels[0]))
	if err != nil || first > 1 {
		return false
	}
	for c, label := range labels {
		if canonical(label) != strconv.Itoa(first+c) {
			return false
		}
	}
	return true
}

// MatchChannels returns the index in have of each name in want, by SameChannel.
// The error names what is missing or ambiguous.
func MatchChannels(want, have []string) ([]int, error) {
	picks, err := match(want, have, canonical)
	if missing := unmatched(want, picks); err == nil && missing != nil {
		err = fmt.Errorf("no channel %s among %s", list(missing), list(have))
	}
	if err != nil {
		return nil, err
	}
	return picks, nil
}

// A Derivation says where an input has a channel: at Plus, less the channel at
// Minus unless that is -1.
type Derivation struct{ Plus, Minus int }

// Derive is MatchChannels, except that a bipolar pair which have lacks is taken
// from its two electrodes.
func Derive(want, have []string) ([]Derivation, error) {
	picks, err := match(want, have, canonical)
	if err != nil {
		return nil, err
	}
	derivations := make([]Derivation, len(want))
	for c, pick := range picks {
		derivations[c] = Derivation{pick, -1}
		if plus, minus, ok := Pair(want[c]); ok && pick < 0 {
			if ends, err := MatchChannels([]string{plus, minus}, have); err == nil {
				derivations[c], picks[c] = Derivation{ends[0], ends[1]}, ends[0]
			}
		}
	}
	if missing := unmatched(want, picks); missing != nil {
		return nil, fmt.Errorf("no channel %s among %s", list(missing), list(have))
	}
	return derivations, nil
}

// match returns the index in have of each name in want, or -1. An exact match
// comes before one by key. A name that have repeats is matched in order.
func match(want, have []string, keys ...func(string) string) ([]int, error) {
	picks, taken := slices.Repeat([]int{-1}, len(want)), make([]bool, len(have))
	for _, key := range append([]func(string) string{strings.Clone}, keys...) {
		if !slices.Contains(picks, -1) {
			break
		}
		free := map[string][]int{}
		for j, name := range have {
			if !taken[j] {
				free[key(name)] = append(free[key(name)], j)
			}
		}
		for i, name := range want {
			found := free[key(name)]
			if picks[i] >= 0 || len(found) == 0 {
				continue
			}
			if first, last := have[found[0]], have[found[len(found)-1]]; first != last {
				return nil, fmt.Errorf("%q could be %q or %q", name, first, last)
			}
			picks[i], taken[found[0]], free[key(name)] = found[0], true, found[1:]
		}
	}
	return picks, nil
}

func unmatched(want []string, picks []int) (missing []string) {
	for i, pick := range picks {
		if pick < 0 {
			missing = append(missing, want[i])
		}
	}
	return missing
}

// Abridge joins names for a message, and only counts those after the first few.
func Abridge(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return Abridge(quoted, 8)
}
