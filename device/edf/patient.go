package edf

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// longestCode is the room for a wearer's code in the patient field, in bytes.
const longestCode = 64

var (
	// Plain EDF has no subfields, and people write such as "Subject 07".
	numberedPerson = regexp.MustCompile(`^\pL+ \d{1,4}$`)
	escapedLetters = regexp.MustCompile(`(%[89A-F][0-9A-F])+`)
)

// Wearer is the code of the person recorded, or "" if the header withholds it.
// Other free text of several words is no code, and may well be a name.
func (h *Header) Wearer() string {
	parts := strings.Fields(h.Patient)
	switch {
	case numberedPerson.MatchString(h.Patient):
		return strings.Join(parts, "_")
	case len(parts) != 1 && !hasSubfields(parts), strings.EqualFold(parts[0], "X"):
		return ""
	}
	return escapedLetters.ReplaceAllStringFunc(parts[0], func(escaped string) string {
		if letters, err := url.PathUnescape(escaped); err == nil && utf8.ValidString(letters) {
			return letters
		}
		return escaped
	})
}

// WearerOf returns the Wearer of a file that is written with the given Header.Patient.
func WearerOf(patient string) string { return (&Header{Patient: patientField(patient)}).Wearer() }

// patientField keeps a field that has the four subfields of EDF+, and makes any
// other text the patient's code.
func patientField(patient string) string {
	parts := strings.Fields(patient)
	if !hasSubfields(parts) {
		parts = []string{cmp.Or(strings.Join(parts, "_"), "X"), "X", "X", "X"}
	}
	parts[0], parts[2] = escapeCode(parts[0]), strings.ToUpper(parts[2])
	return strings.Join(parts, " ")
}

// escapeCode keeps two people's codes apart in a field of ASCII: other letters are
// escaped as in a URL, and a code that is too long ends in a checksum of the whole.
func escapeCode(code string) string {
	sum := fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(code)))
	var whole, start string
	for _, r := range code {
		if r < utf8.RuneSelf {
			whole += string(r)
		} else {
			whole += url.PathEscape(string(r))
		}
		if len(whole) > longestCode {
			return start + sum
		} else if len(whole)+len(sum) <= longestCode {
			start = whole
		}
	}
	return whole
}

// hasSubfields reports whether the words of a patient field are EDF+'s code, sex, birth date and name.
func hasSubfields(parts []string) bool {
	if len(parts) < 4 || len(parts[1]) != 1 || !strings.Contains("MFX", parts[1]) {
		return false
	}
	_, err := time.Parse(dateLayout, parts[2])
	return err == nil || parts[2] == "X"
}
