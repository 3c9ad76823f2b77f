package pipeline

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

// MatchChannels returns the index in have of each name in want. An exact match
// comes before one by SameChannel. A label that have repeats is matched in
// order. The error names what is missing or ambiguous.
func MatchChannels(want, have []string) ([]int, error) {
	picks := make([]int, len(want))
	taken := make([]bool, len(have))
	for i, name := range want {
		picks[i] = -1
		for j, label := range have {
			if !taken[j] && label == name {
				picks[i], taken[j] = j, true
				break
			}
		}
	}
	if !slices.Contains(picks, -1) {
		return picks, nil
	}
	free := make(map[string][]int)
	for j, label := range have {
		if !taken[j] {
			key := canonical(label)
			free[key] = append(free[key], j)
		}
	}
	var missing []string
	for i, name := range want {
		if picks[i] >= 0 {
			continue
		}
		key := canonical(name)
		switch found := free[key]; {
		case len(found) == 0:
			missing = append(missing, name)
		case len(found) > 1 && have[found[0]] != have[found[1]]:
			return nil, fmt.Errorf("channel %q could be %q or %q", name, have[found[0]], have[found[1]])
		default:
			picks[i], free[key] = found[0], found[1:]
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("no channel %s among %s", list(missing), list(have))
	}
	return picks, nil
}

// list quotes the first few names.
func list(names []string) string {
	const shown = 8
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = strconv.Quote(names[i])
	}
	text := strings.Join(quoted, ", ")
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}
