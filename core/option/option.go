// Package option lets a program put its own words into the library's advice.
//
// An error or a warning of the library names an option as the Go field that it
// is: "give Options.Rate". A program whose users know that option as a flag or a
// key passes the text through Rename before showing it.
package option

import (
	"regexp"
	"strings"
)

var (
	field     = regexp.MustCompile(`\b(?:Options|Recipe)\.([A-Z][[:alnum:]]*)`)
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// Rename replaces each Options.Name or Recipe.Name in text with what spell makes
// of its words, which come in lower case and joined by hyphens.
func Rename(text string, spell func(words string) string) string {
	return field.ReplaceAllStringFunc(text, func(match string) string {
		_, name, _ := strings.Cut(match, ".")
		return spell(strings.ToLower(wordBreak.ReplaceAllString(name, "$1-$2")))
	})
}
